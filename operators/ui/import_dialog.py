"""File > Import > Luanti OBJ."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context

from ...core.findings import FAILURES, Finding, ObjError
from ...core.formats.mesh_formats import FILE_FILTER
from ...core.formats.obj.dialects import RULES
from ...core.importer.from_file import Imported, prepare_import
from ...core.importer.source_file import ImportOptions
from ...core.options import Dialect, OptionError, Target
from ...core.progress import Progress, stage
from ...core.text import listed, plural
from ..importer.object_builder import add_to_scene
from ..settings.blend_paths import path_of
from ..settings.option_labels import GAME, OPTIONS
from ..settings.option_properties import (
    RELATIVE_PATHS,
    draw_transform,
    enum_items,
    options_from,
    section,
    with_options,
)
from ..settings.preferences import lookup_for
from .reports import progress_indicator, report_failure, report_success

_CHOSEN: set[Any] = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}
_AUTO = ("AUTO", "Auto", "Use the size that the mod's Lua gives it in the game; else Node", 3)

_AUTO_DIALECT = ("AUTO", "Auto", "Luanti for a file in a mod or without a .mtl; else Wavefront", 3)


@with_options(ImportOptions, without=("follow_lua",))
class IMPORT_SCENE_OT_luanti_obj(bpy.types.Operator):
    """Load OBJ models with the slots, size and textures that they have in Luanti"""

    bl_idname = "import_scene.luanti_obj"
    bl_label = "Import Luanti OBJ"
    bl_options = {"REGISTER", "UNDO", "PRESET"}

    filter_glob: StringProperty(default=FILE_FILTER, options={"HIDDEN"})
    filepath: StringProperty(subtype="FILE_PATH", options={*_CHOSEN, *RELATIVE_PATHS})
    directory: StringProperty(subtype="DIR_PATH", options={*_CHOSEN, *RELATIVE_PATHS})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=_CHOSEN)

    game: StringProperty(**GAME)
    dialect: EnumProperty(
        items=[_AUTO_DIALECT, *enum_items(Dialect)], default="AUTO", **OPTIONS["dialect"]
    )
    target: EnumProperty(
        name="Target",
        description="What the game uses the model as. One node becomes one Blender unit",
        items=[
            _AUTO,
            *(item for item in enum_items(Target) if item[0] in (Target.NODE, Target.ENTITY)),
        ],
        default="AUTO",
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
        chosen: Any = self
        is_luanti = chosen.dialect in ("AUTO", Dialect.LUANTI)
        if chosen.dialect == Dialect.WAVEFRONT or chosen.split_groups:
            layout.prop(self, "split_groups")
        layout.prop(self, "skip_invalid")
        if (is_luanti or chosen.tiles) and (body := section(layout, "Textures", closed=True)):
            for name in ("definition", "game", "tiles"):
                body.prop(self, name)
        draw_transform(layout, self, closed=is_luanti)

    def execute(self, context: Context) -> set[Any]:
        try:
            with progress_indicator(context) as progress:
                # Every file is read before anything is added, so an error changes nothing.
                imports = self._read_all(stage(progress, 0, 0.6))
                findings = add_to_scene(context, imports, self.game, stage(progress, 0.6, 1))
        except FAILURES as error:
            return report_failure(self, error)
        report_success(self, context, f"Imported {listed(list(map(_describe, imports)))}", findings)
        return {"FINISHED"}

    def _read_all(self, progress: Progress) -> list[Imported]:
        paths, options, lookup = self._paths(), self._options(), lookup_for(self.game)
        dialect = None if self.dialect == "AUTO" else Dialect(self.dialect)
        imports: list[Imported] = []
        errors: list[Finding] = []
        for number, path in enumerate(paths):
            own_progress = stage(progress, number / len(paths), (number + 1) / len(paths))
            try:
                imports.append(prepare_import(path, options, lookup, own_progress, dialect=dialect))
            except ObjError as error:
                errors += error.findings
        if errors:
            raise ObjError(errors)
        return imports

    def _paths(self) -> list[Path]:
        filepath = path_of(self.filepath)
        if self.directory:
            folder = path_of(self.directory)
        else:
            folder = filepath.parent
        paths = [folder / file.name for file in self.files if file.name]
        if not paths and not self.filepath:
            raise OptionError("No file is chosen")
        return paths or [filepath]

    def _options(self) -> ImportOptions:
        chosen: Any = self.properties
        follows = chosen.target == "AUTO"
        options = options_from(
            ImportOptions,
            chosen,
            target=Target.NODE if follows else chosen.target,
            follow_lua=follows,
        )
        if options.space.global_scale == 1:
            return options
        to_file = replace(options.space, global_scale=1 / options.space.global_scale)
        return replace(options, space=to_file)


def _describe(imported: Imported) -> str:
    slots = len(imported.model.slots)
    if RULES[imported.dialect].is_luanti:
        return f"{imported.path.name} ({imported.space.target.lower()}, {plural(slots, 'slot')})"
    curve_objects = list(groupby(curve.name for curve in imported.model._curves))
    count = len(imported.model.objects) + len(curve_objects)
    return f"{imported.path.name} ({plural(count, 'object')})"
