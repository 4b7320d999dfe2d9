"""The buttons that check, export and order a model."""

from collections import Counter
from contextlib import suppress

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import Collection, Context, Material

from ...core.codes import Code, Severity
from ...core.findings import Finding, Findings, ObjError, faces_at_fault
from ...core.options import OptionError
from ...core.text import plural, printable
from ..exporting.memory import exported_requests, remember, request_for
from ..exporting.order import expected_order, pin
from ..exporting.request import prepare, run
from ..exporting.scope import scope_of
from ..models import all_collections, remembered_path
from ..reporting import progress_indicator, report_success
from .analysis import analyse, last_analysis
from .base import ModelAction
from .selection import select_culprits


class LUANTI_OBJ_OT_check(ModelAction):
    """List the tiles that the game will ask for, and all that it would refuse or show wrongly"""

    bl_idname = "luanti_obj.check"
    bl_label = "Check"

    def act(self, context: Context, model: Collection) -> None:
        counts = Counter(finding.severity for finding in analyse(context, model).findings)
        self.report({"INFO"}, ", ".join(plural(counts[kind], kind) for kind in Severity))


class LUANTI_OBJ_OT_export_again(ModelAction):
    """Write the model to the same place, with the same options, as last time"""

    bl_idname = "luanti_obj.export_again"
    bl_label = "Export Again"

    all_models: BoolProperty(
        name="All Models", description="Write every model of the scene", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, _context: Context, properties: bpy.types.OperatorProperties) -> str:
        every = "Write every model of the scene that has been exported before"
        return every if properties.all_models else ""

    def act(self, context: Context, model: Collection) -> None:
        models = all_collections(context) if self.all_models else [model]
        requests = [request for own in models for request in exported_requests(context, own)]
        # A file that was only imported may be someone else's, and is written only when singled out.
        if not requests and not self.all_models and remembered_path(model):
            requests = [request_for(context, model)]
        if not requests:
            raise OptionError("Export the model once first, to choose its file")
        summaries: list[str] = []
        found: list[Finding] = []
        with progress_indicator(context) as progress:
            for request in requests:
                findings = Findings(request.path.name)
                # One model's error does not keep the others from being written.
                with suppress(ObjError):
                    if not request.path.parent.is_dir():
                        message = f"The folder {request.path.parent} has been moved or deleted."
                        findings.refuse(Code.CANNOT_WRITE, message)
                    summaries.append(run(context, request, findings, progress))
                    remember(context, request)
                found += findings
        if last_analysis(model):
            analyse(context, model)
        if len(summaries) < len(requests):
            for summary in summaries:
                self.report({"INFO"}, printable(summary))
            raise ObjError(found)
        report_success(self, context, "; ".join(summaries), found)


class LUANTI_OBJ_OT_copy_lua(ModelAction):
    """Copy Lua that registers the model in the game, with its tiles and boxes"""

    bl_idname = "luanti_obj.copy_lua"
    bl_label = "Copy Lua"

    def act(self, context: Context, model: Collection) -> None:
        findings = Findings()
        export, _ = prepare(context, request_for(context, model), findings)
        lua = export.lua()
        findings.stop_on_error()
        context.window_manager.clipboard = lua
        report_success(self, context, "Copied the model's Lua", list(findings))


class LUANTI_OBJ_OT_pin_order(ModelAction):
    """Keep this order of tiles in the game, whatever is renamed or added later"""

    bl_idname = "luanti_obj.pin_order"
    bl_label = "Pin Order"
    bl_options = {"UNDO"}

    pinned: BoolProperty(name="Pinned", default=True, options={"SKIP_SAVE"})

    def act(self, context: Context, model: Collection) -> None:
        pin(model, _with_variants(context, model, _written(context, model)) if self.pinned else [])
        analyse(context, model)


class LUANTI_OBJ_OT_move_slot(ModelAction):
    """Swap this slot's tile number with its neighbour's, and pin the order"""

    bl_idname = "luanti_obj.move_slot"
    bl_label = "Move Slot"
    bl_options = {"UNDO"}

    index: IntProperty(name="Slot", description="Counted from 0", min=0)
    step: IntProperty(name="Step", description="-1 is up, and 1 is down", min=-1, max=1)

    def act(self, context: Context, model: Collection) -> None:
        written = _written(context, model)
        if self.index >= len(written) or not 0 <= self.index + self.step < len(written):
            raise OptionError("The slot cannot move that way")
        order = _with_variants(context, model, written)
        first, second = (order.index(written[self.index + step]) for step in (0, self.step))
        order[first], order[second] = order[second], order[first]
        pin(model, order)
        analyse(context, model)


class LUANTI_OBJ_OT_select_finding(ModelAction):
    """Select the objects at fault, and their faces where modifiers do not make them"""

    bl_idname = "luanti_obj.select_finding"
    bl_label = "Select"
    bl_options = {"UNDO"}

    index: IntProperty(name="Finding", description="Counted from 0", min=0)

    def act(self, context: Context, model: Collection) -> None:
        shown = last_analysis(model)
        if not shown or self.index >= len(shown.findings):
            raise OptionError("Check the model first")
        wanted = shown.findings[self.index]
        # Edits may have renumbered the faces since the check.
        current = [found for found in analyse(context, model).findings if found.code == wanted.code]
        if not current:
            self.report({"INFO"}, "That has been mended")
            return
        faces = faces_at_fault(min(current, key=lambda found: found.message != wanted.message))
        scope = scope_of(context, model)
        select_culprits(
            context, {m: faces.get(m.name) for m in scope.objects if m.name in faces or not faces}
        )


def _written(context: Context, model: Collection) -> list[Material | None]:
    _, surfaces = prepare(context, request_for(context, model), Findings())
    return list(dict.fromkeys(surface.material for surface in surfaces))


def _with_variants(
    context: Context, model: Collection, written: list[Material | None]
) -> list[Material | None]:
    """A shared order also has the materials that only the other variants use."""
    expected = expected_order(scope_of(context, model))
    return list(dict.fromkeys([*(m for m in expected if not isinstance(m, str)), *written]))


CLASSES = (
    LUANTI_OBJ_OT_check,
    LUANTI_OBJ_OT_export_again,
    LUANTI_OBJ_OT_copy_lua,
    LUANTI_OBJ_OT_pin_order,
    LUANTI_OBJ_OT_move_slot,
    LUANTI_OBJ_OT_select_finding,
)
