"""Lua for a planned export, to paste into a mod."""

from dataclasses import replace

from .. import mod_folders
from ..files import is_file
from ..finding_codes import Code
from ..findings import Findings
from ..geometry.coordinate_spaces import file_to_game, stretched, transform
from ..lua.serializer import Literal, to_lua
from ..mod_writer.definition_fields import registration
from ..mod_writer.hitboxes import plan_boxes
from ..mod_writer.index_lua import CALL, loading
from ..mod_writer.open_mod import ModelInMod, OpenMods, root_of
from ..options import Boxes, Target
from ..text import listed
from .mod_contents import Version
from .plan import Plan, Snapshot, planner_for


def node_box_of(snapshot: Snapshot, plan: Plan, findings: Findings) -> str:
    """The two fields that draw the model's boxes with no mesh: its marked ones, or fitted ones."""
    space = plan.options.space
    in_game = transform(stretched(plan.model, space.stretch), file_to_game(space))
    fitting = replace(
        plan.options,
        boxes=Boxes.FIT,
        space=replace(space, target=Target.BOTH if space.target is Target.ENTITY else space.target),
    )
    boxes, _ = plan_boxes(in_game, snapshot.boxes, fitting, findings)
    node_box: Literal = {"type": "fixed", "fixed": boxes.tolist()}
    return f'drawtype = "nodebox",\nnode_box = {to_lua(node_box)},\n'


def registration_of(snapshot: Snapshot, plan: Plan, findings: Findings) -> str:
    """The line that loads the index, or else the model's generated file; or else all its fields."""
    target, mods = plan.options.space.target, OpenMods()
    if model := plan.in_mod:
        is_indexed = plan.mod_files.registrations and not model.mod.author.mentions(model.lua)
        if is_indexed or target is Target.STRUCTURE:
            return f"{CALL}\n"
        return registration(model.mod.name, model.item, target, loading(model.lua))
    path = mod_folders.absolute(plan.path)
    model = ModelInMod(mods.get(root_of(path) or path.parent), path)
    planner = planner_for(snapshot, [Version("", plan.model)], plan.options, model, mods, findings)
    definition_fields = planner.definition_fields(plan.model, path.name)
    if absent := [path.name for path in planner.texture_files.files if not is_file(path)]:
        message = f"The Lua names {listed(absent)}, which the mod does not have yet."
        findings.add(Code.MISSING_IMAGE, message, remedy="Export with Write Mod on.")
    return registration(model.mod.name, model.item, target, to_lua(definition_fields.fields()))
