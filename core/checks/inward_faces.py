"""Faces that look inward, and whether that is surely a mistake.

Authors turn faces inward on purpose, for a toon outline, a room, a sky dome or a glow. A modelling
program turns the normals with them. So only a face that its own normals contradict is known to be
wrong.
"""

import numpy as np

from ..arrays import Ints, rows_or
from ..geometry.connected_faces import components
from ..geometry.normals import face_area_vectors
from ..geometry.unique_rows import merge_values
from ..geometry.vectors import bounds, dot, lengths
from ..model import Model, corners_of

_ROUNDING = 1e-4


def contradict_their_normals(model: Model, faces: Ints) -> bool:
    """Return whether every corner of the faces has a normal that points to the face's back."""
    normals = rows_or(model.normals, model.corner_normals[corners_of(model, faces)], (0, 0, 0))
    fronts = face_area_vectors(model)[faces].repeat(model.face_sizes[faces], axis=0)
    return bool((dot(normals, fronts) < 0).all())


def is_a_shell(model: Model, faces: Ints) -> bool:
    """Return whether the inside-out parts among the faces surround another part of the model."""
    joints = merge_values(model.positions)[1][model.corner_positions]
    parts = components(model.face_sizes, joints)
    points = model.positions[model.corner_positions]
    middles = np.add.reduceat(points, model.face_offsets[:-1]) / model.face_sizes[:, None]
    areas = face_area_vectors(model)
    volumes = np.bincount(parts, dot(areas, middles))
    surfaces = np.bincount(parts, lengths(areas))
    is_inward = (volumes < -_ROUNDING * surfaces**1.5)[parts]
    is_inward &= np.isin(np.arange(model.face_count), faces)
    if not is_inward.any():
        return False
    low, high = bounds(points[is_inward.repeat(model.face_sizes)])
    others = middles[~is_inward]
    return bool(((low < others) & (others < high)).all(axis=1).any())
