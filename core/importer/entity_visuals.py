"""The shapes of entities that have no mesh file, as the 5.15 client draws them at yaw 0."""

from dataclasses import replace

from ..finding_codes import Code
from ..findings import Findings
from ..geometry.coordinate_spaces import stretched
from ..geometry.node_box_mesh import cuboids
from ..geometry.panels import Panel, model_of_panels
from ..lua.table_parser import Table
from ..mod_reader.definitions import WHOLE_NODE, Definition
from ..slot_appearance import Tile
from .shape_parts import Part, size_of, with_culling
from .tile_images import tiles_for

VISUALS = ("cube", "sprite", "upright_sprite")
_NO_TEXTURE = Tile("no_texture.png")


def entity_parts(definition: Definition, findings: Findings) -> list[Part]:
    """Return the parts of an entity whose visual is one of `VISUALS`."""
    width, height, depth = size_of(definition, findings)
    if definition.drawtype == "cube":
        if definition.tiles_counted:  # a cube's last texture does not repeat
            definition = replace(definition, tiles=(*definition.tiles, _NO_TEXTURE))
        cube = stretched(cuboids([WHOLE_NODE]), (width, height, depth))
        return [Part(cube, tiles_for(6, definition, findings))]

    frame = _first_frame(definition)
    south = model_of_panels([Panel.facing("Front", width, height).showing(*frame)])
    if definition.drawtype == "sprite":
        message = "The game turns a sprite to face each player. Here it faces -Y."
        findings.add(Code.AS_PLACED, message, topic="sprite")
        return [
            Part.of("Sprite", south, with_culling(tiles_for(1, definition, findings)[0], False))
        ]
    # An entity's front is at +Z, where a node has its back.
    north = model_of_panels([Panel.facing("Back", width, height).showing(*frame)])
    front, back = (with_culling(tile, True) for tile in tiles_for(2, definition, findings))
    return [Part.of("Front", north, front), Part.of("Back", south, back)]


def _first_frame(definition: Definition) -> tuple[float, float, float, float]:
    """Return the left, top, right and bottom of the part of its sheet that a sprite starts with."""
    columns, rows = (max(count, 1) for count in _pair(definition, "spritediv"))
    column, row = _pair(definition, "initial_sprite_basepos")
    return column / columns, row / rows, (column + 1) / columns, (row + 1) / rows


def _pair(definition: Definition, key: str) -> list[int]:
    """Return the whole numbers x and y of a field, with 0 for what is absent."""
    numbers = [0, 0]
    if isinstance(table := definition.fields.get(key), Table):
        for place, axis in enumerate("xy"):
            if isinstance(value := table.fields.get(axis), float) and abs(value) < 2**15:
                numbers[place] = int(value)
    return numbers
