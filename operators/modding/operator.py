"""File > Export > Luanti Mod."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event
from mathutils import Vector

from ...core.codes import Code
from ...core.findings import Finding, Findings
from ...core.mod_writer.mod import ModFolder, Mods
from ...core.mods import layout
from ...core.options import OptionError, Origin
from ...core.text import identifier, plural
from ..exporters import exporter_at, remove_exporter
from ..exporting.request import Request
from ..exporting.scope import survey
from ..exporting.stages import Outcome, export
from ..identity.history import protect_from_undo
from ..paths import as_stored, path_of
from ..preferences import mods_folder
from ..properties import RELATIVE_PATHS, enum_items
from ..reporting import FAILURES, draw_wrapped, progress_indicator, report_failure, report_success
from ..sidebar.again import questions_in
from ..stored import AUTO, is_editable, settings
from .roster import Member, is_in_the_way, item_of, members_of, roll_of, store_roll

_DIALOG_PIXELS, _DIALOG_LETTERS = 380, 56


class LUANTI_OBJ_OT_export_mod(bpy.types.Operator):
    """Write every collection as a model of one mod, ready to be played"""

    bl_idname = "luanti_obj.export_mod"
    bl_label = "Export Mod"
    bl_property = "mod_name"

    directory: StringProperty(
        name="Folder",
        description="The mod's own folder; or, with a name, the folder that it goes into",
        options={"SKIP_SAVE", *RELATIVE_PATHS},
    )
    mod_name: StringProperty(
        name="Name",
        description="What the game calls your mod",
        options={"SKIP_SAVE", "TEXTEDIT_UPDATE"},
    )
    origin: EnumProperty(
        name="Origin",
        description="For models that have not been exported yet",
        items=[AUTO, *enum_items(Origin)],
        default="AUTO",
    )
    overwrite: BoolProperty(
        name="Overwrite",
        description="Write even over files that are not as these models left them",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> set[Any]:
        last = settings(context.scene.collection).mod
        if last and not self.directory:
            self.directory, self.mod_name = str(path_of(last).parent), path_of(last).name
        self.directory = self.directory or str(mods_folder() or "")
        return context.window_manager.invoke_props_dialog(
            self, width=_DIALOG_PIXELS, confirm_text="Export"
        )

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        row = layout.row()
        row.activate_init = not self.mod_name
        row.prop(self, "mod_name")
        header, body = layout.panel("luanti_obj_place", default_closed=bool(self.directory))
        header.label(text="Place")
        if body:
            body.prop(self, "directory")
            body.prop(self, "origin")
        if self.overwrite:
            draw_wrapped(
                layout,
                "Files that were changed elsewhere will be overwritten.",
                _DIALOG_LETTERS,
                "ERROR",
            )
        if self.mod_name or not self.directory:
            if problem := _problem(self.directory, self.mod_name):
                draw_wrapped(layout, f"{problem}.", _DIALOG_LETTERS, "ERROR")
            elif _is_out_of_sight(self._root()):
                draw_wrapped(
                    layout,
                    "Luanti will not find it there: that is no mods folder.",
                    _DIALOG_LETTERS,
                    "INFO",
                )

    def execute(self, context: Context) -> set[Any]:
        try:
            if problem := _problem(self.directory, self.mod_name):
                raise OptionError(problem)
            origin = None if self.origin == "AUTO" else Origin(self.origin)
            summary, found = _export_mod(context, self._root(), origin, self.overwrite)
        except FAILURES as error:
            if questions_in(error) and self.options.is_invoke and not bpy.app.background:
                operators: Any = bpy.ops
                given = {name: getattr(self, name) for name in ("directory", "mod_name", "origin")}
                operators.luanti_obj.export_mod("INVOKE_DEFAULT", overwrite=True, **given)
            return report_failure(self, error)
        report_success(self, context, summary, found)
        return {"FINISHED"}

    def _root(self) -> Path:
        return _root_of(self.directory, self.mod_name)


def _is_out_of_sight(root: Path) -> bool:
    return layout.top_of(root) == root


def _root_of(directory: str, name: str) -> Path:
    folder = path_of(directory)
    return folder / (name if layout.is_mod(folder / name) else identifier(name)) if name else folder


def _problem(directory: str, name: str) -> str:
    if not directory:
        return "Luanti is not found. Type its mods folder here, or in the add-on's preferences"
    if name and not identifier(name):
        return "The name needs a letter or a digit"
    root = _root_of(directory, name)
    if root.name in ("mods", "worldmods") or layout.is_pack(root) or layout.is_game(root):
        return f"{root.name} is a folder of mods; give your mod a name of its own"
    if name and layout.is_mod(root.parent):
        return f"{root.parent.name} is a mod itself; choose the folder around it"
    if name and not root.parent.is_dir() and root.parent != mods_folder():
        return "That folder does not exist"
    return ""


def _export_mod(
    context: Context, root: Path, origin: Origin | None, overwrite: bool
) -> tuple[str, list[Finding]]:
    outline, general = survey(context), Findings()
    members = members_of(context, outline, root, origin, general)
    names = [member.request.path.name for member in members]
    renamed = {each.former.name: each.request.path.name for each in members if each.former}
    gone = {
        name: renamed.get(name) for name in (*roll_of(context, root), *renamed) if name not in names
    }
    mods = Mods(names, gone)
    outcomes = [Outcome(_placed(member), Findings(member.request.path.name)) for member in members]
    for outcome in outcomes:
        if not overwrite and is_in_the_way(outcome.request, mods):
            outcome.findings.add(Code.NOT_ITS_FILE, f"{outcome.request.path} is there already.")
    retired = [
        (ModFolder(root / "models" / Path(old).name, mods), new) for old, new in gone.items()
    ]
    with progress_indicator(context) as progress:
        export(context, outline, outcomes, progress, overwrite=overwrite, whole=(mods, retired))
    found = [*general, *(finding for each in outcomes for finding in each.findings)]
    _remember(context, root, members)
    mod = ModFolder(members[0].request.path, mods).name
    distinct = list({(each.code, each.message): each for each in found}.values())
    return f"Exported {plural(len(members), 'model')} as the mod {mod}", distinct


def _placed(member: Member) -> Request:
    request = member.request
    if member.offset is None:
        return request
    return replace(request, scope=replace(request.scope, offset=Vector(member.offset)))


def _remember(context: Context, root: Path, members: Sequence[Member]) -> None:
    store_roll(context, root, [member.request.path.name for member in members])
    settings(context.scene.collection).mod = as_stored(root)
    mod = ModFolder(members[0].request.path, Mods()).name
    for member in (each for each in members if is_editable(each.request.scope.model)):
        model = member.request.scope.model
        settings(model).named_as = item_of(model, mod)
        if member.offset is not None:
            model.instance_offset = member.offset
        if member.former and (held := exporter_at(model, member.former)):
            remove_exporter(model, held)
            protect_from_undo(model)
