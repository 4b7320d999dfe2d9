"""Moving faces off the surface that they lie on, where the game would draw the two in stripes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints, Mask, group_by
from ..model import Model
from .normals import face_area_vectors
from .triangles import corner_points, fan
from .unique_rows import merge_rows, merge_values
from .vectors import bounds, cross, dot, unit
from .voxels import TOLERANCE

GAP = 1 / 128
"""In nodes. It is an eighth of a pixel in most games."""
# These bound the time and the memory that comparing two slots in one plane takes.
_MAX_PAIRS = 25_000_000
_PAIRS_AT_ONCE = 100_000


def clear_of_neighbours(model: Model) -> Model:
    """Return a model, measured in nodes, with its sheets moved off the ground, walls and ceiling.

    The outside of a solid stays where it is, since the solid itself hides that contact.
    """
    points, starts = model.positions[model.corner_positions], model.face_offsets[:-1]
    areas = face_area_vectors(model)
    shifts = np.zeros((model.face_count, 3))
    for side, ends in zip((-1, 1), bounds(points), strict=True):
        for axis, end in enumerate(ends):
            border = np.floor(end) + 0.5
            lies_on = np.logical_and.reduceat(np.abs(points[:, axis] - border) < GAP / 2, starts)
            if side * border > 0 and abs(end - border) < GAP / 2 and lies_on.any():
                faces_inward = side * areas[:, axis] < 0
                shifts[lies_on & (faces_inward | _are_loose(model, lies_on)), axis] = -side * GAP
    return _shifted(model, shifts)


def clear_of_itself(model: Model, see_through: Mask) -> Model:
    """Return a model in which no face lies on a face of another slot.

    The slot that is see-through, or else covers less of their plane, moves to the front of the
    other. On a node's border the other moves back instead. Opaque faces that press against each
    other stay, since nobody can see them.
    """
    if len(model.slots) < 2:
        return model
    fans = fan(model.face_offsets)
    triangles = np.stack(corner_points(model, fans), axis=1)
    areas = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals, slots = unit(areas), model.face_slots[fans.faces]
    shifts = np.zeros_like(normals)
    for plane in _shared_planes(triangles, normals, slots):
        shifts[plane] = _stacked(triangles[plane], areas[plane], slots[plane], see_through) * GAP
    face_shifts = np.zeros((model.face_count, 3))
    _keep_furthest(face_shifts, fans.faces, shifts)
    return _shifted(model, face_shifts)


def _stacked(triangles: Floats, areas: Floats, slots: Ints, see_through: Mask) -> Floats:
    """Return how each triangle of one plane must move, in gaps, to clear those behind it."""
    normals = unit(areas)
    shifts = np.zeros_like(normals)
    layers = [np.flatnonzero(slots == slot) for slot in np.unique(slots)]
    layers.sort(key=lambda own: (see_through[slots[own[0]]], -np.abs(areas[own]).sum()))
    pairs = list(combinations(layers, 2))
    # Moving out of its node would give a structure a needless part, perhaps one in the ground.
    is_on_border = _is_on_border(triangles[0, 0], normals[0])
    if is_on_border:
        pairs.reverse()
    for lower, upper in pairs:
        for behind, front in _overlaps(triangles, lower, upper, normals[0]):
            is_alike = dot(normals[behind], normals[front]) > 0
            advances = (is_alike & (not is_on_border)) | (~is_alike & see_through[slots[front]])
            recedes = is_alike & is_on_border
            _keep_furthest(shifts, front[advances], (shifts[behind] + normals[behind])[advances])
            _keep_furthest(shifts, behind[recedes], (shifts[front] - normals[front])[recedes])
    return shifts


def _is_on_border(point: Floats, normal: Floats) -> bool:
    """Return whether a plane is the border between two layers of nodes."""
    axis = np.abs(normal).argmax()
    return bool(abs(normal[axis]) > 0.9999 and abs(point[axis] % 1 - 0.5) < GAP / 2)


def _are_loose(model: Model, chosen: Mask) -> Mask:
    """Return for each face whether its slot's chosen faces touch no face that is not chosen."""
    points = model.positions[model.corner_positions].round(4)
    _, vertices = merge_values(points.astype(np.float32))
    is_chosen = chosen.repeat(model.face_sizes)
    is_held = np.isin(vertices, vertices[~is_chosen])
    held_slots = model.face_slots.repeat(model.face_sizes)[is_held & is_chosen]
    return ~np.isin(model.face_slots, held_slots)


