"""New UVs for some of a model's faces, and cutting its faces once all UVs are settled."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
from bpy.types import Material

from ...core.arrays import Floats, Ints
from ...core.export.mesh_file import cut_for
from ...core.findings import Place
from ...core.geometry.triangles import cut
from ...core.model import Model, corners_of, with_uvs
from ...core.options import Output
from ..scene.mesh_data import MeshData
from ..scene.mesh_instances import Instance


class UvEdits:
    """The changes to a model's UVs.

    Mesh data is shared, between models too, so it is never changed in place.
    """

    def __init__(self, instances: Sequence[Instance]) -> None:
        self._instances = list(instances)
        self._models: dict[MeshData, Model] = {}
        self._by_triangle: dict[MeshData, list[tuple[Material | None, Floats]]] = {}

    def shapes_with(self, material: Material | None) -> list[MeshData]:
        """Return the distinct meshes in which some face has the material."""
        return list(
            dict.fromkeys(
                self._instances[n].shape for n in self._instance_numbers.get(material, ())
            )
        )

    def instances_with(self, material: Material, *, each: bool) -> list[Instance]:
        """Return the largest instance of each mesh that has the material.

        With `each`, every instance gets mesh data of its own.
        """
        largest: dict[MeshData, Instance] = {}
        for number in self._instance_numbers[material]:
            instance = self._instances[number]
            if each and instance.shape in largest:
                instance = self._instances[number] = replace(
                    instance, shape=self._copy(instance.shape)
                )
            largest[instance.shape] = max(
                largest.get(instance.shape, instance), instance, key=_size
            )
        return list(largest.values())

    def place_of(self, material: Material | None) -> Place:
        """Return the objects and faces that have the material, for a finding to point at."""
        faces: dict[str, Ints] = {}
        for instance in (
            self._instances[number] for number in self._instance_numbers.get(material, ())
        ):
            own = np.array([-1])
            if instance.own_faces:
                own = instance.shape.faces_with(material)
            faces.setdefault(instance.owner.name, own)
        return Place(faces=faces)

    def set_uvs(self, shape: MeshData, material: Material | None, uvs: Floats | None) -> None:
        """Set the UVs at the corners of the faces with the material. None removes them."""
        model, corners = (
            self._models.get(shape, shape.model),
            shape.corners_with(material),
        )
        if uvs is None:
            corner_uvs = model.corner_uvs.copy()
            corner_uvs[corners] = -1
            self._models[shape] = replace(model, corner_uvs=corner_uvs)
        else:
            self._models[shape] = with_uvs(model, corners, uvs)

    def set_triangle_uvs(self, shape: MeshData, material: Material | None, uvs: Floats) -> None:
        """Set the UVs at the corners of the triangles of the faces with the material."""
        self._by_triangle.setdefault(shape, []).append((material, uvs))

    def finished(self, output: Output) -> list[tuple[Instance, Model]]:
        """Return each instance with its model, whose faces are cut as the viewport shows them."""

        @cache
        def model_of(shape: MeshData) -> Model:
            model = self._models.get(shape, shape.model)
            if shape not in self._by_triangle:
                if shape.triangles:
                    return cut_for(model, shape.triangles, output)
                return model
            model = cut(model, shape.all_triangles())
            for material, uvs in self._by_triangle[shape]:
                faces = np.flatnonzero(np.isin(model.face_sources, shape.faces_with(material)))
                model = with_uvs(model, corners_of(model, faces), uvs)
            return model

        return [(instance, model_of(instance.shape)) for instance in self._instances]

    @cached_property
    def _instance_numbers(self) -> dict[Material | None, list[int]]:
        numbers: dict[Material | None, list[int]] = {}
        for number, instance in enumerate(self._instances):
            for material in instance.shape.materials_in_use:
                numbers.setdefault(material, []).append(number)
        return numbers

    def _copy(self, shape: MeshData) -> MeshData:
        copy = replace(shape)
        self._models[copy] = self._models.get(shape, shape.model)
        if shape in self._by_triangle:
            self._by_triangle[copy] = list(self._by_triangle[shape])
        return copy


def _size(instance: Instance) -> float:
    return float(np.square(instance.matrix[:3, :3]).sum())
