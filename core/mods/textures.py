"""Deciding, for each slot, which texture its tile names and whether that must be written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..files import same_file
from ..luanti.limits import MEDIA_NAME
from ..model import Slot
from ..obj.mtl import DEFAULT_GREY
from ..text import identifier
from . import layout
from .ledger import Ledger
from .png import encode_png, to_bytes
from .tiles import Tile

_FORMATS_THE_GAME_READS = (".png", ".jpg", ".tga")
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
    imported_tile: Tile | None = None
    """The tile that the material was made from, if it still shows that."""


@dataclass
class Textures:
    tiles: list[Tile] = field(default_factory=list)
    alpha: Alpha = Alpha.OPAQUE
    files: dict[Path, bytes] = field(default_factory=dict)
    borrowed: dict[str, Path] = field(default_factory=dict)
    """The mod or game that has each texture that is only referred to."""


def plan_textures(
    slots: Sequence[Slot], looks: Sequence[Look], mod: Path, prefix: str, ledger: Ledger
) -> Textures:
    """New textures are named for the model, so that two models never overwrite each other's."""
    plan = Textures()
    names: dict[Picture, str] = {}
    for slot, look in zip(slots, looks, strict=True):
        imported, picture = look.imported_tile, look.picture
        if imported and not picture:  # its texture was not found, and is still what the mod wants
            plan.tiles.append(Tile(imported.expression, imported.animation, look.backface_culling))
            continue
        picture = picture or _plain_color(slot)
        plan.alpha = max(plan.alpha, _alpha_of(picture.pixels))
        if picture not in names:
            names[picture] = _borrow(picture, plan) or _add_file(picture, plan, mod, prefix, ledger)
        expression = names[picture]
        if imported and imported.base_image:
            expression = imported.expression.replace(imported.base_image, expression, 1)
        animation = imported.animation if imported else {}
        plan.tiles.append(Tile(expression, animation, look.backface_culling))
    return plan


def _borrow(picture: Picture, plan: Textures) -> str | None:
    """Media share one namespace, so a copy of a mod's texture would override it everywhere."""
    file = picture.file
    if not file or picture.changed or file.suffix not in _FORMATS_THE_GAME_READS:
        return None
    owner = layout.owner_of_media(file) if MEDIA_NAME.fullmatch(file.name) else None
    if not owner or file.name not in layout.media_of(owner):
        return None
    plan.borrowed[file.name] = owner
    return file.name


def _add_file(picture: Picture, plan: Textures, mod: Path, prefix: str, ledger: Ledger) -> str:
    label = identifier(picture.name.removesuffix(picture.file.suffix if picture.file else ".png"))
    stem = f"{prefix}_{label.removeprefix(prefix + '_')[:_MAX_NAME_LENGTH] or 'texture'}"

    def belongs_to_another(path: Path) -> bool:
        writer = ledger.entry(path).get("model")
        is_its_source = picture.file is not None and same_file(picture.file, path)
        return path in plan.files or (writer != prefix and (bool(writer) or is_its_source))

    path, number = mod / "textures" / f"{stem}.png", 1
    while belongs_to_another(path):
        number += 1
        path = path.with_name(f"{stem}_{number}.png")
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
