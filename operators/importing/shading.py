"""Keeping a file's normals, as plain flat or smooth shading wherever that gives the same.

Plain shading follows later edits; custom normals do not.
"""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.arrays import Floats, Ints, Mask, rows_or, used_rows
from ...core.geometry.normals import face_area_vectors, lacks_normal
from ...core.geometry.vectors import dot, is_zero, unit
from ...core.model import Model, corners_of, take_faces
from ..attributes import KEPT_NORMALS, read_attribute, read_normals, write_attribute

# The distance between two unit normals, a tenth of a degree: files round theirs, and positions too.
_TOLERANCE = 2e-3
_BLOCK = 1 << 14


def shade(mesh: Mesh, model: Model) -> None:
    ignored = lacks_normal(model)
    if ignored.all():
        _shade_by_groups(mesh, model)
        return
    normals = unit(model.normals.astype(np.float64)).astype(np.float32)
    face_normals = read_normals(mesh.polygon_normals)
    lacking_faces = (
        np.logical_and.reduceat(ignored, model.face_offsets[:-1]) if ignored.any() else None
    )
    _keep_normals_without_area(mesh, model, normals, face_normals, ignored)
    wanted = _Wanted(normals, model.corner_normals, ignored)

    corner_faces = np.repeat(np.arange(model.face_count, dtype=np.int32), model.face_sizes)
    not_flat = wanted.differences(face_normals, corner_faces)
    if not not_flat.any():
        _set_flat(mesh, np.ones(model.face_count, bool))
        return
    not_smooth = wanted.differences(read_normals(mesh.vertex_normals), model.corner_positions)
    if not not_smooth.any() and lacking_faces is None:
        return

    flat = ~used_rows(corner_faces[not_flat], model.face_count)
    # A flat face changes the smooth normals only at its own vertices.
    beside_flat = used_rows(model.corner_positions[flat.take(corner_faces)], len(model.positions))
    if beside_flat.take(model.corner_positions[not_smooth]).all():
        _set_flat(mesh, flat)
        if wanted.matches(mesh):
            return
    custom = rows_or(normals, model.corner_normals, (0, 0, 0))
    if ignored.any():
        blank = is_zero(custom)
        custom[blank] = face_normals[corner_faces[blank]]
    _set_custom(mesh, custom, wanted)


class _Wanted:
    """The file's normal at each corner, except where that does not count."""

    def __init__(self, normals: Floats, indices: Ints, ignored: Mask) -> None:
        self._normals, self._indices, self._ignored = normals, indices, ignored

    def differences(self, normals: Floats, indices: Ints) -> Mask:
        """The corners at which `normals[indices]` is not what the file has."""
        return np.concatenate(list(self._compare(normals, indices))) & ~self._ignored

    def matches(self, mesh: Mesh) -> bool:
        shown = read_normals(mesh.corner_normals)
        return not self.differences(shown, np.arange(len(shown))).any()

    def _compare(self, normals: Floats, indices: Ints) -> Iterator[Mask]:
        for start in range(0, len(indices), _BLOCK):
            block = slice(start, start + _BLOCK)
            error = self._normals.take(self._indices[block], axis=0)
            error -= normals.take(indices[block], axis=0)
            yield ~(dot(error, error) <= _TOLERANCE**2)


def _keep_normals_without_area(
    mesh: Mesh, model: Model, normals: Floats, face_normals: Floats, ignored: Mask
) -> None:
    """Such faces show nothing and must not force custom normals, so theirs are only stored."""
    # Blender gives them the normal +Z, which narrows the search.
    faces = np.flatnonzero(face_normals[:, 2] == 1)
    if len(faces):
        faces = faces[is_zero(face_area_vectors(take_faces(model, faces)))]
    if len(faces):
        corners = corners_of(model, faces)
        kept = np.zeros((len(ignored), 3), np.float32)
        kept[corners] = rows_or(normals, model.corner_normals[corners], (0, 0, 0))
        write_attribute(mesh, KEPT_NORMALS, "FLOAT_VECTOR", "CORNER", kept)
        ignored[corners] = True


def _set_flat(mesh: Mesh, flat: Mask) -> None:
    write_attribute(mesh, "sharp_face", "BOOLEAN", "FACE", flat)
    mesh.update()


def _set_custom(mesh: Mesh, normals: Floats, wanted: _Wanted) -> None:
    mesh.shade_smooth()
    if bpy.app.version >= (4, 5):
        write_attribute(mesh, "custom_normal", "FLOAT_VECTOR", "CORNER", normals)
        return
    mesh.normals_split_custom_set(normals)
    if not wanted.matches(mesh):
        # Older versions store them against the smooth normal, which two-sided faces do not have.
        mesh.shade_flat()
        mesh.normals_split_custom_set(normals)


def _shade_by_groups(mesh: Mesh, model: Model) -> None:
    """Without normals: flat, unless smoothing groups say otherwise. Their borders are sharp."""
    groups = model.face_smoothing
    _set_flat(mesh, groups == 0)
    if groups.max(initial=0) > 1:
        edges = read_attribute(mesh, ".corner_edge")
        corner_groups = np.repeat(groups, model.face_sizes)
        any_group = np.zeros(len(mesh.edges), np.int32)
        any_group[edges] = corner_groups
        sharp = used_rows(edges[any_group[edges] != corner_groups], len(mesh.edges))
        write_attribute(mesh, "sharp_edge", "BOOLEAN", "EDGE", sharp)
