"""Tiles to and from Lua."""

import math
import re

from ..looks import Tile
from ..lua.tables import LuaError, Table, Value, read_tables
from ..lua.writer import Literal
from ..options import OptionError

_ANIMATION_FIELDS = (
    *("type", "aspect_w", "aspect_h", "length"),
    *("frames_w", "frames_h", "frame_length"),
)
_EXTRA_FIELDS = ("color", "align_style", "scale")
_TYPOGRAPHIC_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
# Inside a modifier such as [combine:2x2:0,0=a.png, a comma before a number is not a separator.
_UNQUOTED = re.compile(r"(?:[^\s,;{}\[]++|\[(?:[^\s,;{}]++|,(?=-?\d++(?![.\w])))*+)++")


def as_literal(tile: Tile) -> Literal:
    """The tile as a node definition lists it."""
    details: dict[str, Literal] = dict(tile.extras)
    if tile.animation:
        details["animation"] = tile.animation
    if tile.backface_culling:
        details["backface_culling"] = True
    return {"name": tile.expression, **details} if details else tile.expression


def tile_of(value: Value) -> Tile | None:
    """None if the tile's texture is computed at run time."""
    if isinstance(value, str):
        return Tile(value)
    if not isinstance(value, Table):
        return None
    name = value.fields.get("name", value.fields.get("image"))
    if not isinstance(name, str):
        return None
    animation, culling = value.fields.get("animation"), value.fields.get("backface_culling")
    return Tile(
        name,
        _literals(animation, _ANIMATION_FIELDS) if isinstance(animation, Table) else {},
        culling if isinstance(culling, bool) else None,
        _literals(value, _EXTRA_FIELDS),
    )


def _literals(table: Table, keys: tuple[str, ...]) -> dict[str, str | float]:
    return {
        key: item
        for key in keys
        if isinstance(item := table.fields.get(key), str)
        or (isinstance(item, float) and math.isfinite(item))
    }


def parse_tiles(text: str) -> list[Tile | None]:
    """Texture names as someone typed them, or pasted them from Lua with or without the braces."""
    text = text.translate(_TYPOGRAPHIC_QUOTES)
    if not re.search(r"""["']|\[\[""", text):
        names = re.sub(r"^\s*\w+\s*=", "", text)
        return [Tile(name) for name in _UNQUOTED.findall(names)]
    try:
        *_, table = read_tables(b"{%b\n}" % text.encode(errors="replace"))
    except LuaError as error:
        raise OptionError(f"Tiles is not a list of textures: {error}") from None
    match table.fields.get("tiles") or table.fields.get("textures") or table.items():
        case Table() as listed:
            table = listed
        case [Table() as listed] if listed.items():
            table = listed
    tiles = [tile_of(value) for value in table.items()]
    if not any(tiles):
        raise OptionError('Tiles holds no texture name; write it as "a.png", "b.png"')
    return tiles
