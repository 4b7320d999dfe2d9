"""Settling what an OBJ file leaves to its reader, in the way that the game settles it.

Blender would cut some polygons otherwise and compute other normals. It would show those, and write
them back.
"""

from pathlib import Path

import numpy as np

from .... import mod_folders
from ....arrays import Mask
from ....engine.computed_normals import with_computed_normals
from ....geometry.repeated_vertices import repeated_corners
from ....geometry.triangles import cut, evenly_mapped, fan, folded_faces
from ....model import Model, faces_of, only_triangles, take_faces


def is_for_the_game(model: Model, path: Path) -> bool:
    """Return false for a file outside any mod that has no UVs, such as a scan or a CAD part."""
    return bool(len(model.uvs) or mod_folders.mod_around(path))


def as_in_the_game(model: Model, path: Path) -> Model:
    """Return a file's model with the game's normals, and its triangles wherever the cut shows."""
    if not is_for_the_game(model, path):
        return model
    model = with_computed_normals(model)
    if only_triangles(model) or not (fanned := _needs_the_fan(model)).any():
        return model
    return cut(model, fan(model.face_offsets), keep=~fanned)


def _needs_the_fan(model: Model) -> Mask:
    """Mark the faces that would look different if Blender cut them, except those that fold over.

    Blender cuts a quad as the game does, unless it names a vertex twice.
    """
    needed = np.zeros(model.face_count, bool)
    if len(large := np.flatnonzero(model.face_sizes > 4)):
        needed[large] = ~evenly_mapped(take_faces(model, large))
    needed[faces_of(model, np.flatnonzero(repeated_corners(model)))] = True
    if len(faces := np.flatnonzero(needed)):
        needed[faces] = ~folded_faces(take_faces(model, faces))
    return needed
