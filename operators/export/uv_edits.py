"""New UVs for some of a model's faces, and cutting its faces once all UVs are settled."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from bpy.types import Material

from ...core.arrays import Floats, Ints
from ...core.findings import Place
from ...core.formats.obj.writer import cut_for
from ...core.geometry.triangles import cut
from ...core.memo import memo
from ...core.model import Model, altered, corners_of, with_uvs
from ...core.options import Output
from ..scene.mesh_data import Shape
from ..scene.mesh_instances import Piece


class Refitting:
    """Shapes are shared, between models too, so they are never changed in place."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = list(pieces)
        self._models: dict[Shape, Model] = {}
        self._by_triangle: dict[Shape, list[tuple[Material | None, Floats]]] = {}

    def shapes_with(self, material: Material | None) -> list[Shape]:
        return list(dict.fromkeys(self._pieces[n].shape for n in self._wearers.get(material, ())))

    def pieces_with(self, material: Material, *, each: bool) -> list[Piece]:
        """The largest piece of each shape. With `each`, every piece gets a shape of its own."""
        largest: dict[Shape, Piece] = {}
        for number in self._wearers[material]:
            piece = self._pieces[number]
            if each and piece.shape in largest:
                piece = self._pieces[number] = replace(piece, shape=self._copy(piece.shape))
            largest[piece.shape] = max(largest.get(piece.shape, piece), piece, key=_size)
        return list(largest.values())

    def place_of(self, material: Material | None) -> Place:
        faces: dict[str, Ints] = {}
        for piece in (self._pieces[number] for number in self._wearers.get(material, ())):
            own = piece.shape.faces_with(material) if piece.own_faces else np.array([-1])
            faces.setdefault(piece.owner.name, own)
        return Place(faces=faces)

    def set_uvs(self, shape: Shape, material: Material | None, uvs: Floats | None) -> None:
        """For the corners of the faces that have the material. None leaves them without."""
        model, corners = self._models.get(shape, shape.model), shape.corners_with(material)
        if uvs is None:
            corner_uvs = model.corner_uvs.copy()
            corner_uvs[corners] = -1
            self._models[shape] = altered(model, corner_uvs=corner_uvs)
        else:
            self._models[shape] = with_uvs(model, corners, uvs)

    def set_triangle_uvs(self, shape: Shape, material: Material | None, uvs: Floats) -> None:
        """For the corners of those faces' triangles."""
        self._by_triangle.setdefault(shape, []).append((material, uvs))

    def finished(self, output: Output) -> list[tuple[Piece, Model]]:
        """Each piece with its model, whose faces are cut as the viewport shows them."""

        @memo
        def model_of(shape: Shape) -> Model:
            model = self._models.get(shape, shape.model)
            if shape not in self._by_triangle:
                return cut_for(model, shape.triangles, output) if shape.triangles else model
            model = cut(model, shape.all_triangles())
            for material, uvs in self._by_triangle[shape]:
                faces = np.flatnonzero(np.isin(model.face_sources, shape.faces_with(material)))
                model = with_uvs(model, corners_of(model, faces), uvs)
            return model

        return [(piece, model_of(piece.shape)) for piece in self._pieces]

    @cached_property
    def _wearers(self) -> dict[Material | None, list[int]]:
        wearers: dict[Material | None, list[int]] = {}
        for number, piece in enumerate(self._pieces):
            for material in piece.shape.materials_in_use:
                wearers.setdefault(material, []).append(number)
        return wearers

    def _copy(self, shape: Shape) -> Shape:
        copy = replace(shape)
        self._models[copy] = self._models.get(shape, shape.model)
        if shape in self._by_triangle:
            self._by_triangle[copy] = list(self._by_triangle[shape])
        return copy


def _size(piece: Piece) -> float:
    return float(np.square(piece.matrix[:3, :3]).sum())
