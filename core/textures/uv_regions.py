"""The part of UV space that a texture must hold, for a look that depends on UVs alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Floats

Size: TypeAlias = tuple[int, int]

_ROUNDING = 1e-4
_IDENTITY = np.identity(3)
_SMALLEST = 16


class Sampling(NamedTuple):
    """How one image is read."""

    size: Size
    matrix: Floats | None
    """This 3x3 matrix maps UVs to the image. It is None if no matrix can do that."""
    repeats: bool

    @property
    def pixels_to_a_uv(self) -> float:
        return float(_pixels_needed(self, _IDENTITY).max())


@dataclass(frozen=True, eq=False)
class Region:
    matrix: Floats
    """This 3x3 matrix maps the model's UVs to the texture's."""
    size: Size
    is_coarser: bool = False
    """If true, its images lose pixels."""

    @property
    def moves_uvs(self) -> bool:
        return not np.array_equal(self.matrix, _IDENTITY)

    def to_canvas(self, uvs: Floats) -> Floats:
        return mapped(self.matrix, uvs)

    def from_canvas(self, uvs: Floats) -> Floats:
        return mapped(np.linalg.inv(self.matrix), uvs)


def mapped(matrix: Floats, uvs: Floats) -> Floats:
    return (uvs[:, :1] * matrix[:2, 0] + uvs[:, 1:] * matrix[:2, 1] + matrix[:2, 2]).astype("f4")


def region_for(
    samplings: Sequence[Sampling], uvs: Floats, detail: float, max_side: int, *, is_pattern: bool
) -> Region:
    """Return one period of the look if it has one, or else all that `uvs` reach.

    A pattern is a look that is not made of images alone. It wants `detail` pixels to a UV.
    """
    matrices = [each.matrix for each in samplings if each.matrix is not None]
    spaces = [matrix for matrix in matrices if abs(np.linalg.det(matrix)) > 1e-12]
    max_side = max([max_side, *(max(each.size) for each in samplings)])
    if not is_pattern and all(each.repeats for each in samplings):
        for space in (*spaces, _IDENTITY):
            size = _common_size(samplings, space)
            if all(_repeats_with(matrix, space) for matrix in matrices) and max(size) <= max_side:
                return Region(space, size)
    space = _IDENTITY
    if spaces and not is_pattern:
        space = spaces[0]
    of_images = np.array(_common_size(samplings, space), np.float64)
    pixels = of_images
    while is_pattern and pixels.min() < min(max(detail * (1 - _ROUNDING), _SMALLEST), 1 << 20):
        pixels = np.where(pixels < max(detail, _SMALLEST), 2 * pixels, pixels)
    places: Floats = np.zeros((1, 2))
    if len(uvs):
        places = mapped(space, uvs)
    reached = np.nan_to_num(places, posinf=0, neginf=0)
    # Whole UVs are tried first, since they leave a usual unwrapping as it is.
    steps = np.ones(2)
    is_cropped = False
    while True:
        low = np.floor(reached.min(axis=0) * steps + _ROUNDING)
        high = np.maximum(np.ceil(reached.max(axis=0) * steps - _ROUNDING), low + 1)
        width, height = np.rint((high - low) / steps * pixels).astype(object)
        if max(width, height) <= max_side:
            break
        if is_cropped:
            pixels = pixels / 2
        steps = pixels
        is_cropped = True
    crop = np.identity(3)
    crop[(0, 1), (0, 1)] = steps / (high - low)
    crop[:2, 2] = -low / (high - low)
    is_coarser = bool(samplings and (pixels < of_images).any())
    return Region(crop @ space, (int(width), int(height)), is_coarser)


def _repeats_with(matrix: Floats, space: Floats) -> bool:
    """Return whether a step of one in the space is a whole number of steps of the image."""
    steps = (matrix @ np.linalg.inv(space))[:2, :2]
    return bool(np.abs(steps - np.rint(steps)).max() < _ROUNDING)


def _pixels_needed(sampling: Sampling, space: Floats) -> Floats:
    """Return the pixels needed across and up, for one unit of the space."""
    steps = _IDENTITY
    if sampling.matrix is not None:
        steps = sampling.matrix @ np.linalg.inv(space)
    return np.abs(steps[:2, :2] * np.array(sampling.size)[:, None]).sum(axis=0)


def _common_size(samplings: Sequence[Sampling], space: Floats) -> Size:
    """Return a size in which every image's pixels are whole.

    If that is far larger than any of the images, the largest is taken.
    """
    needs = [np.ceil(_pixels_needed(each, space) * (1 - _ROUNDING)) for each in samplings]
    sides = []
    for axis in (0, 1):
        counts = [1, *(max(int(need[axis]), 1) for need in needs)]
        whole = math.lcm(*counts)
        sides.append(whole if whole <= 4 * max(counts) else max(counts))
    return sides[0], sides[1]
