"""The buttons that check, export and order a model."""

from collections import Counter
from dataclasses import replace

from bpy.props import BoolProperty, IntProperty
from bpy.types import Collection, Context, Material

from ...core.export.lua_snippets import node_box_of, registration_of
from ...core.finding_codes import Code, Severity
from ...core.findings import Findings, faces_at_fault
from ...core.options import OptionError
from ...core.text import plural
from ..export.model_contents import choose_contents
from ..export.pipeline import CHECK, run_one
from ..export.request import request_for
from ..export.scene_evaluation import Evaluation
from ..export.slot_order import expected_order, order_materials, with_replacements
from ..scene.export_scope import read_tree
from ..settings.blend_data import settings
from ..settings.import_records import has_no_mesh_file
from ..settings.pinned_order import order_holder, pin
from .check_results import analyse, last_analysis
from .reports import report_success
from .select_faulty_faces import select_culprits
from .sidebar_base import ModelAction, require_editable


class LUANTI_OBJ_OT_check(ModelAction):
    """List the tiles that the game will ask for, and all that it would refuse or show wrongly"""

    bl_idname = "luanti_obj.check"
    bl_label = "Check"

    def act(self, context: Context, model: Collection) -> None:
        counts = Counter(finding.severity for finding in analyse(context, model).findings)
        self.report({"INFO"}, ", ".join(plural(counts[kind], kind) for kind in Severity))


class LUANTI_OBJ_OT_copy_lua(ModelAction):
    """Copy Lua that registers the model in the game, with its tiles and boxes"""

    bl_idname = "luanti_obj.copy_lua"
    bl_label = "Copy Lua"

    node_box: BoolProperty(
        name="As a Node Box",
        description="Copy only its boxes, as the node_box of a node that needs no mesh",
        options={"SKIP_SAVE"},
    )

    def act(self, context: Context, model: Collection) -> None:
        findings = Findings()
        context.window_manager.clipboard = lua_for(context, model, findings, node_box=self.node_box)
        report_success(self, context, "Copied the model's Lua", list(findings))


class LUANTI_OBJ_OT_pin_order(ModelAction):
    """Keep this order of tiles in the game, whatever is renamed or added later"""

    bl_idname = "luanti_obj.pin_order"
    bl_label = "Pin Order"
    bl_options = {"UNDO"}

    pinned: BoolProperty(name="Pinned", default=True, options={"SKIP_SAVE"})

    def act(self, context: Context, model: Collection) -> None:
        require_editable(order_holder(model))
        pin(model, _orders(context, model)[1] if self.pinned else [])
        analyse(context, model)


class LUANTI_OBJ_OT_move_slot(ModelAction):
    """Swap this slot's tile number with its neighbour's, and pin the order"""

    bl_idname = "luanti_obj.move_slot"
    bl_label = "Move Slot"
    bl_options = {"UNDO"}

    index: IntProperty(name="Slot", description="Counted from 0", min=0)
    step: IntProperty(name="Step", description="-1 is up, and 1 is down", min=-1, max=1)

    def act(self, context: Context, model: Collection) -> None:
        require_editable(order_holder(model))
        written, order = _orders(context, model)
        if self.index >= len(written) or not 0 <= self.index + self.step < len(written):
            raise OptionError("The slot cannot move that way")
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
        scope = request_for(read_tree(context), model).scope
        culprits = {m: faces.get(m.name) for m in scope.objects if m.name in faces or not faces}
        select_culprits(context, culprits)


def lua_for(
    context: Context, model: Collection, findings: Findings, *, node_box: bool = False
) -> str:
    """Return the Lua that Copy Lua copies. Raises `ObjError`."""
    request = replace(request_for(read_tree(context), model), reads_images=True)
    if node_box and has_no_mesh_file(model):  # its definition's boxes do not follow an edit
        marked = [box for box in request.scope.boxes if not settings(box).is_from_definition]
        request = replace(request, scope=replace(request.scope, boxes=marked))
    job = run_one(context, request, CHECK, overwrite=True)
    findings.extend(job.findings)
    snippet = registration_of
    if node_box:
        snippet = node_box_of
    lua = snippet(*job.planned(), findings)
    findings.stop_on_error()
    if node_box:  # it has no tiles, and registers nothing
        findings.withdraw(Code.ADD_TO_INIT)
        findings.withdraw(Code.SLOT_OVERFLOW)
    remedy = "Paste the copied Lua into init.lua, in place of any lines that it has for this model."
    findings.reword(Code.ADD_TO_INIT, remedy)
    remedy = "Nothing needs doing; the copied Lua gives it those tiles."
    findings.reword(Code.SLOT_OVERFLOW, remedy, Severity.NOTE)
    return lua


def _orders(
    context: Context, model: Collection
) -> tuple[list[Material | None], list[Material | None]]:
    """Return the material that leads each slot, and all materials including its variants'."""
    request = request_for(read_tree(context), model)
    instances = Evaluation(context, [request]).instances_of(request)
    shared = order_materials(with_replacements(expected_order(request.scope), instances), [])
    written = list(choose_contents(request, instances, Findings()).materials)
    # An export may move translucent slots to the end, and merge others.
    materials = {material.session_uid: material for material in filter(None, written)}
    rows = [materials.get(row.material) for row in analyse(context, model).slots]
    shown = list(dict.fromkeys(rows)) or written
    if len(shown) == len(written):
        written = shown
    return shown, list(dict.fromkeys([*shared, *written]))


CLASSES = (
    LUANTI_OBJ_OT_check,
    LUANTI_OBJ_OT_copy_lua,
    LUANTI_OBJ_OT_pin_order,
    LUANTI_OBJ_OT_move_slot,
    LUANTI_OBJ_OT_select_finding,
)
