"""Whether generated Lua that someone has edited still fits its model."""

import re
from collections.abc import Callable
from pathlib import Path

from ..lua.table_parser import LuaError
from ..mod_reader.definitions import Definition
from ..mod_reader.static_definitions import read_definitions
from ..slot_appearance import Tile


def still_fits(edited: bytes, wanted: bytes, is_generated: Callable[[str], bool]) -> bool:
    """Return whether the edited file has the meshes, tiles and frames that the model now needs.

    A tile that names a texture of the author's own is their choice. `is_generated` tells whether
    an export wrote a texture.
    """
    try:
        theirs, ours = (read_definitions(source, Path()) for source in (edited, wanted))
    except LuaError:
        return False

    def tile_fits(their_tile: Tile | None, our_tile: Tile | None) -> bool:
        image = their_tile and their_tile.base_image
        return not (image and is_generated(image)) or image == (our_tile and our_tile.base_image)

    def fits(their: Definition, our: Definition) -> bool:
        if (their.mesh, their.target, len(their.tiles)) != (our.mesh, our.target, len(our.tiles)):
            return False
        return all(map(tile_fits, their.tiles, our.tiles))

    has_the_frames = _frame_ranges(edited) == _frame_ranges(wanted)
    return has_the_frames and len(theirs) == len(ours) and all(map(fits, theirs, ours))


def _frame_ranges(source: bytes) -> list[bytes]:
    return re.findall(rb"range=\{[^}]*\}", re.sub(rb"\s+", b"", source))
