"""Adding imported models to the scene, all of them or none."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Context, Object

from ...core.arrays import Ints, changes, group_by, used_rows
from ...core.files import digest_on_disk
from ...core.findings import Finding, Findings
from ...core.formats.obj.dialects import RULES
from ...core.geometry.join_and_split import split_objects
from ...core.geometry.unique_rows import merge_rows
from ...core.importer.from_file import Imported
from ...core.model import Model, corners_of
from ...core.progress import Progress
from ...core.text import printable
from ..ownership import load_save_undo
from ..ownership.file_claims import Claim, claims_of, is_model, part_names, store_claims
from ..ownership.model_ids import make_owner
from ..scene.mesh_builder import fill_mesh, without_repeated_vertices
from ..settings.blend_data import is_editable, settings
from ..settings.blend_paths import as_stored
from ..settings.import_records import record_import
from ..settings.pinned_order import pin
from .action_builder import add_actions
from .armature_builder import add_armature
from .box_objects import add_boxes
from .curve_builder import add_spline
from .tile_materials import make_materials
from .vertex_colors import show_vertex_colors


def add_to_scene(
    context: Context, imports: Sequence[Imported], game: str, progress: Progress
) -> list[Finding]:
    """Add the imported models to the scene, and return the findings.

    Afterwards the new objects are the selection, and the last of them is active.
    """
    load_save_undo.start()
    made: list[Any] = []
    findings: list[Finding] = []
    try:
        for number, imported in enumerate(imports):
            own = Findings(str(imported.path))
            _add(context, imported, game, made, own)
            findings += [*imported.findings, *own]
            progress((number + 1) / len(imports))
    except BaseException:
        bpy.data.batch_remove(made)
        raise
    objects = [block for block in made if isinstance(block, Object) and block.data]
    _select_only(context, sorted(objects, key=lambda each: each.type != "ARMATURE"))
    return findings


def _add(
    context: Context, imported: Imported, game: str, made: list[Any], findings: Findings
) -> None:
    """Add one imported model to the scene.

    Each new data-block goes into `made` at once, so that a failure can take it back.
    """
    stem = printable(imported.path.stem)
    source = ""
    if imported.has_file:
        source = as_stored(imported.path)
    rules = RULES[imported.dialect]
    collection = context.collection
    # A model is kept out of other models, where it would be easy to overlook.
    if not is_editable(collection) or (rules.is_luanti and _is_in_a_model(context, collection)):
        collection = context.scene.collection
    materials = make_materials(imported.model.slots, rules.is_luanti, made, findings)
    model = show_vertex_colors(imported.model, materials)
    if rules.is_luanti:
        made.append(bpy.data.collections.new(stem))
        collection.children.link(made[-1])
        collection = made[-1]

    for name, part in split_objects(without_repeated_vertices(model, findings)):
        slots = list(range(len(materials)))
        if rules.has_objects:
            slots, numbers = _in_order_of_use(part.face_slots)
            part = replace(part, face_slots=numbers)
        made.append(mesh := bpy.data.meshes.new(printable(name) or stem))
        if any(materials[slot] for slot in slots):
            for slot in slots:
                mesh.materials.append(materials[slot])
        fill_mesh(mesh, part, imported.missing_uv)
        made.append(added := bpy.data.objects.new(printable(name) or stem, mesh))
        _add_vertex_groups(added, part)
        _place(added, collection, source, imported)
        if part._rig:
            armature, bones = add_armature(context, added, part, imported.space, collection, made)
            add_actions(armature, bones, part, collection, made, findings)
    for name, splines in groupby(imported.model._curves, lambda spline: printable(spline.name)):
        made.append(curve := bpy.data.curves.new(name or stem, "CURVE"))
        curve.dimensions = "3D"
        for spline in splines:
            add_spline(curve, spline)
        made.append(added := bpy.data.objects.new(name or stem, curve))
        _place(added, collection, source, imported)
    if rules.is_luanti:
        record_import(collection, source, imported)
        pin(collection, materials)
        add_boxes(collection, imported.boxes, added, made)
        stored = settings(collection)
        stored.definition = imported.definition.name if imported.definition else ""
        stored.definitions = "\n".join(map(printable, imported.choices))
        stored.game = game
        if source:
            _claim(collection, source, imported)


def _place(added: Object, collection: Collection, source: str, imported: Imported) -> None:
    if any(imported.location):
        added.location = imported.location
    record_import(added, source, imported)
    collection.objects.link(added)


def claim_textures(model: Collection, imported: Imported) -> None:
    """Claim the textures of a definition that the model has been switched to."""
    claims = claims_of(model)
    if claim := claims.get(imported.path):
        claims[imported.path] = replace(claim, textures=_texture_digests(imported) | claim.textures)
        store_claims(model, claims.values())


def _claim(model: Collection, source: str, imported: Imported) -> None:
    parts = [name for member in model.objects if member.data for name in part_names(member)]
    store_claims(model, [Claim(source, imported.digest, _texture_digests(imported), parts)])
    make_owner(model)


def _texture_digests(imported: Imported) -> dict[str, str]:
    return {
        Path(os.path.relpath(file, imported.path.parent)).as_posix(): digest_on_disk(file) or ""
        for file in imported.own_textures
    }


def _is_in_a_model(context: Context, collection: Collection) -> bool:
    models = filter(is_model, context.scene.collection.children_recursive)
    return any(collection in (model, *model.children_recursive) for model in models)


def _add_vertex_groups(added: Object, part: Model) -> None:
    if not any(part.groups):
        return
    used, numbers = _in_order_of_use(part.face_groups)
    for group, faces in zip(used, group_by(numbers, len(used)), strict=True):
        vertices = np.flatnonzero(used_rows(_corner_positions(part, faces), len(part.positions)))
        for name in map(printable, part.groups[group]):
            members = added.vertex_groups.get(name) or added.vertex_groups.new(name=name)
            members.add(vertices.tolist(), 1.0, "REPLACE")


def _corner_positions(part: Model, faces: Ints) -> Ints:
    if faces[-1] - faces[0] == len(faces) - 1:  # a group is nearly always one run of faces
        return part.corner_positions[part.face_offsets[faces[0]] : part.face_offsets[faces[-1] + 1]]
    return part.corner_positions[corners_of(part, faces)]


def _in_order_of_use(labels: Ints) -> tuple[list[int], Ints]:
    """Return the labels that are used, and each face's place among them.

    Faces come in long runs, so only the first of each run is looked at.
    """
    starts = np.flatnonzero(changes(labels))
    first, numbers = merge_rows([labels[starts]])
    return labels[starts[first]].tolist(), np.repeat(numbers, np.diff(starts, append=len(labels)))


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
