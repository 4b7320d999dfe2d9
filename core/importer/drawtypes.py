"""The shape of each drawtype, as the 5.15 client draws a node that stands alone on the ground."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ..finding_codes import Code
from ..findings import Findings
from ..geometry.join_and_split import welded
from ..geometry.node_box_mesh import SIDES, cuboids
from ..geometry.node_turns import FLOOR, Y, Z, turn
from ..geometry.panels import Panel, box_sides, model_of_panels
from ..lua.table_parser import Table
from ..mod_reader.definitions import WHOLE_NODE, Box, Definition
from ..mod_reader.tile_definitions import repeated, tile_of
from ..model import Model
from ..slot_appearance import Tile
from .placement import place_param2, stated_mounting
from .plants import plant_panels
from .shape_parts import Part, size_of, with_culling
from .tile_images import tiles_for

# These are distances from the node's middle.
_SIGN, _RAIL, _FLAME = 7 / 16, 31 / 64, 0.4
_FRAME, _PANE = 0.438, 0.497
_FILM_DEPTH = 0.02
_FULL_TANK = 63


def node_parts(definition: Definition, findings: Findings) -> list[Part]:
    """Return a node's parts. As in the game, a drawtype that does not exist is a cube."""
    draw = _TURNING.get(definition.drawtype) or _UPRIGHT.get(definition.drawtype, _cube)
    return draw(definition, findings)


def turns_as_a_whole(definition: Definition) -> bool:
    """Return whether a `wallmounted` node is the same shape on a wall, only turned."""
    return definition.drawtype not in _UPRIGHT


def report_mounting(definition: Definition, findings: Findings) -> None:
    """Note a node that is shown on the ground, though it is never placed there."""
    if stated_mounting(definition) not in (None, FLOOR):
        message = "It is shown on the ground, though its place_param2 mounts it otherwise."
        findings.add(Code.AS_PLACED, message, topic="turn")


def _cube(definition: Definition, findings: Findings) -> list[Part]:
    return [Part(cuboids([WHOLE_NODE]), tiles_for(6, definition, findings))]


def _glass(definition: Definition, findings: Findings) -> list[Part]:
    return [Part(cuboids([WHOLE_NODE]), tiles_for(1, definition, findings) * 6)]


def _leaves(definition: Definition, findings: Findings) -> list[Part]:
    model = _scaled_boxes([WHOLE_NODE], definition, findings)
    return [Part(model, tiles_for(6, definition, findings))]


def _node_box(definition: Definition, findings: Findings) -> list[Part]:
    if not definition.drawn_boxes:
        return []
    model = _scaled_boxes(definition.drawn_boxes, definition, findings)
    return [Part(model, tiles_for(6, definition, findings))]


def _framed_glass(definition: Definition, findings: Findings) -> list[Part]:
    ends = ((-0.5, -_FRAME), (_FRAME, 0.5))
    bars = [
        tuple(np.roll([(-0.5, 0.5), first, second], axis, axis=0).T.ravel())
        for axis, first, second in product(range(3), ends, ends)
    ]
    frame, glass = tiles_for(2, definition, findings)
    panes = model_of_panels([Panel.facing(side, out=_PANE) for side in SIDES])
    parts = [
        Part.of("Frame", _scaled_boxes(bars, definition, findings), frame),
        Part.of("Glass", panes, glass),
    ]
    is_tank = definition.fields.get("paramtype2") == "glasslikeliquidlevel"
    level = (place_param2(definition) or 0) & _FULL_TANK
    if is_tank and level and "special_tiles" in definition.fields:
        top = _FRAME * (2 * level / _FULL_TANK - 1)
        box = (-_FRAME, -_FRAME, -_FRAME, _FRAME, top, _FRAME)
        [liquid] = _special_tiles(1, definition, findings)
        parts.append(Part.of("Liquid", _scaled_boxes([box], definition, findings), liquid))
    return parts


def _fence(definition: Definition, findings: Findings) -> list[Part]:
    scale = size_of(definition, findings)[0]
    top, bottom, *walls = box_sides(scale / 4, scale, scale / 4)
    sides = [end.showing(0.375, 0.375, 0.625, 0.625) for end in (top, bottom)]
    sides += [wall.showing(n / 4, 0, (n + 1) / 4, 1) for n, wall in enumerate(walls)]
    # The texture has a quarter turn, so that the grain of planks runs up the post.
    post = [replace(side, uvs=np.c_[side.uvs[:, 1], 1 - side.uvs[:, 0]]) for side in sides]
    return [Part.of("Post", welded(model_of_panels(post)), tiles_for(1, definition, findings)[0])]


