"""Joining the meshes that a model shows into one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from bpy.types import Material, Object

from ...core.arrays import Floats, is_sorted
from ...core.geometry.coordinate_spaces import transform
from ...core.geometry.join_and_split import join
from ...core.model import Model, empty_model, take_faces
from ..scene.mesh_data import MeshData
from ..scene.mesh_instances import Instance


def join_instances(
    instances: Sequence[tuple[Instance, Model]],
    materials: Sequence[Material | None],
    to_origin: Floats,
) -> Model:
    """Return one model of all the instances, about the origin. Each material gets its slot."""
    slots = {material: slot for slot, material in enumerate(materials)}
    owners = {
        owner: number for number, owner in enumerate(dict.fromkeys(p.owner for p, _ in instances))
    }

    @cache
    def labelled(shape: MeshData, model: Model, owner: Object, own_faces: bool) -> Model:
        number = owners[owner]
        numbers = np.array([slots.get(material, 0) for material in shape.materials], np.int32)
        edges, points = model.edges.copy(), model.points.copy()
        edges[:, 0] = points[:, 0] = number
        if own_faces:
            sources = model.face_sources
        else:
            sources = np.full(model.face_count, -1, np.int32)
        return replace(
            model,
            face_slots=numbers.take(model.face_slots),
            face_objects=np.full(model.face_count, number, np.int32),
            face_sources=sources,
            edges=edges,
            points=points,
        )

    parts = []
    for instance, model in instances:
        part = labelled(instance.shape, model, instance.owner, instance.own_faces)
        if instance.skin:
            part = replace(part, _skin=instance.skin)
        parts.append(transform(part, to_origin @ instance.matrix))
    return replace(
        join(parts) if parts else empty_model(),
        objects=tuple(owner.name for owner in owners),
        _from_scene=True,
    )


def grouped_by_material(model: Model) -> Model:
    """Sort each object's faces by slot, so that a file seldom switches materials."""
    keys = model.face_objects * np.int64(len(model.slots)) + model.face_slots
    if is_sorted(keys):
        return model
    return take_faces(model, np.argsort(keys, kind="stable"))
