"""File > Import > Luanti OBJ."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context

from ...core.findings import Finding, ObjError
from ...core.jobs.importing import Imported, ImportOptions, prepare_import
from ...core.model import Progress
from ...core.mods.lookup import Lookup
from ...core.options import Dialect, OptionError
from ...core.text import listed, plural
from ..properties import (
    DIALECTS,
    ENTITY,
    NODE,
    RELATIVE_PATHS,
    SpaceProperties,
    draw_transform,
    space_from,
)
from ..reporting import FAILURES, progress_indicator, report_failure, report_success, stage
from .objects import add_to_scene

_CHOSEN: set[Any] = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}
_AUTO = ("AUTO", "Auto", "Use the size that the mod's Lua gives it in the game; else Node", 3)


class IMPORT_SCENE_OT_luanti_obj(SpaceProperties, bpy.types.Operator):
    """Load OBJ models with the slots, size and textures that they have in Luanti"""

    bl_idname = "import_scene.luanti_obj"
    bl_label = "Import Luanti OBJ"
    bl_options = {"REGISTER", "UNDO", "PRESET"}

    filter_glob: StringProperty(default="*.obj", options={"HIDDEN"})
    filepath: StringProperty(subtype="FILE_PATH", options={*_CHOSEN, *RELATIVE_PATHS})
    directory: StringProperty(subtype="DIR_PATH", options={*_CHOSEN, *RELATIVE_PATHS})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=_CHOSEN)

    dialect: EnumProperty(name="Dialect", description="The rules to read by", items=DIALECTS)
    target: EnumProperty(
        name="Target",
        description="What the game uses the model as. One node becomes one Blender unit",
        items=[_AUTO, NODE, ENTITY],
        default="AUTO",
    )
    tiles: StringProperty(
        name="Tiles",
        description="Texture names in slot order, typed or pasted from Lua. Leave it empty to show "
        "the textures that the mod gives the model in the game",
        options={"SKIP_SAVE"},
    )
    skip_invalid: BoolProperty(
        name="Skip Invalid Faces",
        description="Leave out the faces that have an error, with a warning. The game refuses or "
        "garbles a file that has any",
    )

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[Any]:
        # Dropped files come with their paths, and get a small dialog in place of the file browser.
        manager = context.window_manager
        if self.properties.is_property_set("directory") and len(self.files):
            return manager.invoke_props_dialog(self, title=self.bl_label, confirm_text="Import")
        manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("target", "origin", "dialect"):
            layout.prop(self, name)
        if self.dialect == "LUANTI" or self.tiles:
            layout.prop(self, "tiles")
        layout.prop(self, "skip_invalid")
        draw_transform(layout, self)

    def execute(self, context: Context) -> set[Any]:
        try:
            with progress_indicator(context) as progress:
                # Every file is read before anything is added, so an error changes nothing.
                imports = self._read_all(stage(progress, 0, 0.6))
                findings = add_to_scene(context, imports, stage(progress, 0.6, 1))
        except FAILURES as error:
            return report_failure(self, error)
        report_success(self, context, f"Imported {listed(list(map(_describe, imports)))}", findings)
        return {"FINISHED"}

    def _read_all(self, progress: Progress) -> list[Imported]:
        paths, options, lookup = self._paths(), self._options(), Lookup()
        imports: list[Imported] = []
        errors: list[Finding] = []
        for number, path in enumerate(paths):
            own_progress = stage(progress, number / len(paths), (number + 1) / len(paths))
            try:
                imports.append(prepare_import(path, options, lookup, own_progress))
            except ObjError as error:
                errors += error.findings
        if errors:
            raise ObjError(errors)
        return imports

    def _paths(self) -> list[Path]:
        filepath = Path(bpy.path.abspath(self.filepath))
        folder = Path(bpy.path.abspath(self.directory)) if self.directory else filepath.parent
        paths = [folder / file.name for file in self.files if file.name]
        if not paths and not self.filepath:
            raise OptionError("No file is chosen")
        return [path.absolute() for path in paths or [filepath]]

    def _options(self) -> ImportOptions:
        space = space_from(self)
        return ImportOptions(
            dialect=Dialect(self.dialect),
            space=replace(space, global_scale=1 / space.global_scale),
            follow_lua=self.target == "AUTO",
            tiles=self.tiles,
            skip_invalid=self.skip_invalid,
        )


def _describe(imported: Imported) -> str:
    slots = len(imported.model.slots)
    if imported.dialect is Dialect.LUANTI:
        return f"{imported.path.name} ({imported.space.target.lower()}, {plural(slots, 'slot')})"
    return f"{imported.path.name} ({plural(len(imported.model.objects), 'object')})"
