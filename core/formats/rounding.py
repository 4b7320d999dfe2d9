"""Rounding a model's numbers as a file will hold them, and storing equal ones once."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, renumber
from ..geometry.join_and_split import drop_unused, welded
from ..geometry.unique_rows import merge_values
from ..geometry.vectors import lengths
from ..model import Model, appearance_of
from ..options import Output

_PIXEL_PRECISION = 5


def uv_precision(model: Model, output: Output) -> int:
    """Return the number of decimals to write for UVs.

    UVs that we made must hit their pixels, however coarse the user wants the shape.
    """
    if any(appearance_of(slot).has_new_uvs for slot in model.slots):
        return max(output.precision, _PIXEL_PRECISION)
    return output.precision


def round_values(model: Model, output: Output, *, weld: bool, normalise: bool = True) -> Model:
    """Return the model as it will read back: rounded, with equal values stored once.

    Equal positions are merged only with `weld`, since that changes which faces are connected.
    """
    model = drop_unused(model)
    uvs, corner_uvs = _merge(round_to(model.uvs, uv_precision(model, output)), model.corner_uvs)
    normals = model.normals
    if normalise:
        normals = _normalise(normals, output.normal_precision)
    normals = round_to(normals, output.normal_precision)
    normals, corner_normals = _merge(normals, model.corner_normals)
    model = replace(
        model,
        positions=round_to(model.positions, output.precision),
        uvs=uvs,
        normals=normals,
        corner_uvs=corner_uvs,
        corner_normals=corner_normals,
    )
    if weld:
        return welded(model)
    return model


def complete_uvs(model: Model, fallback: tuple[float, float]) -> Model:
    """Give a face that has some UVs the rest: all the corners of a face must have one form."""
    missing = model.corner_uvs < 0
    if not missing.any() or missing.all():
        return model
    has_some = ~np.logical_and.reduceat(missing, model.face_offsets[:-1])
    to_fill = missing & np.repeat(has_some, model.face_sizes)
    return replace(
        model,
        uvs=np.concatenate([model.uvs, np.array([fallback], np.float32)]),
        corner_uvs=np.where(to_fill, np.int32(len(model.uvs)), model.corner_uvs),
    )


def round_to(values: Floats, precision: int) -> Floats:
    scaled = np.multiply(values, 10**precision, dtype=np.float64)
    np.rint(scaled, out=scaled)
    scaled /= 10**precision
    return scaled.astype(np.float32)


def _normalise(normals: Floats, precision: int) -> Floats:
    """Return the normals at length 1.

    Those that only rounding keeps from length 1 stay, so that writing again changes nothing.
    """
    length = lengths(normals.astype(np.float64))
    off = np.flatnonzero((np.abs(length - 1) > 10.0**-precision) & (length > 0))
    if len(off):
        normals = normals.copy()
        normals[off] = normals[off] / length[off, None]
    return normals


def _merge(values: Floats, indices: Ints) -> tuple[Floats, Ints]:
    first, numbers = merge_values(values)
    if len(first) == len(values):
        return values, indices
    return values.take(first, axis=0), renumber(indices, numbers)
