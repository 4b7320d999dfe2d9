"""Switching an imported model between the nodes and entities that use it."""

from typing import Any

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy.types import Collection, Context, Material, Object
from mathutils import Matrix

from ...core.findings import Findings
from ...core.geometry.coordinate_spaces import inverse, to_file
from ...core.importer.from_file import Imported, prepare_import
from ...core.importer.source_file import ImportOptions
from ...core.options import Dialect, OptionError, Space
from ...core.text import quoted
from ..importer.box_objects import add_boxes
from ..importer.object_builder import claim_textures
from ..importer.tile_materials import make_materials
from ..ownership.file_claims import source_of
from ..scene.collection_tree import model_at_hand
from ..settings.blend_data import settings
from ..settings.import_records import record_import
from ..settings.option_properties import options_from
from ..settings.pinned_order import pins_of
from ..settings.preferences import lookup_for
from .reports import report_success
from .sidebar_base import ModelAction, require_editable


class LUANTI_OBJ_MT_definitions(bpy.types.Menu):
    bl_label = "Show As"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        for name in settings(model_at_hand(context)).definitions.splitlines():
            self.layout.operator(
                "luanti_obj.use_definition", text=name, translate=False
            ).definition = name


class LUANTI_OBJ_OT_use_definition(ModelAction):
    """Give the model the tiles, the size and the boxes that it has as this node or entity"""

    bl_idname = "luanti_obj.use_definition"
    bl_label = "Show As"
    bl_options = {"UNDO"}

    definition: StringProperty(name="Definition", description="Its name in the game")

    def act(self, context: Context, model: Collection) -> None:
        require_editable(model)
        stored = settings(model)
        if not (source := source_of(model)):
            raise OptionError(f"{quoted(model.name)} was not imported from a mod's file")
        before = options_from(Space, stored)
        options = ImportOptions(space=before, definition=self.definition, skip_invalid=True)
        imported = prepare_import(source, options, lookup_for(stored.game), dialect=Dialect.LUANTI)
        findings = Findings()
        _replace_materials(model, imported, findings)
        meshes = [each for each in model.objects if settings(each).source]
        _resize(meshes, before, imported.space)
        for box in [each for each in model.objects if settings(each).is_from_definition]:
            bpy.data.objects.remove(box)
        for parent in meshes[:1]:
            add_boxes(model, imported.boxes, parent, [])
        owners: list[Object | Collection] = [model, *meshes]
        for owner in owners:
            record_import(owner, stored.source, imported)
        claim_textures(model, imported)
        stored.definition = ""
        if imported.definition:
            stored.definition = imported.definition.name
        new = [each for each in imported.findings if each.file != str(source) or each.line is None]
        report_success(self, context, f"Shown as {stored.definition}", [*new, *findings])


def _replace_materials(model: Collection, imported: Imported, findings: Findings) -> None:
    """Replace the materials that came with the import, wherever in the model they are now."""
    pinned = [each for each in pins_of(model) if isinstance(each, Material)]
    olds = {settings(each).tile_number: each for each in pinned if settings(each).tile_number}
    news = make_materials(imported.model.slots, True, [], findings)
    successors = {olds[n]: new for n, new in enumerate(news, 1) if new and n in olds}
    holders: list[Any] = [slot for member in model.all_objects for slot in member.material_slots]
    for holder in (*holders, *settings(model).pins):
        holder.material = successors.get(holder.material, holder.material)
    for old, new in successors.items():
        if not old.users:
            name = old.name
            bpy.data.materials.remove(old)
            new.name = name
    bpy.data.batch_remove([new for new in news if new and not new.users])


def _resize(meshes: list[Object], before: Space, after: Space) -> None:
    if before == after:
        return
    undone = np.diag([*(np.array(after.stretch) / before.stretch), 1])
    change = inverse(to_file(after)) @ undone @ to_file(before)
    for member in meshes:
        member.data.transform(Matrix(change.tolist()))  # type: ignore[union-attr]
        if (armature := member.parent) and armature.pose:
            armature.matrix_basis @= Matrix(change.tolist())
            member.matrix_parent_inverse = (
                Matrix(change.tolist()).inverted() @ member.matrix_parent_inverse
            )


CLASSES = (LUANTI_OBJ_MT_definitions, LUANTI_OBJ_OT_use_definition)
