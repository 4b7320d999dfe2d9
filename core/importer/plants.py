"""The panels of a plant, as the 5.15 client arranges them by its `param2`."""

import math
from dataclasses import replace

from ..finding_codes import Code
from ..findings import Findings
from ..geometry.panels import Panel
from ..mod_reader.definitions import Definition
from ..slot_appearance import Tile
from .placement import place_param2
from .shape_parts import size_of

# The bits of `meshoptions`.
_STYLE, _SCATTERED, _ENLARGED, _SUNKEN = 7, 8, 16, 32
# For each style: its panels' angles, and how far their tops and their feet are from the middle.
_STYLES = {
    0: ((46, -44), 0, 0),
    1: ((91, 1), 0, 0),
    2: ((121, 241, 1), 0, 0),
    3: ((1, 91, 181, 271), 0.25, 0.25),
    4: ((1, 91, 181, 271), -0.5, 0),
}
_LEVELS_PER_NODE = 16


def plant_panels(definition: Definition, tile: Tile | None, findings: Findings) -> list[Panel]:
    """Return the panels of a plant that stands on the node's floor."""
    kind, param2 = definition.fields.get("paramtype2"), place_param2(definition) or 0
    width, options, repeats, degrees = size_of(definition, findings)[0], 0, 1.0, 0.0
    if kind == "meshoptions":
        options = param2
    elif kind == "leveled":
        repeats = _height(param2, tile, findings)
    elif kind == "degrotate":
        degrees = 1.5 * (param2 % 240)
    elif kind == "colordegrotate":
        degrees = 15 * (param2 % 32 % 24)
    if options & _ENLARGED:
        width *= math.sqrt(2)
    if options & (_SCATTERED | _SUNKEN):
        message = "The game shifts each such plant a little, at random. This one is not shifted."
        findings.add(Code.AS_PLACED, message, topic="shift")
    if options & _STYLE not in _STYLES:
        findings.refuse(Code.NO_GEOMETRY, "The game draws nothing for this plant's place_param2.")
    angles, top, foot = _STYLES[options & _STYLE]
    panel = Panel.standing(width, width * repeats).showing(0, 0, 1, repeats)
    corners = panel.corners.copy()
    corners[:, 2] = foot, foot, top, top
    return [replace(panel, corners=corners).swivelled(angle + degrees) for angle in angles]


def _height(param2: int, tile: Tile | None, findings: Findings) -> float:
    """Return the height of a `leveled` plant, in lengths of its texture."""
    if not param2:
        message = "The mod sets this plant's height as it grows. It is shown one node tall."
        findings.add(Code.AS_PLACED, message, topic="height")
        return 1
    if param2 > _LEVELS_PER_NODE and tile and not tile.extras.get("tileable_vertical"):
        message = "The texture repeats here. Without tileable_vertical, the game may not repeat it."
        findings.add(Code.AS_PLACED, message, topic="height")
    return param2 / _LEVELS_PER_NODE
