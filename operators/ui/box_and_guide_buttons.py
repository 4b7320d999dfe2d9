"""The buttons that make objects which are not part of the mesh: a guide, and boxes."""

from itertools import combinations, product
from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty
from bpy.types import Collection, Context

from ...core.geometry.box_fitting import fit_boxes
from ...core.geometry.coordinate_spaces import file_to_game, inverse, to_game, transform
from ...core.geometry.vectors import apply
from ...core.options import OptionError, Target
from ..export.pipeline import CHECK, run_one
from ..export.request import request_for
from ..importer.box_objects import add_box
from ..scene.export_scope import read_tree
from ..settings.blend_data import ROLES, is_editable, settings
from .sidebar_base import ModelAction, require_editable

# In the game's space: a node's corners, and an arrow on its floor that points along +Z.
_CORNERS = list(product((-0.5, 0.5), repeat=3))
_ARROW = [(0, -0.5, 0), (0, -0.5, 0.9), (-0.15, -0.5, 0.7), (0.15, -0.5, 0.7)]
_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]
_EDGES += [(8, 9), (9, 10), (9, 11)]


class LUANTI_OBJ_OT_add_guide(ModelAction):
    """Add the outline of one node, with an arrow to the front: the side that faces the player \
who places a node, or the way an entity heads. It is never exported"""

    bl_idname = "luanti_obj.add_guide"
    bl_label = "Add Node Guide"
    bl_options = {"UNDO"}

    def act(self, context: Context, model: Collection) -> None:
        request = request_for(read_tree(context), model)
        space = request.options.space
        points = np.array(_CORNERS + _ARROW)
        if space.target is not Target.ENTITY:
            points[:, 2] *= -1
        mesh = bpy.data.meshes.new("Node Guide")
        mesh.from_pydata(apply(inverse(to_game(space))[:3], points).tolist(), _EDGES, [])
        guide = bpy.data.objects.new(mesh.name, mesh)
        settings(guide).role = "GUIDE"
        guide.hide_render = guide.show_in_front = True
        guide.location = request.scope.origin
        (model if is_editable(model) else context.scene.collection).objects.link(guide)


class LUANTI_OBJ_OT_make_boxes(ModelAction):
    """Fit boxes to the model and add them as objects, which you can move, scale and delete. \
Players collide with them and point at them"""

    bl_idname = "luanti_obj.make_boxes"
    bl_label = "Make Fitted Boxes"
    bl_options = {"UNDO"}

    def act(self, context: Context, model: Collection) -> None:
        require_editable(model)
        request = request_for(read_tree(context), model)
        if request.scope.boxes:
            raise OptionError("The model has boxes already; delete them to fit new ones")
        space = request.options.space
        _, plan = run_one(context, request, CHECK).planned()
        fitted = fit_boxes(transform(plan.model, file_to_game(space)), request.options.max_boxes)
        corners = apply(inverse(to_game(space))[:3], fitted.reshape(-1, 3))
        boxes = (corners + np.array(request.scope.origin)).reshape(-1, 2, 3)
        for corners in boxes:
            add_box(model, corners, "BOX")
        self.report({"INFO"}, f"Boxes added: {len(boxes)}")


class LUANTI_OBJ_OT_set_role(bpy.types.Operator):
    """Choose whether the game draws the selected objects, or uses them as boxes"""

    bl_idname = "luanti_obj.set_role"
    bl_label = "Role"
    bl_options = {"UNDO"}

    role: EnumProperty(name="Role", items=ROLES)

    def execute(self, context: Context) -> set[Any]:
        for member in filter(None, {*context.selected_objects, context.active_object}):
            if is_editable(member):
                settings(member).role = self.role
                # What the game will not draw should not look solid in Blender either.
                member.display_type = "WIRE"
                if self.role == "MESH":
                    member.display_type = "TEXTURED"
        return {"FINISHED"}


CLASSES = (LUANTI_OBJ_OT_set_role, LUANTI_OBJ_OT_add_guide, LUANTI_OBJ_OT_make_boxes)
