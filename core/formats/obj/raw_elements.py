"""A file's vectors and faces as written, each with its line, before any index is followed."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Floats, Ints, is_sorted, offsets_of, ranges


class Vectors(NamedTuple):
    lines: Ints
    values: Floats


class Faces(NamedTuple):
    lines: Ints
    sizes: Ints
    corners: tuple[Ints, ...]
    """The v, vt and vn of every corner: from 1, or negative from the end, or 0 for none."""


_NONE = np.empty(0, np.int32)
_NO_FACES = Faces(_NONE, _NONE, (_NONE,) * 3)


@dataclass(frozen=True, eq=False)
class Elements:
    positions: Vectors
    uvs: Vectors
    normals: Vectors
    colors: Vectors
    weights: Vectors
    faces: Faces

    def follow(self, *, look_ahead: bool) -> list[Ints]:
        """Return every corner's v, vt and vn, counted from 0, or -1 if there is no such vector."""
        faces = self.faces
        return [
            follow(written, faces.lines, faces.sizes, table, look_ahead=look_ahead)
            for written, table in zip(faces.corners, self.tables, strict=True)
        ]

    def looks_ahead(self) -> bool:
        """Tell whether any face names a vector that comes later in the file."""
        lines, sizes, corners = self.faces
        for written, table in zip(corners, self.tables, strict=True):
            if len(lines) and len(table.lines) and table.lines[-1] > lines[0]:
                highest = np.maximum.reduceat(written, offsets_of(sizes)[:-1])
                if (highest > np.searchsorted(table.lines, lines)).any():
                    return True
        return False

    @property
    def tables(self) -> tuple[Vectors, Vectors, Vectors]:
        return self.positions, self.uvs, self.normals


def follow(written: Ints, lines: Ints, sizes: Ints, table: Vectors, *, look_ahead: bool) -> Ints:
    """Resolve the indices of statements, `sizes[i]` of which stand on line `lines[i]`."""
    indices = written - 1
    limit: int | Ints = len(table.lines)
    if len(written) and (not look_ahead or written.min() < 0):
        so_far = limit
        if limit and table.lines[-1] > lines[0]:
            so_far = np.repeat(np.searchsorted(table.lines, lines).astype(np.int32), sizes)
        indices += (so_far + 1) * (written < 0)
        np.maximum(indices, -1, out=indices)
        if not look_ahead:
            limit = so_far
    indices[indices >= limit] = -1
    return indices


class VectorsBuilder:
    """A builder that takes vectors in blocks and one by one, and sorts them by line."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._blocks: list[Vectors] = []
        self._lines, self._values = array("i"), array("d")

    def extend(self, lines: Ints, values: Floats) -> None:
        self._blocks.append(Vectors(lines, values))

    def append(self, line: int, values: Iterable[float]) -> None:
        self._lines.append(line)
        self._values.extend(values)

    def build(self) -> Vectors:
        if not (self._lines or self._blocks):
            return Vectors(_NONE, np.empty((0, self.width), np.float32))
        if self._lines:
            singles = np.array(self._values, np.float32).reshape(-1, self.width)
            self.extend(np.array(self._lines, np.int32), singles)
        if len(self._blocks) == 1:
            return self._blocks.pop()
        lines, values = _join_blocks(self._blocks)
        if is_sorted(lines):
            return Vectors(lines, values)
        order = np.argsort(lines, kind="stable")
        return Vectors(lines.take(order), values.take(order, axis=0))


class FacesBuilder:
    """A builder that takes faces in blocks and one by one, and sorts them by line."""

    def __init__(self) -> None:
        self._blocks: list[tuple[Array, ...]] = []
        self._lines, self._sizes, self._corners = array("i"), array("i"), array("i")

    def extend(self, lines: Ints, sizes: Ints, corners: Iterable[Ints]) -> None:
        self._blocks.append((lines, sizes.astype(np.int32), *corners))

    def append(self, line: int, triples: Sequence[int]) -> None:
        """Add one face, whose `triples` hold v, vt, vn, v, vt, vn and so on."""
        self._lines.append(line)
        self._sizes.append(len(triples) // 3)
        self._corners.extend(triples)

    def build(self) -> Faces:
        if not (self._lines or self._blocks):
            return _NO_FACES
        if self._lines:
            singles = np.array(self._corners, np.int32).reshape(-1, 3).T
            self.extend(np.array(self._lines, np.int32), np.array(self._sizes, np.int32), singles)
        if len(self._blocks) == 1:
            lines, sizes, *corners = self._blocks.pop()
            return Faces(lines, sizes, tuple(corners))
        lines, sizes, *corners = _join_blocks(self._blocks)
        faces = Faces(lines, sizes, tuple(corners))
        if is_sorted(lines):
            return faces
        return take(faces, np.argsort(lines, kind="stable"))


def take(faces: Faces, chosen: Ints) -> Faces:
    """Return the faces that have the chosen numbers, in that order."""
    sizes = faces.sizes.take(chosen)
    corners = ranges(offsets_of(faces.sizes).take(chosen), sizes)
    return Faces(faces.lines.take(chosen), sizes, tuple(c.take(corners) for c in faces.corners))


class ElementsBuilder:
    def __init__(self) -> None:
        self.positions = VectorsBuilder(3)
        self.uvs = VectorsBuilder(2)
        self.normals = VectorsBuilder(3)
        self.colors = VectorsBuilder(3)
        self.weights = VectorsBuilder(1)
        self.faces = FacesBuilder()

    def build(self) -> Elements:
        tables = (self.positions, self.uvs, self.normals, self.colors, self.weights)
        positions, uvs, normals, colors, weights = (table.build() for table in tables)
        return Elements(positions, uvs, normals, colors, weights, self.faces.build())


def _join_blocks(blocks: list[tuple[Array, ...]] | list[Vectors]) -> list[Array]:
    """Join the blocks field by field, and let go of them."""
    fields = [np.concatenate(field) for field in zip(*blocks, strict=True)]
    blocks.clear()
    return fields
