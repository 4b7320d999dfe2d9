"""Giving a file's slots the looks that its library and its vertex colours describe."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ..colors import to_linear
from ..geometry.triangles import cut, fan
from ..looks import Look, Picture, alpha_of
from ..model import Model, Slot, color_bytes, corners_of, with_look, with_uvs
from ..mods.layout import absolute
from ..mods.painting import content_of
from ..textures.palette import paint_triangles
from ..textures.pillow import read_pixels
from ..textures.png import for_the_game


def furnished(model: Model) -> Model:
    """Of a model whose faces are cut."""

    @cache
    def picture_of(file: Path) -> Picture:
        if (pixels := read_pixels(content := content_of(file))) is None:
            return Picture(file.name)
        encoded = for_the_game(content)
        picture = replace(Picture.of(file.name, pixels), file=absolute(file), changed=False)
        return replace(picture, encoded=encoded, has_gamma=encoded not in (None, content))

    for number, slot in enumerate(model.slots):
        look = _look(slot, picture_of(slot.image) if slot.image else None)
        model = with_look(model, number, look)
        if not look.picture and model.colors is not None:
            model = _with_vertex_colors(model, number)
    return model


def _look(slot: Slot, picture: Picture | None) -> Look:
    opacity = color_bytes(slot)[3:]
    if picture and picture.pixels is not None and opacity < 255:
        faded = picture.pixels * (1, 1, 1, opacity[0] / 255)
        picture = Picture.of(picture.name, np.rint(faded).astype(np.uint8))
    return Look(picture=picture, alpha=picture.alpha if picture else alpha_of(opacity))


def _with_vertex_colors(model: Model, slot: int) -> Model:
    assert model.colors is not None
    triangles = cut(model, fan(model.face_offsets), model.face_slots != slot)
    corners = corners_of(triangles, np.flatnonzero(triangles.face_slots == slot))
    colors = to_linear(model.colors[triangles.corner_positions[corners]])
    if np.isnan(colors).all():
        return model
    own = to_linear(color_bytes(model.slots[slot])[:3] / 255)
    name = model.slots[slot].name or "colors"
    look, uvs = paint_triangles(Look(), name, np.where(np.isnan(colors), own, colors))
    return with_look(with_uvs(triangles, corners, uvs), slot, look)
