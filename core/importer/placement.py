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
_FACINGS = {"facedir": 32, "4dir": 4}
"""The part of `param2` below these numbers is a turn, and the rest is a colour."""
_BOX_FIELDS = ("node_box", "collision_box", "selection_box")
_BOX_KEYS = {CEILING: "wall_top", FLOOR: "wall_bottom", WALL_AT_BACK: "wall_side"}
_PLACES = {"wall_top": "on a ceiling", "wall_bottom": "on the floor", "wall_side": "on a wall"}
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


def _is_wallmounted(definition: Definition) -> bool:
    return definition.fields.get("paramtype2") in _WALLMOUNTED


def stated_mounting(definition: Definition) -> int | None:
    """Return the `wallmounted` direction that a node's `place_param2` asks for, if any."""
    param2 = place_param2(definition)
    if param2 is None or not _is_wallmounted(definition):
        return None
    # With a palette, mods use it to choose a colour, and leave the direction at 0 to set it later.
    if definition.palette and param2 % _DIRECTIONS == CEILING:
        return None
    return param2 % _DIRECTIONS


def mounting_of(definition: Definition, points: Floats) -> int:
    """Return the `wallmounted` direction in which to show a model, whose points are in nodes.

    The game leaves a model unturned on the floor. But furniture is `wallmounted` only to leave
    more of `param2` for colours, and its mod always gives it a wall's direction. So a wall is
    taken, unless the definition or the shape speaks for another place.
    """
    if not _is_wallmounted(definition):
        return FLOOR
    if (stated := stated_mounting(definition)) is not None:
        return stated
    if definition.drawtype not in ("mesh", "nodebox"):
        return FLOOR
    tables = filter(None, (_mounted_box(definition, field) for field in _BOX_FIELDS))
    keys = {key for table in tables for key in table.fields}
    given = [direction for direction, key in _BOX_KEYS.items() if key in keys]
    if len(given) == 1:  # a box for only one place says where the node is used
        return given[0]
    if definition.drawtype == "nodebox" and _mounted_box(definition, "node_box"):
        return FLOOR
    if _is_a_post(points):
        return FLOOR
    return WALL_AT_BACK


def mounted(definition: Definition, direction: int, findings: Findings) -> Definition:
    """Return the definition of a node that is placed in a direction.

    Its boxes stay in the model's own space, and so turn with the model.
    """
    if not _is_wallmounted(definition):
        _report_facing(definition, findings)
        return definition
    param2 = (place_param2(definition) or 0) // _DIRECTIONS * _DIRECTIONS + direction
    definition = replace(definition, fields={**definition.fields, "place_param2": float(param2)})
    if direction == FLOOR:
        return definition
    place = _PLACES[_MOUNTED_BOXES[direction][0]]
    message = f"{definition.label} is wallmounted, and is turned as the game turns it {place}."
    findings.add(Code.AS_PLACED, message, topic="turn")
    if boxes := _mounted_box(definition, "node_box"):
        own = _box_for(boxes, direction)
        if definition.collision_boxes == (definition.drawn_boxes or ()):
            definition = replace(definition, collision_boxes=own)
        definition = replace(definition, drawn_boxes=own)
    if boxes := _mounted_box(definition, "selection_box"):
        definition = replace(definition, selection_boxes=_box_for(boxes, direction))
    return definition


def _report_facing(definition: Definition, findings: Findings) -> None:
    """Note a node that is shown unturned, though it is always placed with a `facedir`."""
    kind = str(definition.fields.get("paramtype2")).removeprefix("color")
    if (place_param2(definition) or 0) % _FACINGS.get(kind, 1):
        message = f"{definition.label} is shown unturned, though its place_param2 turns it."
        findings.add(Code.AS_PLACED, message, topic="turn")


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
