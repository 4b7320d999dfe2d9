"""A tile as Lua gives it: a texture expression, perhaps animated."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class Tile:
    expression: str
    animation: Mapping[str, str | float] = field(default_factory=dict)
    backface_culling: bool | None = None
    extras: Mapping[str, str | float] = field(default_factory=dict)
    """Fields that Blender does not show, and that an export hands back."""

    @property
    def base_image(self) -> str | None:
        """The file that the expression starts from. One that starts with a modifier has none."""
        base = re.split(r"[\^)]", self.expression.lstrip("(^"), maxsplit=1)[0]
        return base if base and not base.startswith("[") else None

    def as_literal(self) -> Literal:
        """The tile as a node definition lists it."""
        details: dict[str, Literal] = dict(self.extras)
        if self.animation:
            details["animation"] = self.animation
        if self.backface_culling:
            details["backface_culling"] = True
        return {"name": self.expression, **details} if details else self.expression

    def frames(self, width: int, height: int) -> tuple[int, int]:
        """How many columns and rows of frames an image of this size holds."""

        def number(key: str, default: int) -> float:
            value = self.animation.get(key)
            return value if isinstance(value, float) and 1 <= value < 1e6 else default

        if self.animation.get("type") == "sheet_2d":
            return int(number("frames_w", 1)), int(number("frames_h", 1))
        if self.animation.get("type") == "vertical_frames":
            frame_height = int(width / number("aspect_w", 16) * number("aspect_h", 16))
            return 1, max(height // max(frame_height, 1), 1)
        return 1, 1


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
