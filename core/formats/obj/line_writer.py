"""The lines of an OBJ file. Which statements a file has is up to its dialect."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...arrays import Floats, Ints, blocks
from ...model import Model
from .number_formatting import format_rows, index_cells, unpadded

HEADER = b"# Written by Luanti OBJ\n"

# Rows to format at a time: few enough to stay in the processor's cache.
_BLOCK = 1 << 13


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