def _plant(definition: Definition, findings: Findings) -> list[Part]:
    [tile] = tiles_for(1, definition, findings)
    return [Part.of("Plant", model_of_panels(plant_panels(definition, tile, findings)), tile)]


def _rooted_plant(definition: Definition, findings: Findings) -> list[Part]:
    [tile] = _special_tiles(1, definition, findings)
    panels = [panel.moved((0, 1, 0)) for panel in plant_panels(definition, tile, findings)]
    tile = with_culling(tile, bool(tile and tile.backface_culling))
    return [*_cube(definition, findings), Part.of("Plant", model_of_panels(panels), tile)]


def _fire(definition: Definition, findings: Findings) -> list[Part]:
    scale = size_of(definition, findings)[0]
    flame = Panel.standing(scale, scale)
    leaning = flame.transformed(turn(Y, Z, -10)).moved((0, 0, _FLAME))
    panels = [leaning.swivelled(degrees) for degrees in (0, 90, 180, 270)]
    panels += [flame.swivelled(45), flame.swivelled(-45)]
    return [Part.of("Fire", model_of_panels(panels), tiles_for(1, definition, findings)[0])]


def _torch(definition: Definition, findings: Findings) -> list[Part]:
    scale = size_of(definition, findings)[0]
    return _two_sided("Torch", Panel.standing(scale, scale).swivelled(45), definition, findings)


def _sign(definition: Definition, findings: Findings) -> list[Part]:
    scale = size_of(definition, findings)[0]
    panel = Panel.facing("Top", scale, scale, -_SIGN).swivelled(-90)
    return _two_sided("Sign", panel, definition, findings)


def _rail(definition: Definition, findings: Findings) -> list[Part]:
    return _two_sided("Rail", Panel.facing("Top", out=-_RAIL), definition, findings)


def _flowing_liquid(definition: Definition, findings: Findings) -> list[Part]:
    message = "A flowing liquid takes its depth from its neighbours. Alone it is a thin film."
    findings.add(Code.AS_PLACED, message, topic="liquid")
    surface = Panel.facing("Top", out=_FILM_DEPTH - 0.5).swivelled(90)
    # The game mirrors the texture on the sides.
    sides = [
        side.moved((0, _FILM_DEPTH / 2 - 0.5, 0)).showing(1, 1 - _FILM_DEPTH, 0, 1)
        for side in box_sides(1, _FILM_DEPTH, 1)[2:]
    ]
    top, side = _special_tiles(2, definition, findings)
    return [
        Part.of("Top", model_of_panels([surface]), top),
        Part.of("Sides", model_of_panels(sides), side),
    ]


def _two_sided(name: str, panel: Panel, definition: Definition, findings: Findings) -> list[Part]:
    """Return a panel whose back the game draws, whatever its tile asks for."""
    [tile] = tiles_for(1, definition, findings)
    return [Part.of(name, model_of_panels([panel]), with_culling(tile, False))]


def _scaled_boxes(boxes: Sequence[Box], definition: Definition, findings: Findings) -> Model:
    model = cuboids(boxes)
    return replace(model, positions=model.positions * size_of(definition, findings)[0])


def _special_tiles(count: int, definition: Definition, findings: Findings) -> list[Tile | None]:
    """Return the first of `special_tiles`. Unlike other tiles, the last does not repeat."""
    tiles: list[Tile | None] = []
    if isinstance(listed := definition.fields.get("special_tiles"), Table):
        tiles = [tile_of(item) for item in listed.items()]
    special = replace(definition, tiles=tuple(repeated([*tiles, None], count)))
    return tiles_for(count, special, findings)


_Drawtypes = dict[str, Callable[[Definition, Findings], list[Part]]]
_TURNING: _Drawtypes = {
    "allfaces": _leaves,
    "allfaces_optional": _leaves,
    "nodebox": _node_box,
}
_UPRIGHT: _Drawtypes = {
    "glasslike": _glass,
    "glasslike_framed_optional": _glass,
    "glasslike_framed": _framed_glass,
    "fencelike": _fence,
    "plantlike": _plant,
    "plantlike_rooted": _rooted_plant,
    "firelike": _fire,
    "torchlike": _torch,
    "signlike": _sign,
    "raillike": _rail,
    "flowingliquid": _flowing_liquid,
}
