"""Vertex and index buffers, as a renderer wants them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, Ints, group_by, rows_or
from ..model import Model
from .polygon_triangulation import triangulate
from .unique_rows import merge_rows


@dataclass(frozen=True, eq=False)
class IndexedBuffer:
    """One slot's vertices, and three indices into them for each triangle."""

    name: str
    positions: Floats
    uvs: Floats
    normals: Floats
    indices: Ints


def index_mesh(model: Model) -> list[IndexedBuffer]:
    """Return one buffer for each slot, in the model's own space.

    Each distinct v/vt/vn becomes a vertex, numbered in order of first use. A missing UV or normal
    is zero. Indices are `uint16` where that fits, else `uint32`.
    """
    triangles = triangulate(model)
    by_slot = group_by(model.face_slots[triangles.faces], len(model.slots))
    uvs = rows_or(model.uvs, model.corner_uvs, (0, 0))
    normals = rows_or(model.normals, model.corner_normals, (0, 0, 0))
    triples = (model.corner_positions, model.corner_uvs, model.corner_normals)
    buffers = []
    for slot, rows in zip(model.slots, by_slot, strict=True):
        corners = triangles.corners[rows].ravel()
        first, numbers = merge_rows([column[corners] for column in triples])
        vertices = corners[first]
        positions = model.positions[model.corner_positions[vertices]]
        indices: Array = numbers.astype(np.uint16 if len(first) <= 1 << 16 else np.uint32)
        buffers.append(
            IndexedBuffer(slot.name, positions, uvs[vertices], normals[vertices], indices)
        )
    return buffers
