"""Deciding, for each slot, which texture its tile names and whether that must be written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..codes import Code
from ..files import digest_of, digest_on_disk, is_file, same_file
from ..findings import Findings
from ..looks import Alpha, Look, Picture, Tile
from ..luanti.limits import MEDIA_NAME
from ..model import Slot, look_of
from ..obj.mtl import DEFAULT_GREY
from ..text import identifier, quoted
from . import layout
from .folder import ModFolder
from .png import encode_png, one_color, to_bytes

_FORMATS_THE_GAME_READS = (".png", ".jpg", ".tga")
_IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|tga|bmp|tiff?|exr|webp|psd)$", re.IGNORECASE)
_MAX_NAME_LENGTH = 64


@dataclass(frozen=True)
class SlotTexture:
    tile: Tile
    alpha: Alpha
    frames: tuple[int, int] = (1, 1)

    @property
    def still(self) -> str:
        """The tile as an entity takes it: that cannot animate, so it gets the first frame."""
        first_frame = "^[sheet:{}x{}:0,0".format(*self.frames) if self.frames != (1, 1) else ""
        return self.tile.expression + first_frame


@dataclass
class Textures:
    slots: list[SlotTexture] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)
    borrowed: dict[str, Path] = field(default_factory=dict)
    """The mod or game that has each texture that is only referred to."""

    @property
    def alpha(self) -> Alpha:
        return max(slot.alpha for slot in self.slots)


def repainted_files(slots: Sequence[Slot], own_textures: Sequence[Path]) -> dict[Path, bytes]:
    """The new content of each of a model's own textures that has been painted on."""
    pictures = filter(None, (look_of(slot).picture for slot in slots))
    return {
        picture.file: _content(picture)
        for picture in pictures
        if picture.file and picture.file in own_textures
        if picture.changed and picture.pixels is not None
    }


def plan_textures(
    slots: Sequence[Slot], mod: ModFolder, own_textures: Sequence[Path], findings: Findings
) -> Textures:
    shelf = _Shelf(mod, [look_of(slot) for slot in slots], own_textures)
    by_look: dict[Look, SlotTexture] = {}
    for slot in slots:
        look = look_of(slot)
        if look not in by_look:
            texture = _texture_of(slot, shelf, findings)
            tile = replace(texture.tile, backface_culling=look.backface_culling)
            by_look[look] = replace(texture, tile=tile)
        shelf.plan.slots.append(by_look[look])
    return shelf.plan


def _texture_of(slot: Slot, shelf: "_Shelf", findings: Findings) -> SlotTexture:
    look = look_of(slot)
    picture = look.picture
    if picture and picture.pixels is not None:
        tile = _renamed(look.tile, shelf.name_for(picture))
        as_defined = None if picture.changed else look.alpha
        alpha = _alpha_of(picture.pixels) if as_defined is None else as_defined
        return SlotTexture(tile, alpha, tile.frames(*picture.pixels.shape[1::-1]))
    if picture:
        message = f"The image {quoted(picture.name)} has no pixels, so it is not written."
        findings.add(Code.MISSING_IMAGE, message, topic=picture)
    if look.tile:  # its texture was not found, so it goes back as it came
        return SlotTexture(look.tile, Alpha.CLIP if look.alpha is None else look.alpha)
    pixels = one_color(to_bytes(np.array(slot.color or (*DEFAULT_GREY, 1)), linear=True))
    if picture:
        return SlotTexture(Tile(shelf.stand_in(Picture(picture.name, pixels))), Alpha.CLIP)
    return SlotTexture(
        Tile(shelf.name_for(Picture(slot.name or "plain", pixels))), _alpha_of(pixels)
    )


class _Shelf:
    """Gives each picture a name in the mod, and never one that means another picture."""

    def __init__(self, mod: ModFolder, looks: Sequence[Look], own_textures: Sequence[Path]) -> None:
        self.plan = Textures()
        self._mod = mod
        self._names: dict[Picture, str] = {}
        pictures = [look.picture for look in looks if look.picture]
        for picture in pictures:
            is_in_its_file = not picture.changed or picture.file in own_textures
            if picture.file and is_in_its_file and self._borrow(picture.file):
                self._names[picture] = picture.file.name
        imported = (look.tile.base_image or "" for look in looks if look.tile)
        in_use = [*self.plan.borrowed, *imported, *(file.name for file in own_textures)]
        # In lower case, since on Windows and macOS another case is the same file.
        self._taken = {name.lower() for name in in_use}
        self._sources = [picture.file for picture in pictures if picture.file]

    def name_for(self, picture: Picture) -> str:
        if picture not in self._names:
            content = _content(picture)
            path = self._free_path(picture.name, content)
            self.plan.files[path], self._names[picture] = content, path.name
        return self._names[picture]

    def stand_in(self, picture: Picture) -> str:
        """For an image that has gone missing, whose texture an earlier export may have left."""
        content = _content(picture)
        path = self._free_path(picture.name, content)
        if not is_file(path):
            self.plan.files[path] = content
        return path.name

    def _borrow(self, file: Path) -> bool:
        """Media share one namespace, so a copy of a mod's texture would override it everywhere."""
        if file.suffix not in _FORMATS_THE_GAME_READS or not MEDIA_NAME.fullmatch(file.name):
            return False
        owner = layout.owner_of_media(file) or self._mod.root
        if not same_file(self._mod.mods.media(owner).get(file.name, owner), file):
            return False
        self.plan.borrowed[file.name] = owner
        return True

    def _free_path(self, label: str, content: bytes) -> Path:
        """A new texture is named for its model, so that two models seldom want one name."""
        prefix = f"{self._mod.name}_{self._mod.item}"
        label = identifier(_IMAGE_SUFFIX.sub("", label)).removeprefix(prefix + "_")
        stem = f"{prefix}_{label[:_MAX_NAME_LENGTH] or 'texture'}"
        names = (f"{stem}_{number}.png" if number > 1 else f"{stem}.png" for number in count(1))
        paths = (self._mod.root / "textures" / name for name in names if name not in self._taken)
        path = next(path for path in paths if self._is_free(path, content))
        self._taken.add(path.name)
        return path

    def _is_free(self, path: Path, content: bytes) -> bool:
        if any(same_file(source, path) for source in self._sources):
            return False
        if writer := self._mod.ledger.writer_of(path):
            return writer == self._mod.model.name.lower()
        return digest_on_disk(path) in (None, digest_of([content], path))


def _content(picture: Picture) -> bytes:
    assert picture.pixels is not None
    return picture.png or encode_png(picture.pixels)


def _renamed(tile: Tile | None, name: str) -> Tile:
    if not tile or not tile.base_image:
        return Tile(name)
    return replace(tile, expression=tile.expression.replace(tile.base_image, name, 1))


def _alpha_of(pixels: Array) -> Alpha:
    alpha = pixels[..., 3]
    if alpha.min() == 255:
        return Alpha.OPAQUE
    return Alpha.BLEND if ((alpha > 0) & (alpha < 255)).any() else Alpha.CLIP
