"""The slicing of a model along the node grid. A cell is a node's cube, about whole coordinates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Floats, Ints, Mask, following, group_by, offsets_of, ranges, rows_or
from ..model import Model, keep_slots, model_of_faces
from .normals import face_area_vectors, fill_normals
from .triangles import cut, evenly_mapped, fan
from .unique_rows import merge_rows
from .vectors import cross, dot, unit

Cell: TypeAlias = tuple[int, int, int]

# In nodes. A face that reaches less far than this into a cell does not enter it.
_SLIVER = 1e-4
# No two corners of a real face are level along this.
_ODD_DIRECTION = np.array([[1, 0.0313, 0.00097]])


class Move(NamedTuple):
    """Faces that lie in one cell and are drawn by another."""

    cell: Cell
    host: Cell
    slots: Sequence[int] | None = None
    """None for the faces of every slot."""
    lift: float = 0
    facing: Cell | None = None
    """The direction that the faces look in most, or None for every direction."""


class _Polygons(NamedTuple):
    values: Floats
    """A row of position, UV and normal for each corner."""
    sizes: Ints
    faces: Ints
    """The model's face that each is a piece of."""

    def reach(self) -> tuple[Ints, Ints]:
        """Return the first and the last cell of each polygon, on each axis.

        A polygon that lies on a border has last < first.
        """
        starts = offsets_of(self.sizes)[:-1]
        points = self.values[:, :3] + 0.5
        first = np.floor(np.minimum.reduceat(points, starts) + _SLIVER)
        last = np.floor(np.maximum.reduceat(points, starts) - _SLIVER)
        return first.astype(np.int32), last.astype(np.int32)

    def take(self, chosen: Ints) -> "_Polygons":
        corners = ranges(offsets_of(self.sizes)[chosen], self.sizes[chosen])
        return _Polygons(self.values[corners], self.sizes[chosen], self.faces[chosen])


def slice_by_nodes(model: Model, moves: Sequence[Move] = ()) -> Iterator[tuple[Cell, Model]]:
    """Yield each cell and its faces, relative to its middle, with only their slots.

    Equal shapes come out equal.
    """
    model = fill_normals(cut(model, fan(model.face_offsets), evenly_mapped(model) & _convex(model)))
    values = [
        model.positions[model.corner_positions],
        rows_or(model.uvs, model.corner_uvs, (0, 0)),
        model.normals[model.corner_normals],
    ]
    polygons = _Polygons(
        np.hstack(values, dtype=np.float64), model.face_sizes, np.arange(model.face_count)
    )
    polygons = _cut_apart(polygons)
    first, last = polygons.reach()
    # A face on a border belongs to the cell behind it.
    cells = np.where(face_area_vectors(model)[polygons.faces] > 0, last, first)
    if moves:
        _move(polygons, cells, model, moves)
    polygons.values[:, :3] -= cells.repeat(polygons.sizes, axis=0)
    polygons, order = _canonical_form(polygons, model.face_slots)
    firsts, numbers = merge_rows(list(cells[order].T))
    offsets = offsets_of(polygons.sizes)
    for (x, y, z), own in sorted(
        zip(cells[order][firsts].tolist(), group_by(numbers, len(firsts)), strict=True),
        key=lambda pair: pair[0],
    ):
        yield (x, y, z), _as_model(polygons, offsets, own, model)


def _move(polygons: _Polygons, cells: Ints, model: Model, moves: Sequence[Move]) -> None:
    """Give polygons to their hosts, changing them and `cells` in place."""
    firsts, numbers = merge_rows(list(cells.T))
    in_cell = dict(
        zip(map(tuple, cells[firsts].tolist()), group_by(numbers, len(firsts)), strict=True)
    )
    slots, normals = model.face_slots[polygons.faces], face_area_vectors(model)[polygons.faces]
    directions = np.sign(normals) * np.identity(3)[np.abs(normals).argmax(axis=1)]
    lifts = np.zeros(len(cells))
    for move in moves:
        own = in_cell[move.cell]
        if move.slots is not None:
            own = own[np.isin(slots[own], move.slots)]
        if move.facing:
            own = own[(directions[own] == move.facing).all(axis=1)]
        cells[own], lifts[own] = move.host, move.lift
    polygons.values[:, 1] += lifts.repeat(polygons.sizes)


