"""Boxes as objects, which the user can move, scale and delete."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.arrays import Floats
from ...core.mod_writer.hitboxes import MarkedBoxes
from ..settings.blend_data import settings

_NAMES = {"BOX": "Box", "COLLISION": "Collision Box", "SELECTION": "Selection Box"}


def add_box(model: Collection, corners: Floats, role: str) -> Object:
    first, second = corners
    box = bpy.data.objects.new(_NAMES[role], None)
    box.empty_display_type = "CUBE"
    box.location, box.scale = (first + second) / 2, np.abs(second - first) / 2
    settings(box).role = role
    model.objects.link(box)
    return box


def add_boxes(model: Collection, boxes: MarkedBoxes, parent: Object, made: list[Any]) -> None:
    """Add the boxes as children of `parent`, so that they go wherever it is moved."""
    roles = {"COLLISION": boxes.collision, "SELECTION": boxes.selection}
    if np.array_equal(boxes.collision, boxes.selection):
        roles = {"BOX": boxes.collision}
    for role, each_kind in roles.items():
        for corners in each_kind:
            box = add_box(model, corners, role)
            made.append(box)
            box.parent = parent
            settings(box).is_from_definition = True
