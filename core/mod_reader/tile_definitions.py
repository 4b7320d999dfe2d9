"""Tiles to and from Lua."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..lua.serializer import Literal
from ..lua.table_parser import COMPUTED, LuaError, Table, Value, read_tables
from ..options import OptionError
from ..slot_appearance import Tile
from ..textures.color_strings import Rgba, parse_color

_ANIMATION_FIELDS = (
    *("type", "aspect_w", "aspect_h", "length"),
    *("frames_w", "frames_h", "frame_length"),
)
_EXTRA_FIELDS = ("align_style", "scale", "tileable_horizontal", "tileable_vertical")
_TYPOGRAPHIC_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
# Inside a modifier such as [combine:2x2:0,0=a.png, a comma before a number is not a separator.
_UNQUOTED = re.compile(r"(?:[^\s,;{}\[]++|\[(?:[^\s,;{}]++|,(?=-?\d++(?![.\w])))*+)++")


def as_literal(tile: Tile, *, with_overlay: bool = False) -> Literal:
    """Return the tile as a node definition lists it.

    Only our own stored form has the overlay in it.
    """
    details: dict[str, Literal] = dict(tile.extras)
    if tile.animation:
        details["animation"] = tile.animation
    if tile.backface_culling:
        details["backface_culling"] = True
    if tile.overlay and with_overlay:
        details["overlay"] = as_literal(tile.overlay)
    if details:
        return {"name": tile.expression, **details}
    return tile.expression


def as_expression(
    tile: Tile, frames: tuple[int, int] = (1, 1), size: tuple[int, int] | None = None
) -> str:
    """Return the tile as an entity takes it, which has no colours, overlays or frames.

    `size` is that of the tile with its overlay.
    """
    text = tile.expression
    if frames != (1, 1):
        text += "^[sheet:{}x{}:0,0".format(*frames)
    if color := color_of(tile.extras.get("color")):
        text += "^[multiply:#{:02x}{:02x}{:02x}".format(*color)
    if not tile.overlay:
        return text
    top = as_expression(tile.overlay)
    if "^" not in top and not top.startswith(("[", "(")):
        return f"{text}^{top}"
    # The game scales a file to what lies under it, but not a group in brackets.
    resize = ""
    if size and all(size):
        resize = "^[resize:{}x{}".format(*size)
    return f"{text}{resize}^({top}{resize})"


def tile_of(value: Value) -> Tile | None:
    """Return the tile that a Lua value describes, or None if its look is not known."""
    if isinstance(value, str):
        return Tile(value)
    if not isinstance(value, Table):
        return None
    fields = value.fields
    name = fields.get("image", fields.get("name"))
    color = fields.get("color")
    animation = fields.get("animation")
    culling = fields.get("backface_culling")
    has_color = color is not None and color is not False and color != ""
    if not isinstance(name, str) or (has_color and color_literal(color) is None):
        return None
    animation_fields = {}
    if isinstance(animation, Table):
        animation_fields = _literals(animation, _ANIMATION_FIELDS)
    color_field = {}
    if has_color:
        color_field = {"color": color_literal(color)}
    overlay = None
    if "overlay" in fields:
        overlay = tile_of(fields["overlay"])
    return Tile(
        name,
        animation_fields,
        culling if isinstance(culling, bool) else None,
        color_field | _literals(value, _EXTRA_FIELDS),
        overlay,
    )


def color_literal(value: Value | None) -> Any:
    """Return a colour in the form that it was written in.

    Return None if there is none, or if it is not known.
    """
    if isinstance(value, Table):
        if COMPUTED in value.fields.values():
            return None
        return _literals(value, tuple("argb"))
    if isinstance(value, str) or (isinstance(value, float) and abs(value) < 2**32):
        return value
    return None


def color_of(literal: Any) -> Rgba | None:
    if isinstance(literal, Mapping):
        channels = (literal.get(key) for key in "rgb")
        red, green, blue = (
            int(min(max(c, 0), 255)) if isinstance(c, float) else 0 for c in channels
        )
        return red, green, blue, 255
    if isinstance(literal, float):
        alpha, red, green, blue = (int(literal) % 2**32).to_bytes(4)
        return red, green, blue, alpha
    if not isinstance(literal, str):
        return None
    return parse_color(literal)


def _literals(table: Table, keys: tuple[str, ...]) -> dict[str, str | float]:
    return {
        key: item
        for key in keys
        if isinstance(item := table.fields.get(key), str | bool)
        or (isinstance(item, float) and math.isfinite(item))
    }


def parse_tiles(text: str) -> list[Tile | None]:
    """Parse texture names as someone typed them, or pasted them from Lua.

    The braces may be left out.
    """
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


def repeated(tiles: Sequence[Tile | None], count: int) -> list[Tile | None]:
    """Return exactly `count` tiles, repeating the last one as the game does."""
    last = None
    if tiles:
        last = tiles[-1]
    return [*tiles, *[last] * count][:count]
