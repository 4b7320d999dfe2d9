"""Deciding, for each slot, which texture its tile names and whether that must be written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..files import same_file
from ..luanti.limits import MEDIA_NAME
from ..model import Slot
from ..obj.mtl import DEFAULT_GREY
from ..text import identifier
from . import layout
from .folder import ModFolder
from .png import encode_png, to_bytes
from .tiles import Tile

_FORMATS_THE_GAME_READS = (".png", ".jpg", ".tga")
_IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|tga|bmp|tiff?|exr|webp|psd)$", re.IGNORECASE)
_COLOR_SIZE = 16
_MAX_NAME_LENGTH = 64


class Alpha(IntEnum):
    """What `use_texture_alpha` a texture needs. A model needs the greatest of its textures'."""

    OPAQUE = 0
    CLIP = 1
    BLEND = 2


@dataclass(frozen=True, eq=False)
class Picture:
    """An image as Blender holds it."""

    name: str
    pixels: Array
    """(height, width, 4) bytes of RGBA, from the top row down."""
    file: Path | None = None
    """The file that it was loaded from."""
    changed: bool = True
    """Whether it differs from that file."""
    png: bytes | None = None
    """The PNG that it is unchanged from, if there is one."""


@dataclass(frozen=True)
class Look:
    """How a slot's material looks."""

    picture: Picture | None = None
    backface_culling: bool = False
    missing_image: str = ""
    """The name of its image, if Blender has no pixels for that."""
    imported_tile: Tile | None = None
    """The tile that the material was made from, if it still shows that."""
    imported_alpha: Alpha | None = None


@dataclass
class Textures:
    tiles: list[Tile] = field(default_factory=list)
    stills: list[str] = field(default_factory=list)
    """The tiles as an entity takes them: it cannot animate, so a strip gives its first frame."""
    alpha: Alpha = Alpha.OPAQUE
    files: dict[Path, bytes] = field(default_factory=dict)
    borrowed: dict[str, Path] = field(default_factory=dict)
    """The mod or game that has each texture that is only referred to."""


def plan_textures(slots: Sequence[Slot], looks: Sequence[Look], mod: ModFolder) -> Textures:
    plan = Textures()
    names: dict[Picture, str] = {}
    plain_color = cache(_plain_color)  # the parts of a split slot share one texture
    for slot, look in zip(slots, looks, strict=True):
        tile, picture = look.imported_tile, look.picture
        alpha, frames = look.imported_alpha, (1, 1)
        if look.missing_image and not tile:
            stand_in = replace(plain_color(slot), name=look.missing_image)
            tile = Tile(_add_file(stand_in, plan, mod, only_if_absent=True))
        elif picture or not tile:
            picture = picture or plain_color(slot)
            if picture not in names:
                names[picture] = _borrow(picture, plan, mod) or _add_file(picture, plan, mod)
            tile = _renamed(tile, names[picture])
            frames = tile.frames(*picture.pixels.shape[1::-1])
            alpha = _alpha_of(picture.pixels) if alpha is None or picture.changed else alpha
        # In neither case it is an imported tile whose texture was not found, which stays as it is.
        plan.alpha = max(plan.alpha, Alpha.CLIP if alpha is None else alpha)
        plan.tiles.append(replace(tile, backface_culling=look.backface_culling))
        first_frame = "^[sheet:{}x{}:0,0".format(*frames) if frames != (1, 1) else ""
        plan.stills.append(tile.expression + first_frame)
    return plan


def _renamed(tile: Tile | None, name: str) -> Tile:
    if not tile or not tile.base_image:
        return Tile(name)
    return replace(tile, expression=tile.expression.replace(tile.base_image, name, 1))


def _borrow(picture: Picture, plan: Textures, mod: ModFolder) -> str | None:
    """Media share one namespace, so a copy of a mod's texture would override it everywhere."""
    file = picture.file
    if not file or picture.changed or file.suffix not in _FORMATS_THE_GAME_READS:
        return None
    owner = layout.owner_of_media(file) or mod.root
    under_that_name = layout.media_of(owner).get(file.name, owner)
    if not MEDIA_NAME.fullmatch(file.name) or not same_file(under_that_name, file):
        return None
    plan.borrowed[file.name] = owner
    return file.name


def _add_file(
    picture: Picture, plan: Textures, mod: ModFolder, *, only_if_absent: bool = False
) -> str:
    """A new texture is named for its model, so that two models never overwrite each other's."""
    prefix = f"{mod.name}_{mod.item}"
    label = identifier(_IMAGE_SUFFIX.sub("", picture.name))
    stem = f"{prefix}_{label.removeprefix(prefix + '_')[:_MAX_NAME_LENGTH] or 'texture'}"

    def belongs_to_another(path: Path) -> bool:
        writer = mod.ledger.entry(path).get("model")
        is_its_source = picture.file is not None and same_file(picture.file, path)
        return path in plan.files or (writer != mod.model.name and (bool(writer) or is_its_source))

    path, number = mod.root / "textures" / f"{stem}.png", 1
    while belongs_to_another(path):
        number += 1
        path = path.with_name(f"{stem}_{number}.png")
    if not (only_if_absent and path.exists()):
        plan.files[path] = picture.png or encode_png(picture.pixels)
    return path.name


def _plain_color(slot: Slot) -> Picture:
    color = to_bytes(np.array(slot.color or (*DEFAULT_GREY, 1)), linear=True)
    return Picture(slot.name or "plain", np.tile(color, (_COLOR_SIZE, _COLOR_SIZE, 1)))


def _alpha_of(pixels: Array) -> Alpha:
    alpha = pixels[..., 3]
    if alpha.min() == 255:
        return Alpha.OPAQUE
    return Alpha.BLEND if ((alpha > 0) & (alpha < 255)).any() else Alpha.CLIP
