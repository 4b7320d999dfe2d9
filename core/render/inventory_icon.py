"""A model's picture for the inventory."""

import numpy as np

from ..arrays import Array, rows_or
from ..engine.limits import MISSING_UV
from ..geometry.triangles import fan
from ..geometry.vectors import apply, bounds
from ..model import Model, Slot, appearance_of, color_bytes
from ..slot_appearance import Alpha
from ..textures.modifier_pixel_math import with_rgb
from .rasterizer import Figure, Skin, View, draw, shrunk

_SIDE = 64
_SAMPLES = 2
# As the game turns a node in the inventory.
_VIEW = View(45, 30)
# In the inventory the game shows a little more than one node, and never scales a mesh to fit.
_UNCROPPED = 0.55
# The height of a whole node in that view, and the share of it below which a model looks lost.
_NODE_SPAN = 1.573
_LEAST_SHARE = 2 / 3


def fits_its_slot(in_game: Model) -> bool:
    """Return whether the inventory would show a node's mesh whole, and large enough to tell."""
    if np.abs(in_game.positions).max() > _UNCROPPED:
        return False
    low, high = bounds(apply(_VIEW.matrix, in_game.positions))
    return bool((high - low)[:2].max() >= _LEAST_SHARE * _NODE_SPAN)


def icon_of(in_game: Model) -> Array:
    """Return the icon of a model that is in the game's space and has its appearances."""
    triangles = fan(in_game.face_offsets)
    corners = triangles.corners.ravel()
    uvs = rows_or(in_game.uvs, in_game.corner_uvs[corners], MISSING_UV) * (1, -1) + (0, 1)
    normals = rows_or(in_game.normals, in_game.corner_normals[corners], (0, 0, 0))
    points = in_game.positions[in_game.corner_positions[corners]]
    rows = (each.reshape(len(triangles.faces), 3, -1) for each in (points, normals, uvs))
    skins = [_skin(slot) for slot in in_game.slots]
    figure = Figure(next(rows), next(rows), next(rows), in_game.face_slots[triangles.faces], skins)
    return shrunk(draw(figure, _VIEW, _SIDE * _SAMPLES), _SAMPLES)


def _skin(slot: Slot) -> Skin:
    look = appearance_of(slot)
    picture = look.picture
    pixels = None
    if picture:
        pixels = picture.thumbnail if picture.pixels is None else picture.pixels
    if pixels is None:
        return Skin(
            color_bytes(slot).reshape(1, 1, 4), max(look.alpha, Alpha.OPAQUE), look.backface_culling
        )
    assert isinstance(pixels, np.ndarray)
    columns, rows = look.frames
    frame = pixels[: max(len(pixels) // rows, 1), : max(pixels.shape[1] // columns, 1)]
    if look.tint != (1, 1, 1, 0, 0, 0):
        frame = with_rgb(frame, frame[..., :3] * look.tint[:3] + np.array(look.tint[3:]) * 255)
    return Skin(frame, look.alpha, look.backface_culling)
