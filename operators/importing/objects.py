"""Adding imported models to the scene, all of them or none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object

from ...core.arrays import group_by
from ...core.findings import Finding, Findings
from ...core.geometry.merge import merge_rows
from ...core.geometry.parts import split_objects
from ...core.jobs.importing import Imported
from ...core.model import Model, Progress, corners_of
from ...core.options import Dialect
from ...core.text import printable
from ..models import exporter_for
from ..properties import set_space
from ..stored import remember_import
from .materials import make_materials
from .meshes import fill_mesh, without_repeated_vertices


def add_to_scene(
    context: Context, imports: Sequence[Imported], progress: Progress
) -> list[Finding]:
    """Afterwards the new objects are the selection, and the last of them is active."""
    made: list[Any] = []
    findings: list[Finding] = []
    try:
        for number, imported in enumerate(imports):
            own = Findings(str(imported.path))
            _add(context, imported, made, own)
            findings += [*imported.findings, *own]
            progress((number + 1) / len(imports))
    except BaseException:
        bpy.data.batch_remove(made)
        raise
    _select_only(context, [block for block in made if isinstance(block, Object)])
    return findings


def _add(context: Context, imported: Imported, made: list[Any], findings: Findings) -> None:
    """Each new data-block goes into `made` at once, so that a failure can take it back."""
    stem = printable(imported.path.stem)
    collection = context.collection
    if collection.library or collection.override_library:
        collection = context.scene.collection
    if imported.dialect is Dialect.LUANTI:
        made.append(bpy.data.collections.new(stem))
        collection.children.link(made[-1])
        collection = made[-1]
        set_space(exporter_for(context, collection, imported.path), imported.space)

    materials = make_materials(imported, made, findings)
    for name, part in split_objects(without_repeated_vertices(imported.model, findings)):
        slots = range(len(materials))
        if imported.dialect is Dialect.WAVEFRONT:
            first_faces, numbers = merge_rows([part.face_slots])
            slots, part = part.face_slots[first_faces].tolist(), replace(part, face_slots=numbers)
        made.append(mesh := bpy.data.meshes.new(printable(name) or stem))
        if any(materials[slot] for slot in slots):
            for slot in slots:
                mesh.materials.append(materials[slot])
        fill_mesh(mesh, part, imported.missing_uv)
        made.append(added := bpy.data.objects.new(printable(name) or stem, mesh))
        _add_vertex_groups(added, part)
        remember_import(added, printable(str(imported.path)), imported.space)
        collection.objects.link(added)


def _add_vertex_groups(added: Object, part: Model) -> None:
    if not any(part.groups):
        return
    first_faces, numbers = merge_rows([part.face_groups])
    members: dict[str, list[int]] = {}
    for first, faces in zip(first_faces, group_by(numbers, len(first_faces)), strict=True):
        for name in part.groups[part.face_groups[first]]:
            vertices = np.unique(part.corner_positions[corners_of(part, faces)])
            members.setdefault(name, []).extend(vertices.tolist())
    for name, indices in members.items():
        added.vertex_groups.new(name=printable(name)).add(indices, 1.0, "REPLACE")


def _select_only(context: Context, objects: Sequence[Object]) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    layer = context.view_layer
    for selected in list(layer.objects.selected):
        selected.select_set(False)
    # Objects that went into an excluded collection are not in the view layer.
    for added in set(objects).intersection(layer.objects):
        added.select_set(True)
    if objects[-1].select_get():
        layer.objects.active = objects[-1]
