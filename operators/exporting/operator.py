"""File > Export > Luanti OBJ."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, UILayout
from bpy_extras.io_utils import ExportHelper

from ...core.findings import Findings
from ...core.jobs.exporting import ExportOptions
from ...core.limits import MAX_PRECISION
from ...core.options import OptionError, Output
from ..properties import (
    BOTH,
    DIALECTS,
    ENTITY,
    NODE,
    RELATIVE_PATHS,
    SpaceProperties,
    draw_transform,
    section,
)
from ..reporting import FAILURES, progress_indicator, report_failure, report_success
from .memory import recall, remember, request_from
from .request import run
from .scope import Scope, find_collection, scope_of

_PATH: set[Any] = {"SKIP_PRESET", *RELATIVE_PATHS}
_GROUPS = [
    ("G", "g", "Start each slot with g, as Luanti's specification recommends", 0),
    (
        "G_USEMTL",
        "g + usemtl",
        "Also name the material, for other tools. The game sees the same",
        1,
    ),
]
_BOXES = [
    ("BOUNDS", "Bounds", "One box around the whole model", 0),
    (
        "FIT",
        "Fit",
        "Several boxes that follow the shape: exactly if it is blocky, as stairs are",
        1,
    ),
]


class EXPORT_SCENE_OT_luanti_obj(SpaceProperties, bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Save an OBJ model that Luanti shows as Blender does, and optionally a mod around it"""

    bl_idname = "export_scene.luanti_obj"
    bl_label = "Export Luanti OBJ"
    bl_options = {"PRESET"}

    filename_ext = ".obj"
    filepath: StringProperty(
        name="File Path", description="Where to write the model", subtype="FILE_PATH", options=_PATH
    )
    filter_glob: StringProperty(default="*.obj", options={"HIDDEN"})

    dialect: EnumProperty(name="Dialect", description="The rules to write by", items=DIALECTS)
    target: EnumProperty(
        name="Target",
        description="What the game uses the model as. One Blender unit becomes one node",
        items=[NODE, ENTITY, BOTH],
    )
    write_mod: BoolProperty(
        name="Write Mod",
        description="For a path such as mymod/models/mymod_chair.obj, also write the textures and "
        "the Lua that put the model in the game. Files that you changed are never overwritten",
    )
    boxes: EnumProperty(
        name="Boxes",
        description="What players collide with and point at, unless objects are marked as boxes",
        items=_BOXES,
    )
    max_boxes: IntProperty(
        name="Max Boxes",
        description="More boxes follow the shape more closely, and cost the game more to test",
        default=ExportOptions.max_boxes,
        min=1,
        max=256,
    )
    export_selected_objects: BoolProperty(
        name="Selection Only", description="Put only the selected objects in the game"
    )
    collection: StringProperty(
        name="Collection",
        description="Put only this collection's objects in the game",
        options={"SKIP_SAVE", "SKIP_PRESET"},
    )
    apply_modifiers: BoolProperty(
        name="Apply Modifiers",
        description="The game shows the objects as the viewport does, with their modifiers",
        default=True,
    )
    triangulate: BoolProperty(
        name="Triangulate",
        description="Write triangles as the viewport shows them. Off makes a smaller file: faces "
        "that the game draws correctly stay whole, and only the others are cut",
        default=Output.triangulate,
    )
    groups: EnumProperty(name="Groups", description="How the file starts a slot", items=_GROUPS)
    precision: IntProperty(
        name="Precision",
        description="Decimals of positions and UVs. Fewer make a smaller file for players to "
        "download, and a coarser shape",
        default=Output.precision,
        min=0,
        max=MAX_PRECISION,
    )

    def invoke(self, context: Context, event: bpy.types.Event) -> Any:
        with suppress(OptionError):  # `execute` reports it
            recall(context, self.properties, self._scope(context))
        return ExportHelper.invoke(self, context, event)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for_luanti = self.dialect == "LUANTI"
        # An option that changes the file stays in view, whatever the dialect.
        if for_luanti or (self.target, self.origin) != ("NODE", "CENTER"):
            layout.prop(self, "target")
            layout.prop(self, "origin")
        if for_luanti:
            self._draw_mod(layout)
        # As a collection's exporter, the dialog is part of the properties editor.
        if context.space_data and context.space_data.type == "FILE_BROWSER":
            self._draw_include(layout)
        if body := section(layout, "File"):
            for name in ("dialect", "apply_modifiers", "triangulate", "precision"):
                body.prop(self, name)
            if for_luanti:
                body.prop(self, "groups")
        draw_transform(layout, self)

    def execute(self, context: Context) -> set[Any]:
        findings = Findings()
        try:
            request = request_from(self.properties, self._scope(context))
            with progress_indicator(context) as progress:
                summary = run(context, request, findings, progress)
        except FAILURES as error:
            return report_failure(self, error)
        remember(context, request)
        report_success(self, context, summary, list(findings))
        return {"FINISHED"}

    def _scope(self, context: Context) -> Scope:
        collection = find_collection(context, self.collection)
        return scope_of(context, collection, self.export_selected_objects)

    def _draw_mod(self, layout: UILayout) -> None:
        layout.prop(self, "write_mod")
        if self.write_mod and self.target != "ENTITY":
            layout.prop(self, "boxes")
            if self.boxes == "FIT":
                layout.prop(self, "max_boxes")

    def _draw_include(self, layout: UILayout) -> None:
        if body := section(layout, "Include"):
            body.prop(self, "export_selected_objects")
            body.prop_search(self, "collection", bpy.data, "collections")
