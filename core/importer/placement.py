"""How a node stands once it is placed: its `param2`, and the turn and boxes that go with that."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..finding_codes import Code
from ..findings import Findings
from ..geometry.node_turns import CEILING, FLOOR, WALL_AT_BACK, X, Z, mounted_turn, turn
from ..geometry.vectors import apply, bounds
from ..lua.table_parser import Table
from ..mod_reader.definitions import Box, Definition

_WALLMOUNTED = ("wallmounted", "colorwallmounted")
_DIRECTIONS = 8
_BOX_KEYS = {CEILING: "wall_top", FLOOR: "wall_bottom", WALL_AT_BACK: "wall_side"}
_USUAL_BOXES = {
    "wall_top": (-0.5, 0.4375, -0.5, 0.5, 0.5, 0.5),
    "wall_bottom": (-0.5, -0.5, -0.5, 0.5, -0.4375, 0.5),
    "wall_side": (-0.5, -0.5, -0.5, -0.4375, 0.5, 0.5),
}
# For each direction: which of those boxes the game takes, and by how many degrees it swivels it.
_MOUNTED_BOXES = (
    *(("wall_top", 0), ("wall_bottom", 0)),
    *(("wall_side", 180), ("wall_side", 0), ("wall_side", -90), ("wall_side", 90)),
    *(("wall_top", 90), ("wall_bottom", -90)),
)
# In nodes: how far from exact a person models.
_SLACK = 0.02


def place_param2(definition: Definition) -> int | None:
    """Return the `param2` that a node is always placed with, if it has one."""
    value = definition.fields.get("place_param2")
    if isinstance(value, float) and 0 <= value < 256:
        return int(value)
    return None


def is_wallmounted(definition: Definition) -> bool:
    return definition.fields.get("paramtype2") in _WALLMOUNTED


def mounting_of(definition: Definition, points: Floats) -> int:
    """Return the `wallmounted` direction in which to show a model, whose points are in nodes.

    The game leaves a model unturned on the floor. But furniture is `wallmounted` only to leave
    more of `param2` for colours, and its mod always gives it a wall's direction. So a wall is
    taken, unless the definition or the shape speaks for another place.
    """
    if not is_wallmounted(definition):
        return FLOOR
    if (param2 := place_param2(definition)) is not None:
        return param2 % _DIRECTIONS
    if definition.drawtype not in ("mesh", "nodebox") or _mounted_box(definition, "node_box"):
        return FLOOR
    if boxes := _mounted_box(definition, "selection_box"):
        given = [direction for direction, key in _BOX_KEYS.items() if key in boxes.fields]
        if len(given) == 1:  # a torch has a node of its own for each place
            return given[0]
    if _is_a_post(points):
        return FLOOR
    return WALL_AT_BACK


def mounted(definition: Definition, direction: int, findings: Findings) -> Definition:
    """Return the definition of a node that is placed in a direction.

    Its boxes stay in the model's own space, and so turn with the model.
    """
    if not is_wallmounted(definition):
        return definition
    if place_param2(definition) is None:
        fields = {**definition.fields, "place_param2": float(direction)}
        definition = replace(definition, fields=fields)
    if direction == FLOOR:
        return definition
    place = "on a wall"
    if _MOUNTED_BOXES[direction][0] != "wall_side":
        place = "on the ceiling or the floor"
    message = f"{definition.label} is wallmounted, and is turned as the game turns it {place}."
    findings.add(Code.AS_PLACED, message, topic="turn")
    if boxes := _mounted_box(definition, "node_box"):
        own = _box_for(boxes, direction)
        if definition.collision_boxes == definition.drawn_boxes:
            definition = replace(definition, collision_boxes=own)
        definition = replace(definition, drawn_boxes=own)
    if boxes := _mounted_box(definition, "selection_box"):
        definition = replace(definition, selection_boxes=_box_for(boxes, direction))
    return definition


def _mounted_box(definition: Definition, key: str) -> Table | None:
    """Return a box's table, if it is of the type that has a box for each place."""
    table = definition.fields.get(key)
    if isinstance(table, Table) and table.fields.get("type") == "wallmounted":
        return table
    return None


def _box_for(boxes: Table, direction: int) -> tuple[Box, ...]:
    """Return the box that the game takes for a direction, in the model's own space."""
    key, degrees = _MOUNTED_BOXES[direction]
    box: Box = _USUAL_BOXES[key]
    if isinstance(given := boxes.fields.get(key), Table):
        box = tuple(each for each in given.items() if isinstance(each, float) and abs(each) < 1e6)
    if len(box) < 6:
        return ()
    placed = apply(turn(X, Z, degrees).round(), np.reshape(box[:6], (2, 3)))
    return (tuple(bounds(apply(mounted_turn(direction).T, placed)).ravel().tolist()),)


def _is_a_post(points: Floats) -> bool:
    """Return whether a shape rises from the middle of the floor, as a candle does."""
    if not len(points):
        return False
    low, high = bounds(points)
    reaches = np.array([-low[0], high[0], -low[2], high[2]])
    is_centred = np.ptp(reaches) < _SLACK and reaches.max() < 0.5 - _SLACK
    return bool(is_centred and abs(low[1] + 0.5) < _SLACK and high[1] - low[1] > reaches.max())
