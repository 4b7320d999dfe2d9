"""File > Import > Luanti Node."""

import os
from typing import Any

import bpy
from bpy.props import CollectionProperty, StringProperty
from bpy.types import Context

from ...core.findings import FAILURES, Findings
from ...core.importer.by_name import importable_names, prepare_node
from ...core.importer.source_file import ImportOptions
from ...core.options import OptionError, Space
from ...core.text import plural
from ..importer.object_builder import add_to_scene
from ..settings.blend_paths import path_of
from ..settings.option_labels import GAME
from ..settings.option_properties import RELATIVE_PATHS, options_from, with_options
from ..settings.preferences import lookup_for, mods_folder
from .reports import progress_indicator, report_failure, report_success

_FIXED = ("target", "forward_axis", "up_axis", "global_scale", "flip_x", "flip_v")
_ONCE: set[Any] = {"HIDDEN", "SKIP_SAVE"}


class LUANTI_OBJ_PG_name(bpy.types.PropertyGroup):
    """An item of a list to search."""


@with_options(Space, without=_FIXED)
class IMPORT_SCENE_OT_luanti_node(bpy.types.Operator):
    """Choose a mod, and load one of its nodes or entities as the game shows it"""

    bl_idname = "import_scene.luanti_node"
    bl_label = "Import Luanti Node"
    bl_options = {"REGISTER", "UNDO"}

    directory: StringProperty(
        name="Mod",
        description="The folder of a mod, a modpack or a game",
        subtype="DIR_PATH",
        options={"SKIP_SAVE", *RELATIVE_PATHS},
    )
    name: StringProperty(
        name="Name", description="As the game knows it. Type to search", options={"SKIP_SAVE"}
    )
    game: StringProperty(**GAME)
    choices: CollectionProperty(type=LUANTI_OBJ_PG_name, options=_ONCE)

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[Any]:
        if not self.directory:
            # On Linux and macOS it is hidden, and so hard to browse to.
            if (mods := mods_folder()) and mods.is_dir():
                self.directory = f"{mods}{os.sep}"
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        try:
            names = importable_names(path_of(self.directory), lookup_for(self.game), Findings())
        except FAILURES as error:
            return report_failure(self, error)
        for name in names:
            self.choices.add().name = name
        self.properties.name = ""
        if len(names) == 1:
            self.properties.name = names[0]
        title = f"{path_of(self.directory).name}: {plural(len(names), 'model')}"
        return context.window_manager.invoke_props_dialog(
            self, width=420, title=title, confirm_text="Import"
        )

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if self.choices:
            layout.prop_search(self.properties, "name", self.properties, "choices", icon="VIEWZOOM")
            layout.prop(self, "origin")
        else:
            layout.label(text="Open a mod's folder.")
            layout.label(text="Its nodes are listed next.")
            layout.prop(self, "game")

    def execute(self, context: Context) -> set[Any]:
        name = self.properties.name
        if not name and self.options.is_invoke and not bpy.app.background:
            operators: Any = bpy.ops.import_scene
            operators.luanti_node("INVOKE_DEFAULT", directory=self.directory, game=self.game)
            return {"CANCELLED"}
        try:
            if not (name and self.directory):
                raise OptionError("Choose a mod's folder, and the name of a node or an entity")
            options = ImportOptions(space=options_from(Space, self))
            with progress_indicator(context) as progress:
                folder = path_of(self.directory)
                imported = prepare_node(folder, name, options, lookup_for(self.game), progress)
                findings = add_to_scene(context, [imported], self.game, progress)
        except FAILURES as error:
            return report_failure(self, error)
        report_success(self, context, f"Imported {imported.definition.name}", findings)
        return {"FINISHED"}
