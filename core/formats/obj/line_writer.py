"""The lines of an OBJ file. Which statements a file has is up to its dialect."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints, blocks, renumber
from ...geometry.join_and_split import drop_unused
from ...geometry.unique_rows import merge_values
from ...geometry.vectors import lengths
from ...model import Model, appearance_of
from ...options import Output
from .number_formatting import format_rows, index_cells, unpadded

HEADER = b"# Written by Luanti OBJ\n"
_PIXEL_PRECISION = 5

# Rows to format at a time: few enough to stay in the processor's cache.
_BLOCK = 1 << 13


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
    positions = round_to(model.positions, output.precision)
    corner_positions = model.corner_positions
    if weld:
        positions, corner_positions = _merge(positions, corner_positions)
    return replace(
        model,
        positions=positions,
        uvs=uvs,
        normals=normals,
        corner_positions=corner_positions,
        corner_uvs=corner_uvs,
        corner_normals=corner_normals,
    )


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


def vector_lines(keyword: str, rows: Floats, precision: int) -> Iterator[bytes]:
    """Yield one line for each row, starting with the keyword, in blocks of many lines."""
    return (format_rows(keyword, rows[block], precision) for block in blocks(len(rows), _BLOCK))


class FaceWriter:
    """A writer that spells each index once, and builds `f` lines from those pieces."""

    def __init__(self, model: Model) -> None:
        self._model = model
        count = max(len(model.positions), len(model.uvs), len(model.normals))
        self._cells = index_cells(count, b"/")

    def lines(self, start: int, end: int, headings: Mapping[int, bytes]) -> Iterator[bytes]:
        """Yield the faces from `start` to `end`, each after its heading if it has one."""
        headed = np.array(sorted(headings), np.intp)
        for first in range(start, end, _BLOCK):
            last = min(first + _BLOCK, end)
            own = headed[np.searchsorted(headed, first + 1) : np.searchsorted(headed, last)]
            runs = self._block(first, last, own)
            for face, run in zip([first, *own.tolist()], runs, strict=True):
                yield b"".join([headings.get(face, b""), b"f ", run, b"\n"])

    def _block(self, first: int, last: int, breaks: Ints) -> list[bytes]:
        """Return the text of some faces, cut before each face in `breaks`.

        Each piece lacks its first "f " and its last line end.
        """
        model = self._model
        offsets = model.face_offsets[first : last + 1]
        own = slice(offsets[0], offsets[-1])
        columns = model.corner_positions[own], model.corner_uvs[own], model.corner_normals[own]
        cells = self._cells.take(np.stack(columns, axis=1), axis=0)

        separators = cells.view(np.uint8)[:, :, -1]
        if columns[2].min() < 0:
            separators[columns[2] < 0, 1] = 0
            separators[(columns[2] < 0) & (columns[1] < 0), 0] = 0
        after_corner = separators[:, 2]
        after_corner[:] = ord(" ")
        after_corner[offsets[1:] - offsets[0] - 1] = ord("\n")
        after_corner[offsets[breaks - first] - offsets[0] - 1] = ord("|")
        after_corner[-1] = 0
        return unpadded(cells).replace(b"\n", b"\nf ").split(b"|")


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
