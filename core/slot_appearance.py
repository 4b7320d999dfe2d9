"""How a slot looks: the one record that goes with it through every split and merge."""

import hashlib
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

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
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Its other fields, such as `color`, which an export hands back."""
    overlay: "Tile | None" = None

    @property
    def base_image(self) -> str | None:
        """Return the file that the expression starts from, unless it starts with a modifier."""
        base = re.split(r"[\^)]", self.expression.lstrip("(^"), maxsplit=1)[0]
        if base and not base.startswith("["):
            return base
        return None

    @property
    def is_bare(self) -> bool:
        """Return whether the tile shows its image as that is."""
        return not (self.extras or self.overlay) and self.expression in ("", self.base_image)

    def seconds(self, frame_count: int) -> float:
        """Return how long the tile's animation takes."""
        is_sheet = self.animation.get("type") == "sheet_2d"
        value = self.animation.get("frame_length" if is_sheet else "length")
        return (value if isinstance(value, float) else 1.0) * (frame_count if is_sheet else 1)

    def frames(self, width: int, height: int) -> tuple[int, int]:
        """Return how many columns and rows of frames an image of this size holds."""

        def number(key: str, default: int) -> float:
            value = self.animation.get(key)
            if isinstance(value, float) and 1 <= value < 1e6:
                return value
            return default

        if self.animation.get("type") == "sheet_2d":
            return int(number("frames_w", 1)), int(number("frames_h", 1))
        if self.animation.get("type") == "vertical_frames":
            frame_height = int(width / number("aspect_w", 16) * number("aspect_h", 16))
            return 1, max(height // max(frame_height, 1), 1)
        return 1, 1


class Tint(NamedTuple):
    """A colour in sRGB is multiplied by the first three, and then the others are added."""

    red: float = 1.0
    green: float = 1.0
    blue: float = 1.0
    more_red: float = 0.0
    more_green: float = 0.0
    more_blue: float = 0.0


@dataclass(frozen=True, eq=False)
class Picture:
    """An image. One with no size is missing, or was not read."""

    name: str
    size: tuple[int, int] = (0, 0)
    alpha: Alpha = Alpha.OPAQUE
    pixels: Array | None = None
    """(height, width, 4) bytes of RGBA, from the top row down. May be None beside `encoded`."""
    encoded: bytes | None = None
    """A PNG or JPEG file that the game shows as these pixels."""
    file: Path | None = None
    """The file that it was loaded from, unless its colours had to be converted."""
    changed: bool = True
    """Whether it differs from that file."""
    has_gamma: bool = False
    """Whether that file asks for a correction that the game makes and Blender does not."""

    thumbnail: Array | None = None
    """A small copy of pixels that were not kept."""

    @classmethod
    def of(cls, name: str, pixels: Array) -> Self:
        return cls(name, (pixels.shape[1], pixels.shape[0]), alpha_of(pixels[..., 3]), pixels)

    @cached_property
    def identity(self) -> Hashable:
        """Equal for pictures that look the same."""
        if self.pixels is None:
            return self.encoded or self
        return self.size, hashlib.sha256(self.pixels.tobytes()).digest()

    def solid(self) -> Array:
        """Return the pixels, made opaque."""
        assert self.pixels is not None
        if self.alpha:
            return self.pixels | np.array([0, 0, 0, 255], np.uint8)
        return self.pixels


@dataclass(frozen=True, eq=False)
class Appearance:
    """The parts of a split slot share one look, and no other slots do."""

    material: int = 0
    """The `session_uid` of its material in Blender; 0 for none."""
    picture: Picture | None = None
    backface_culling: bool = False
    tile: Tile | None = None
    """The mod's tile that it still shows; or, with no expression, how its picture is animated."""
    alpha: Alpha = Alpha.OPAQUE
    """What the material needs. An opaque one takes no notice of its picture's alpha."""
    light: float = 0.0
    """The brightest channel of what it emits."""
    treatment: str = ""
    """What was done to it for the game, in a few words."""
    has_new_uvs: bool = False
    members: tuple[str, ...] = ()
    """The names of the slots that were merged into it."""
    tint: Tint = field(default_factory=Tint)
    """What its tile does to its picture."""
    sources: tuple[Path, ...] | None = None
    """If its picture is all that its tile makes, the files that went into that."""

    @property
    def frames(self) -> tuple[int, int]:
        if self.tile and self.picture and all(self.picture.size):
            return self.tile.frames(*self.picture.size)
        return 1, 1

    @property
    def is_own_animation(self) -> bool:
        return bool(self.tile and self.tile.animation and not self.tile.expression)


def alpha_of(values: Array) -> Alpha:
    """Return the kind of alpha that these bytes need."""
    if values.min() == 255:
        return Alpha.OPAQUE
    if ((values > 0) & (values < 255)).any():
        return Alpha.BLEND
    return Alpha.CLIP


def strip_of(picture: Picture, count: int, seconds: float) -> Tile:
    """Return the animation of a picture that holds so many frames, one below the other."""
    width, height = picture.size
    shape = {"aspect_w": float(width), "aspect_h": float(height // count)}
    return Tile("", {"type": "vertical_frames", **shape, "length": seconds})
