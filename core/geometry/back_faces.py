"""Functions that find faces that stand back to back, and that give a face a back."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..model import Model, corners_of, rebuild_faces
from .connected_faces import components, in_closed_groups
from .normals import face_area_vectors
from .unique_rows import merge_rows, merge_values
from .vectors import dot, is_zero, lengths, unit

_DIRECTION_STEPS = 32
# No face of a real model is square to this.
_ODD_DIRECTION = np.array([0.5713, 0.3391, 0.7477])


def backed_faces(model: Model) -> Mask:
    """Mark the faces at each of whose corners another face looks the opposite way.

    Going by corners finds a pair even if its two sides are cut along different diagonals.
    """
    areas = face_area_vectors(model)
    directions = np.rint(unit(areas) * _DIRECTION_STEPS).astype(np.int32)
    if not _may_have_pairs(model, directions):
        return np.zeros(model.face_count, bool)
    vertices = _welded(model)
    of_corner = np.repeat(directions, model.face_sizes, axis=0)
    _, keys = merge_rows([np.tile(vertices, 2), *np.vstack([of_corner, -of_corner]).T])
    own, opposite = np.split(keys, 2)
    is_met = opposite <= own.max()  # keys are numbered by first use, and `own` comes first
    return np.logical_and.reduceat(is_met, model.face_offsets[:-1]) & ~is_zero(areas)


def faces_of_solids(model: Model) -> Mask:
    """Mark the faces that enclose a volume with the faces that they share vertices with."""
    groups = components(model.face_sizes, model.corner_positions)
    areas = face_area_vectors(model)
    on_face = model.positions[model.corner_positions[model.face_offsets[:-1]]]
    volumes = np.bincount(groups, dot(areas, on_face))
    surfaces = np.bincount(groups, lengths(areas))
    has_volume = (volumes > 1e-4 * surfaces**1.5)[groups]
    return has_volume & in_closed_groups(model.face_sizes, model.corner_positions, groups)


def faces_of_open_surfaces(model: Model, faces: Ints) -> Ints:
    """Return those of the faces that close no surface among themselves, so their backs show."""
    if not len(faces):
        return faces
    sizes = model.face_sizes[faces]
    joints = _welded(model)[corners_of(model, faces)]
    return faces[~in_closed_groups(sizes, joints, components(sizes, joints))]


def with_backs(model: Model, faces: Ints) -> Model:
    """Return the model with a reversed copy of each of the faces, which keeps its first corner."""
    sizes, corners = model.face_sizes[faces], corners_of(model, faces)
    starts = np.repeat(model.face_offsets[faces], sizes)
    reversed_corners = starts + (starts - corners) % np.repeat(sizes, sizes)
    count = len(model.corner_positions)
    doubled = rebuild_faces(
        model,
        np.concatenate([np.arange(model.face_count), faces]),
        np.concatenate([model.face_sizes, sizes]),
        np.concatenate([np.arange(count), reversed_corners]),
    )
    normals = doubled.corner_normals.copy()
    normals[count:] = np.where(normals[count:] < 0, -1, normals[count:] + len(model.normals))
    both: Floats = np.vstack([model.normals, -model.normals])
    return replace(doubled, normals=both, corner_normals=normals)


def _welded(model: Model) -> Ints:
    return merge_values(model.positions)[1][model.corner_positions]


def _may_have_pairs(model: Model, directions: Ints) -> bool:
    """Tell quickly whether any faces might stand back to back.

    Both sides of a pair have the same lowest corner, along any direction.
    """
    heights = dot(model.positions, _ODD_DIRECTION[None])[model.corner_positions]
    lowest = np.minimum.reduceat(heights, model.face_offsets[:-1])
    facing = dot(directions.astype(np.float64), _ODD_DIRECTION[None])
    keys = lowest + np.abs(facing)
    return bool(np.isin(keys[facing > 0], keys[facing < 0]).any())
