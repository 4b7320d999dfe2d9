"""A mesh as arrays, read once however many instances show it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.arrays import Floats, Ints, Mask, used_rows
from ...core.export.mesh_file import needs_cutting
from ...core.geometry.triangles import Triangles, fan
from ...core.model import Model, corners_of
from ...core.options import Output
from ..materials.material_analysis import MaterialAnalysis
from .mesh_layers import Layers, read_layers
from .mesh_reader import read_mesh, read_triangles, render_uv_name


@dataclass(frozen=True, eq=False)
class MeshData:
    """A mesh's geometry, materials and layers."""

    model: Model
    """The geometry, with its faces whole."""
    triangles: Triangles | None
    """How the faces are cut, or None if no face needs cutting."""
    materials: tuple[Material | None, ...]
    layers: Layers

    @cached_property
    def materials_in_use(self) -> list[Material | None]:
        used = used_rows(self.model.face_slots, len(self.materials)).tolist()
        return [
            *{each: None for each, is_used in zip(self.materials, used, strict=True) if is_used}
        ]

    def all_triangles(self) -> Triangles:
        return self.triangles or fan(self.model.face_offsets)

    def faces_with(self, material: Material | None) -> Ints:
        return np.flatnonzero(self._has(material))

    def corners_with(self, material: Material | None) -> Ints:
        return corners_of(self.model, self.faces_with(material))

    def triangle_corners_with(self, material: Material | None) -> Ints:
        triangles = self.all_triangles()
        return triangles.corners[self._has(material)[triangles.faces]].ravel()

    def uvs_of(self, material: Material | None, uv_map: str) -> Floats | None:
        """Return the UVs at the corners of the material's faces, or None without that map."""
        if uv_map not in ("", self.layers.uv_name):
            uvs = self.layers.at_corners(uv_map, self.model)
        elif self.layers.uv_name:
            uvs = self.model.uvs
        else:
            return None
        if uvs is None:
            return None
        return uvs[self.corners_with(material), :2]

    def _has(self, material: Material | None) -> Mask:
        return np.array([each == material for each in self.materials])[self.model.face_slots]


def read_mesh_data(
    mesh: Mesh | None,
    source: Object,
    materials: tuple[Material | None, ...],
    output: Output,
    analyses_for: Callable[[Sequence[Material | None]], list[MaterialAnalysis | None]] | None,
) -> MeshData | None:
    """Return a mesh as arrays, or None if it is empty.

    With `analyses_for`, the result has the layers that its materials read.
    """
    if not mesh or not mesh.vertices:
        return None
    model = read_mesh(mesh, source, output)
    if not (model.face_count or len(model.edges) or len(model.points)):
        return None
    np.clip(model.face_slots, 0, len(materials) - 1, out=model.face_slots)
    analyses = []
    if analyses_for:
        analyses = analyses_for(materials)
    triangles = None
    if needs_cutting(model, output):
        triangles = read_triangles(mesh, model)
    return MeshData(model, triangles, materials, read_layers(mesh, render_uv_name(mesh), analyses))
