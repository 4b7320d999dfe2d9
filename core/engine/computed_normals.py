"""The normals that the game computes where a file has none that it can use."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, group_by, rows_or
from ..geometry.normals import lacks_normal
from ..geometry.vectors import cross, is_zero, sum_by, unit
from ..model import Model, corners_of
from .slot_vertices import merge_corners

_MIRROR = np.array([-1, 1, 1], np.float32)


def with_computed_normals(model: Model) -> Model:
    """Return an OBJ file's model with the normals by which the 5.15 client shades it.

    The loader computes a whole slot's if one is missing. If any slot's first normal is zero after
    that, the client computes every slot's again, smooth. Other zero normals stay zero.
    """
    if not lacks_normal(model).any():
        return model
    normals = rows_or(model.normals, model.corner_normals, (0, 0, 0))
    slots = [
        (corners_of(model, faces), merge_corners(model, faces))
        for faces in group_by(model.face_slots, len(model.slots))
        if len(faces)
    ]
    for corners, merged in slots:
        if (model.corner_normals[corners] < 0).any():
            flat = flat_normals(merged.vertices[:, :3], merged.vertices[:, 3:6], merged.triangles())
            normals[corners] = flat[merged.numbers] * _MIRROR
    if is_zero(normals[[corners[0] for corners, _ in slots]]).any():
        for corners, merged in slots:
            smooth = smooth_normals(merged.vertices[:, :3], merged.triangles())
            normals[corners] = smooth[merged.numbers] * _MIRROR
    return replace(model, normals=normals, corner_normals=np.arange(len(normals), dtype=np.int32))


def flat_normals(positions: Floats, normals: Floats, indices: Ints) -> Floats:
    """Return the normals that the loader computes for a whole slot if one is missing.

    At a vertex, the last triangle wins.
    """
    a, b, c = positions[indices.T]
    last = np.full(len(positions), -1)
    np.maximum.at(last, indices.ravel(), np.arange(indices.size) // 3)
    normals = normals.copy()
    normals[last >= 0] = unit(cross(b - a, c - a))[last[last >= 0]]
    return normals


def smooth_normals(positions: Floats, indices: Ints) -> Floats:
    """Return for each vertex the mean direction of its triangles, whatever their size."""
    a, b, c = positions[indices.T]
    of_corners = unit(cross(b - a, c - a)).repeat(3, axis=0)
    return unit(sum_by(indices.ravel(), of_corners, len(positions)))
