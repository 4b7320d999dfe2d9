"""How a slot looks: the one record that goes with it through every split and merge."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from .arrays import Array


class Alpha(IntEnum):
    """What `use_texture_alpha` a texture needs. A model needs the greatest of its textures'."""

    OPAQUE = 0
    CLIP = 1
    BLEND = 2


@dataclass(frozen=True)
class Tile:
    """A tile as Lua gives it: a texture expression, perhaps animated."""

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


@dataclass(frozen=True, eq=False)
class Picture:
    """An image as Blender holds it."""

    name: str
    pixels: Array | None = None
    """(height, width, 4) bytes of RGBA, from the top row down. None if unread, or missing."""
    file: Path | None = None
    """The file that it was loaded from."""
    changed: bool = True
    """Whether it differs from that file."""
    png: bytes | None = None
    """The PNG that it is unchanged from, if there is one."""


@dataclass(frozen=True, eq=False)
class Look:
    """The parts of a split slot share one look, and no other slots do."""

    material: int = 0
    """The `session_uid` of its material in Blender; 0 for none."""
    picture: Picture | None = None
    backface_culling: bool = False
    tile: Tile | None = None
    """The mod's tile that it was imported from, if it still shows that."""
    alpha: Alpha | None = None
    """What that tile's definition says."""
    repeats: bool = True
    difference: str = ""
    """What Blender shows of it that the game will not."""
