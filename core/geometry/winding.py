"""Functions that find faces that are wound against their neighbours, and turn faces over."""

from dataclasses import replace

import numpy as np

from ..arrays import Ints, Mask, following
from ..model import Model
from .unique_rows import merge_rows, merge_values


def reversed_faces(model: Model) -> Ints:
    """Return the faces that are wound against two or more neighbours, and agree with none."""
    starts = merge_values(model.positions)[1][model.corner_positions]
    ends = starts[following(model.face_sizes)]
    _, edges = merge_rows([np.minimum(starts, ends), np.maximum(starts, ends)])
    is_between_two = (np.bincount(edges)[edges] == 2) & (starts != ends)
    is_walked_alike = np.abs(np.bincount(edges, np.sign(ends - starts)))[edges] == 2
    against, along = (
        np.add.reduceat((is_between_two & kind).astype(np.int32), model.face_offsets[:-1])
        for kind in (is_walked_alike, ~is_walked_alike)
    )
    return np.flatnonzero((against >= 2) & (along == 0))


def turned_over(model: Model, faces: Mask) -> Model:
    """Return the model with the winding of the marked faces reversed.

    Each keeps its first corner, and so its fan's diagonals. Normals stay as they are.
    """
    starts, ends = model.face_offsets[:-1], model.face_offsets[1:]
    places = np.arange(model.face_offsets[-1])
    order = np.where(
        faces.repeat(model.face_sizes), (starts + ends).repeat(model.face_sizes) - places, places
    )
    order[starts] = starts
    return replace(
        model,
        corner_positions=model.corner_positions.take(order),
        corner_uvs=model.corner_uvs.take(order),
        corner_normals=model.corner_normals.take(order),
    )
