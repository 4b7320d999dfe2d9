"""Selecting what a finding is about."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.arrays import Ints, used_rows
from ..mesh_attributes import read_attribute, read_field


def select_culprits(context: Context, culprits: dict[Object, Ints | None]) -> None:
    """Select objects and, if all their faces at fault are known, those faces in Edit Mode."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for member in context.view_layer.objects:
        member.select_set(member in culprits)
    editable = {
        member: faces
        for member, faces in culprits.items()
        if member.select_get() and faces is not None and faces.min() >= 0
        if member.type == "MESH" and not member.data.library
    }
    for member in (editable or culprits).keys() & set(context.view_layer.objects):
        context.view_layer.objects.active = member
    if len(editable) == len(culprits) > 0:
        for member, faces in editable.items():
            _select_faces(member.data, faces)
        context.tool_settings.mesh_select_mode = (False, False, True)
        bpy.ops.object.mode_set(mode="EDIT")


def _select_faces(mesh: Any, faces: Ints) -> None:
    chosen = used_rows(faces, len(mesh.polygons))
    corners = np.repeat(chosen, read_field(mesh.polygons, "loop_total", np.int32))
    mesh.polygons.foreach_set("select", chosen)
    for items, name in ((mesh.vertices, ".corner_vert"), (mesh.edges, ".corner_edge")):
        items.foreach_set("select", used_rows(read_attribute(mesh, name)[corners], len(items)))
