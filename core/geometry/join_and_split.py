"""Functions that join models, and that take them apart by object."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ..arrays import Array, Ints, group_by, offsets_of, renumber, used_rows
from ..model import Model, take_faces, take_positions
from ..rig import Skin
from .unique_rows import merge_values


def join(parts: Sequence[Model]) -> Model:
    """Return one model made of parts that have the same slots, objects and rig."""
    if len(parts) == 1:
        return parts[0]

    def chain(field: str) -> Array:
        return np.concatenate([getattr(part, field) for part in parts])

    def chain_indices(field: str, table: str) -> Ints:
        indices = chain(field)
        if not len(indices):
            return indices
        starts = list(accumulate((len(getattr(part, table)) for part in parts[:-1]), initial=0))
        shifts = np.array(starts, np.int32).repeat([len(getattr(part, field)) for part in parts])
        if indices.ndim == 2:  # edges and points, whose first column is the object
            indices[:, 1:] += shifts[:, None]
            return indices
        return np.where(indices < 0, indices, indices + shifts)

    colors = None
    if any(part.colors is not None for part in parts):
        colors = np.concatenate(
            [np.full_like(p.positions, np.nan) if p.colors is None else p.colors for p in parts]
        )
    skin = None
    if any(part._skin for part in parts):
        skin = Skin.joined([p._skin or Skin.rigid(len(p.positions), None) for p in parts])
    return replace(
        parts[0],
        positions=chain("positions"),
        uvs=chain("uvs"),
        normals=chain("normals"),
        colors=colors,
        _skin=skin,
        corner_positions=chain_indices("corner_positions", "positions"),
        corner_uvs=chain_indices("corner_uvs", "uvs"),
        corner_normals=chain_indices("corner_normals", "normals"),
        face_offsets=offsets_of(chain("face_sizes")),
        face_slots=chain("face_slots"),
        face_objects=chain("face_objects"),
        face_groups=chain_indices("face_groups", "groups"),
        face_smoothing=chain("face_smoothing"),
        face_sources=chain("face_sources"),
        groups=tuple(names for part in parts for names in part.groups),
        edges=chain_indices("edges", "positions"),
        points=chain_indices("points", "positions"),
    )


def split_objects(model: Model) -> Iterator[tuple[str, Model]]:
    """Yield each object's name and model, which holds only the values that the object uses."""
    count = len(model.objects)
    if count == 1:
        yield model.objects[0], drop_unused(model)
        return
    faces = group_by(model.face_objects, count)
    edges, points = group_by(model.edges[:, 0], count), group_by(model.points[:, 0], count)
    for number, name in enumerate(model.objects):
        part = take_faces(model, faces[number])
        part = replace(part, edges=model.edges[edges[number]], points=model.points[points[number]])
        yield name, drop_unused(part)


def drop_unused(model: Model) -> Model:
    """Return the model without the positions, UVs and normals that nothing uses."""
    uv_rows, corner_uvs = _compact(model.corner_uvs, len(model.uvs))
    normal_rows, corner_normals = _compact(model.corner_normals, len(model.normals))
    edges, points = model.edges.copy(), model.points.copy()
    if len(edges) or len(points):
        uses = np.concatenate([model.corner_positions, edges[:, 1:].ravel(), points[:, 1]])
        rows, numbers = _compact(uses, len(model.positions))
        bounds = np.cumsum([len(model.corner_positions), 2 * len(edges)])
        corner_positions, edge_ends, points[:, 1] = np.split(numbers, bounds)
        edges[:, 1:] = edge_ends.reshape(-1, 2)
    else:
        rows, corner_positions = _compact(model.corner_positions, len(model.positions))
    return replace(
        take_positions(model, rows),
        uvs=model.uvs[uv_rows],
        normals=model.normals[normal_rows],
        corner_positions=corner_positions,
        corner_uvs=corner_uvs,
        corner_normals=corner_normals,
        edges=edges,
        points=points,
    )


def welded(model: Model) -> Model:
    """Return a model of faces alone with equal positions merged, unless their weights differ."""
    values = model.positions
    if model._skin:
        values = np.hstack([values, *model._skin], dtype=np.float32)
    first, numbers = merge_values(values)
    if len(first) == len(values):
        return model
    return replace(take_positions(model, first), corner_positions=numbers[model.corner_positions])


def _compact(indices: Ints, count: int) -> tuple[Ints | slice, Ints]:
    """Return which of `count` rows the indices use, and the indices into those rows alone."""
    if count > 8 * len(indices):
        # One object of thousands must not pay for the whole file's table.
        rows = np.unique(indices[indices >= 0])
        return rows, np.where(indices < 0, -1, np.searchsorted(rows, indices)).astype(np.int32)
    used = used_rows(indices, count)
    if used.all():
        return slice(None), indices
    return np.flatnonzero(used), renumber(indices, np.cumsum(used) - 1)