def _convex(model: Model) -> Mask:
    points = model.positions[model.corner_positions].astype(np.float64)
    edges = points[following(model.face_sizes)] - points
    turns = cross(edges, edges[following(model.face_sizes)])
    normals = unit(face_area_vectors(model)).repeat(model.face_sizes, axis=0)
    return np.logical_and.reduceat(dot(turns, normals) > -1e-9, model.face_offsets[:-1])


def _cut_apart(polygons: _Polygons) -> _Polygons:
    """Halve each polygon that spans several cells, axis by axis, until none does."""
    for axis in range(3):
        done = []
        while len(polygons.sizes):
            first, last = (each[:, axis] for each in polygons.reach())
            done.append(polygons.take(np.flatnonzero(last <= first)))
            wide = np.flatnonzero(last > first)
            polygons = _halved(polygons.take(wide), axis, (first + last)[wide] // 2 + 0.5)
        polygons = _Polygons(*map(np.concatenate, zip(*done, strict=True)))
    return polygons


def _halved(polygons: _Polygons, axis: int, planes: Floats) -> _Polygons:
    """Cut each polygon in two at its plane.

    Each side keeps its own corners, and both get the points where an edge crosses the plane.
    """
    values = polygons.values
    after = following(polygons.sizes)
    past = values[:, axis] - planes.repeat(polygons.sizes)
    past[np.abs(past) < _SLIVER / 2] = 0
    crosses = past * past[after] < 0
    # The same from either end, so that the faces on both sides of an edge get one point.
    weighted = values * past[after, None] - values[after] * past[:, None]
    crossings = weighted / np.where(crosses, past[after] - past, 1)[:, None]
    candidates = np.stack([values, crossings], axis=1)
    owners = np.arange(len(polygons.sizes)).repeat(polygons.sizes)
    sides = [np.stack([side, crosses], axis=1) for side in (past <= 0, past >= 0)]
    sizes = [np.bincount(owners, kept.sum(axis=1), len(planes)).astype(np.int32) for kept in sides]
    rows = np.concatenate([candidates[kept] for kept in sides])
    return _Polygons(rows, np.concatenate(sizes), np.tile(polygons.faces, 2))


def _canonical_form(polygons: _Polygons, slots: Ints) -> tuple[_Polygons, Ints]:
    """Return the polygons in a canonical form, and the order into which they were sorted.

    Each starts at its lowest corner and has UVs near the origin. They are sorted by slot and place.
    """
    values, sizes, faces = polygons
    starts = offsets_of(sizes)[:-1]
    owners = np.arange(len(sizes)).repeat(sizes)
    values[:, 3:5] -= np.floor(np.minimum.reduceat(values[:, 3:5], starts) + _SLIVER / 10)[owners]
    heights = dot(values[:, :3].round(4), _ODD_DIRECTION)
    lowest = np.lexsort((heights, owners))[starts]
    turned = (
        starts[owners]
        + (np.arange(len(values)) - 2 * starts[owners] + lowest[owners]) % sizes[owners]
    )
    order = np.lexsort((np.add.reduceat(heights, starts).round(6), slots[faces]))
    return _Polygons(values[turned], sizes, faces).take(order), order


def _as_model(polygons: _Polygons, offsets: Ints, own: Ints, whole: Model) -> Model:
    sizes, faces = polygons.sizes[own], polygons.faces[own]
    values = polygons.values[ranges(offsets[own], sizes)].astype(np.float32)
    corners = np.arange(len(values), dtype=np.int32)
    has_uvs = (whole.corner_uvs[whole.face_offsets[faces]] >= 0).repeat(sizes)
    part = model_of_faces(
        tables=(values[:, :3], values[:, 3:5], values[:, 5:]),
        corners=(corners, np.where(has_uvs, corners, np.int32(-1)), corners),
        offsets=offsets_of(sizes),
    )
    inherited = {
        name: getattr(whole, name)[faces] for name in ("face_slots", "face_objects", "face_sources")
    }
    part = replace(
        part, slots=whole.slots, objects=whole.objects, _from_scene=whole._from_scene, **inherited
    )
    return keep_slots(part, np.unique(part.face_slots).tolist())
