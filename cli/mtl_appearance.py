"""Giving a file's slots the looks that its library and its vertex colours describe."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Array
from ..core.colors import GLASS_OPACITY, to_linear
from ..core.finding_codes import Code
from ..core.findings import Findings
from ..core.formats.obj.wavefront.principled_bsdf import inputs_of
from ..core.geometry.triangles import cut, fan
from ..core.library_backend import backend
from ..core.mod_folders import absolute
from ..core.mod_reader.tile_renderer import content_of
from ..core.model import Model, Slot, color_bytes, corners_of, with_appearance, with_uvs
from ..core.mtl_entry import Entry
from ..core.slot_appearance import Alpha, Appearance, Picture, alpha_of
from ..core.text import quoted
from ..core.textures.palette import paint_triangles
from ..core.textures.png import usable_file

_ONLY_IN_BLENDER = {b"v/1\x01": "EXR", b"#?RADIANCE": "HDR", b"#?RGBE": "HDR"}
"""The image formats that only Blender decodes, by the bytes that their files start with."""


def with_mtl_appearance(model: Model, findings: Findings) -> Model:
    """Return the model with the appearance that its library and vertex colours describe.

    Its faces must already be cut.
    """

    @cache
    def picture_of(file: Path) -> Picture | None:
        if (pixels := backend().read_pixels(content := content_of(file))) is None:
            return _undecoded(file, content, findings)
        encoded = usable_file(content)
        picture = replace(Picture.of(file.name, pixels), file=absolute(file), changed=False)
        return replace(picture, encoded=encoded, has_gamma=encoded not in (None, content))

    model = with_maps_in_the_uvs(model)
    for number, slot in enumerate(map(_seen_through, model.slots)):
        look = _appearance(slot, picture_of)
        color: Sequence[float] | None = slot.color
        if look.light:
            color = _glowing(slot)
        model = with_appearance(model, number, look, color=color)
        if not look.picture and model.colors is not None:
            model = _with_vertex_colors(model, number, look)
    return model


def with_maps_in_the_uvs(model: Model) -> Model:
    """Return the model with each image's scale and offset applied to the UVs.

    This is for a file that has no library to say how each image is scaled and moved.
    """
    for number, slot in enumerate(model.slots):
        maps = {}
        if slot._entry:
            maps = slot._entry.maps
        if (own := maps.get("map_Kd")) and own.options.keys() & {"-s", "-o"}:
            corners = corners_of(model, np.flatnonzero(model.face_slots == number))
            corners = corners[model.corner_uvs[corners] >= 0]
            uvs = model.uvs[model.corner_uvs[corners]] * own.vector("-s", 1)[:2]
            model = with_uvs(model, corners, uvs + own.vector("-o", 0)[:2])
    return model


def _seen_through(slot: Slot) -> Slot:
    """Return a slot that is as clear as its transmission makes it in an export from Blender."""
    if not (slot._entry and slot.color):
        return slot
    red, green, blue, alpha = slot.color
    transmission = inputs_of(slot._entry).get("Transmission Weight", 0)
    return replace(slot, color=(red, green, blue, alpha * (1 - (1 - GLASS_OPACITY) * transmission)))


def _undecoded(file: Path, content: bytes, findings: Findings) -> Picture | None:
    """Return an empty picture for a broken image, or report a format that needs Blender."""
    for start, name in _ONLY_IN_BLENDER.items():
        if content.startswith(start):
            message = f"The image {quoted(file.name)} is left out, since {name} needs Blender."
            remedy = "Import the model in Blender and use Export Mod, or save the image as PNG."
            findings.add(Code.MISSING_IMAGE, message, topic=file, remedy=remedy)
            return None
    return Picture(file.name)


def _appearance(slot: Slot, picture_of: Callable[[Path], Picture | None]) -> Appearance:
    entry = slot._entry or Entry()
    color = color_bytes(slot)
    picture = None
    if slot.image:
        picture = picture_of(slot.image)
    mask = entry.maps.get("map_d")
    opacity = color[3:, None]
    cut_out = None
    if mask and mask.file != slot.image:
        cut_out = picture_of(mask.file)
    if cut_out and cut_out.pixels is not None:
        channel = 3
        if cut_out.alpha is Alpha.OPAQUE:
            channel = 0
        opacity = cut_out.pixels[..., channel]
        picture = picture or Picture.of(slot.name, np.array([[(*color[:3], 255)]], np.uint8))
    if picture and picture.pixels is not None and opacity.min() < 255:
        picture = Picture.of(picture.name, _faded(picture.pixels, opacity))
    light: float = 0
    if "map_Ke" not in entry.maps:
        light = max(0, *entry.numbers.get("Ke", [0]))
    alpha = picture.alpha if picture else alpha_of(opacity)
    return Appearance(picture=picture, alpha=alpha, light=light)


def _glowing(slot: Slot) -> tuple[float, ...]:
    assert slot._entry and slot.color
    return tuple(np.add(slot.color, (*slot._entry.numbers["Ke"], 0)).clip(0, 1).tolist())


def _faded(pixels: Array, opacity: Array) -> Array:
    """Return the pixels with their alpha multiplied by an opacity, at the size of the larger."""
    size = np.maximum(pixels.shape[:2], opacity.shape)
    pixels, opacity = (
        each[np.ix_(*(np.arange(n) * own // n for n, own in zip(size, each.shape, strict=False)))]
        for each in (pixels, opacity)
    )
    return np.dstack([pixels[..., :3], np.rint(pixels[..., 3] * (opacity / 255))]).astype(np.uint8)


def _with_vertex_colors(model: Model, slot: int, plain: Appearance) -> Model:
    assert model.colors is not None
    triangles = cut(model, fan(model.face_offsets), model.face_slots != slot)
    corners = corners_of(triangles, np.flatnonzero(triangles.face_slots == slot))
    colors = to_linear(model.colors[triangles.corner_positions[corners]])
    if np.isnan(colors).all():
        return model
    own = to_linear(color_bytes(model.slots[slot])[:3] / 255)
    name = model.slots[slot].name or "colors"
    look, uvs = paint_triangles(plain, name, np.where(np.isnan(colors), own, colors))
    opacity = color_bytes(model.slots[slot])[3:, None]
    if opacity.min() < 255 and look.picture and look.picture.pixels is not None:
        look = replace(look, picture=Picture.of(name, _faded(look.picture.pixels, opacity)))
    return with_appearance(with_uvs(triangles, corners, uvs), slot, look)
