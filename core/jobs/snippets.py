"""Lua for a planned export, to paste into a mod."""

from ..codes import Code
from ..files import is_file
from ..findings import Findings
from ..lua.writer import to_lua
from ..mods.folder import ModFolder, Mods
from ..mods.visuals import loading, registration
from ..text import listed
from .exporting import Plan, Snapshot, visuals_of


def registration_of(snapshot: Snapshot, plan: Plan, findings: Findings) -> str:
    """Statements that load the generated file if the plan has one, and else hold all the fields."""
    mod, target = plan.mod or ModFolder(plan.path, Mods()), plan.options.space.target
    if plan.mod:
        return registration(mod.name, mod.item, target, loading(mod.lua))
    visuals = visuals_of(snapshot, plan.model, plan.options, mod, findings)
    if absent := [path.name for path in visuals.textures.files if not is_file(path)]:
        message = f"The Lua names {listed(absent)}, which the mod does not have yet."
        findings.add(Code.MISSING_IMAGE, message, remedy="Export with Write Mod on.")
    return registration(mod.name, mod.item, target, to_lua(visuals.fields()))