def _shared_planes(triangles: Floats, normals: Floats, slots: Ints) -> Iterator[Ints]:
    """Yield the triangles of each plane that holds more than one slot."""
    # No real face is parallel to this direction, so it tells a plane's two sides apart.
    sides = np.sign(dot(normals, np.array([[1, 0.0313, 0.00097]])))
    planes = np.column_stack([normals, dot(normals, triangles[:, 0])]) * sides[:, None]
    # The odd addend keeps round numbers away from the borders between keys.
    keys = np.floor(planes * 1000 + 0.4371).astype(np.int32)
    firsts, numbers = merge_rows(list(keys.T))
    is_mixed = np.isin(numbers, numbers[slots != slots[firsts][numbers]])
    shared = np.flatnonzero(is_mixed & (sides != 0))
    if len(shared):
        distinct, renumbered = np.unique(numbers[shared], return_inverse=True)
        for own in group_by(renumbered, len(distinct)):
            yield shared[own]


def _overlaps(
    triangles: Floats, lower: Ints, upper: Ints, normal: Floats
) -> Iterator[tuple[Ints, Ints]]:
    """Yield, in batches, the pairs of one plane's triangles that do more than touch."""
    if (pairs := len(lower) * len(upper)) > _MAX_PAIRS:
        return
    axes = np.delete(np.arange(3), np.abs(normal).argmax())
    below = triangles[lower][:, :, axes]
    low, high = below.min(axis=1)[:, None], below.max(axis=1)[:, None]
    for batch in np.array_split(upper, pairs // _PAIRS_AT_ONCE + 1):
        above = triangles[batch][:, :, axes]
        shared = np.minimum(high, above.max(axis=1)) - np.maximum(low, above.min(axis=1))
        rows, columns = np.nonzero((shared > TOLERANCE).all(axis=2))
        one, other = below[rows], above[columns]
        meet = ~(_has_outside(one, other) | _has_outside(other, one))
        yield lower[rows[meet]], batch[columns[meet]]


def _has_outside(triangles: Floats, others: Floats) -> Mask:
    """Return whether an edge of each (n, 3, 2) triangle separates it from its counterpart."""
    is_outside = np.zeros(len(triangles), bool)
    for corner in range(3):
        edge = triangles[:, corner] - triangles[:, corner - 1]
        across = (edge[:, ::-1] * (1, -1))[:, None]
        own, other = ((each * across).sum(axis=2) for each in (triangles, others))
        shared = np.minimum(own.max(axis=1), other.max(axis=1))
        shared -= np.maximum(own.min(axis=1), other.min(axis=1))
        is_outside |= shared <= TOLERANCE * np.hypot(*edge.T)
    return is_outside


def _keep_furthest(shifts: Floats, rows: Ints, wanted: Floats) -> None:
    """Give each of the rows the furthest shift, on each axis, that it has or that is wanted."""
    forward, back = np.maximum(shifts, 0), np.minimum(shifts, 0)
    np.maximum.at(forward, rows, wanted)
    np.minimum.at(back, rows, wanted)
    shifts[:] = np.where(forward >= -back, forward, back)


def _shifted(model: Model, face_shifts: Floats) -> Model:
    """Move each face. Faces of its own slot that share its corners stretch, and leave no crack."""
    if not face_shifts.any():
        return model
    slots = model.face_slots.repeat(model.face_sizes)
    firsts, vertices = merge_rows([model.corner_positions, slots])
    shifts = np.zeros((len(firsts), 3))
    _keep_furthest(shifts, vertices, face_shifts.repeat(model.face_sizes, axis=0))
    sources = model.corner_positions[firsts]
    colors = model.colors
    if colors is not None:
        colors = colors[sources]
    return replace(
        model,
        positions=(model.positions[sources] + shifts).astype(np.float32),
        colors=colors,
        corner_positions=vertices.astype(np.int32),
        edges=model.edges[:0],
        points=model.points[:0],
    )
