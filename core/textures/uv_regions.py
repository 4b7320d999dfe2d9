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
    """3x3, from UVs to the image. None if that is no matter of a matrix."""
    repeats: bool

    @property
    def pixels_to_a_uv(self) -> float:
        return float(_pixels_needed(self, _IDENTITY).max())


@dataclass(frozen=True, eq=False)
class Region:
    matrix: Floats
    """3x3, from UVs to the texture's."""
    size: Size
    is_coarser: bool = False
    """Whether its images lose pixels."""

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
    """One period of the look, if it has one; else all that `uvs` reach.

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
    space = spaces[0] if spaces and not is_pattern else _IDENTITY
    of_images = np.array(_common_size(samplings, space), np.float64)
    pixels = of_images
    while is_pattern and pixels.min() < min(max(detail * (1 - _ROUNDING), _SMALLEST), 1 << 20):
        pixels = np.where(pixels < max(detail, _SMALLEST), 2 * pixels, pixels)
    reached = np.nan_to_num(
        mapped(space, uvs) if len(uvs) else np.zeros((1, 2)), posinf=0, neginf=0
    )
    # Whole UVs are tried first, since they leave a usual unwrapping as it is.
    steps, is_cropped = np.ones(2), False
    while True:
        low = np.floor(reached.min(axis=0) * steps + _ROUNDING)
        high = np.maximum(np.ceil(reached.max(axis=0) * steps - _ROUNDING), low + 1)
        width, height = np.rint((high - low) / steps * pixels).astype(object)
        if max(width, height) <= max_side:
            break
        if is_cropped:
            pixels = pixels / 2
        steps, is_cropped = pixels, True
    crop = np.identity(3)
    crop[(0, 1), (0, 1)], crop[:2, 2] = steps / (high - low), -low / (high - low)
    is_coarser = bool(samplings and (pixels < of_images).any())
    return Region(crop @ space, (int(width), int(height)), is_coarser)


def _repeats_with(matrix: Floats, space: Floats) -> bool:
    """Whether a step of one in the space is a whole number of steps of the image."""
    steps = (matrix @ np.linalg.inv(space))[:2, :2]
    return bool(np.abs(steps - np.rint(steps)).max() < _ROUNDING)


def _pixels_needed(sampling: Sampling, space: Floats) -> Floats:
    """Across and up, for one unit of the space."""
    steps = _IDENTITY if sampling.matrix is None else sampling.matrix @ np.linalg.inv(space)
    return np.abs(steps[:2, :2] * np.array(sampling.size)[:, None]).sum(axis=0)


def _common_size(samplings: Sequence[Sampling], space: Floats) -> Size:
    """In which every image's pixels are whole, unless that is far larger than any of them."""
    needs = [np.ceil(_pixels_needed(each, space) * (1 - _ROUNDING)) for each in samplings]
    sides = []
    for axis in (0, 1):
        counts = [1, *(max(int(need[axis]), 1) for need in needs)]
        sides.append(whole if (whole := math.lcm(*counts)) <= 4 * max(counts) else max(counts))
    return sides[0], sides[1]
