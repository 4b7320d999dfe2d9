"""A model as the game holds it: a buffer of vertices and triangles for each slot.

The binary formats store just this. Its space is the game's, which is an OBJ file's with X negated
and V counted from the top.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, group_by, offsets_of
from ..geometry.join_and_split import welded
from ..model import Model, Slot, model_of_faces
from ..rig import Rig, Skin
from .slot_vertices import merge_corners

_MIRROR = np.array([-1, 1, 1], np.float32)
_MIRROR_MATRIX = np.diag([-1.0, 1, 1, 1])


class MeshBuffer(NamedTuple):
    slot: int
    positions: Floats
    normals: Floats
    uvs: Floats
    triangles: Ints
    """Rows of three vertices, which go clockwise as seen from the front."""
    skin: Skin | None = None


def buffers_of(model: Model) -> tuple[list[MeshBuffer], Rig | None]:
    """Return a buffer for each of a model's slots, and its rig in the game's space."""
    buffers = []
    for slot, faces in enumerate(group_by(model.face_slots, len(model.slots))):
        merged = merge_corners(model, faces)
        triangles = merged.triangles()
        used, triangles = np.unique(triangles.ravel(), return_inverse=True)
        positions, normals, uvs = np.hsplit(merged.vertices[used], [3, 6])
        skin = model._skin and model._skin.take(merged.positions[used])
        buffers.append(MeshBuffer(slot, positions, normals, uvs, triangles.reshape(-1, 3), skin))
    return buffers, model._rig and model._rig.moved(_MIRROR_MATRIX)


def model_from(buffers: Sequence[MeshBuffer], slots: Sequence[Slot], rig: Rig | None) -> Model:
    """Return the model that some buffers show. With a rig, each buffer must have a skin."""
    starts = offsets_of(np.array([len(each.positions) for each in buffers]))
    triangles = np.vstack(
        [each.triangles + start for each, start in zip(buffers, starts, strict=False)]
    )
    corners = triangles[:, ::-1].ravel().astype(np.int32)
    positions = np.vstack([each.positions for each in buffers], dtype=np.float32) * _MIRROR
    normals = np.vstack([each.normals for each in buffers], dtype=np.float32) * _MIRROR
    uvs = np.vstack([each.uvs for each in buffers], dtype=np.float32)
    uvs[:, 1] = 1 - uvs[:, 1]
    model = model_of_faces(
        tables=(positions, uvs, normals),
        corners=(corners, corners, corners),
        offsets=np.arange(0, len(corners) + 1, 3, dtype=np.int32),
    )
    sizes = [len(each.triangles) for each in buffers]
    face_slots = np.array([each.slot for each in buffers], np.int32).repeat(sizes)
    model = replace(model, face_slots=face_slots, slots=tuple(slots))
    if rig:
        skins = [each.skin for each in buffers if each.skin]
        model = replace(model, _skin=Skin.joined(skins), _rig=rig.moved(_MIRROR_MATRIX))
    return welded(model)
