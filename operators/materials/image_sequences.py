"""Images that move: numbered files, and films."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ...core.slot_appearance import Picture, Tile, strip_of
from .images import borrowed_copy, picture_of
from .texture_mapping import Texture

_LAST_NUMBER = re.compile(r"\d+(?=[^\d/\\]*\.\w+$)")
_MAX_STRIP_PIXELS = 1 << 24


def frame_count(node: Any) -> int:
    """Return the number of frames that an Image Texture node shows."""
    if node.image.source in ("SEQUENCE", "MOVIE"):
        return max(node.image_user.frame_duration, 1)
    return 1


def _frames_to_keep(node: Any, size: tuple[int, int]) -> range:
    """Return the frames to keep, counted from 0.

    Some are skipped if all of them would not fit into one texture.
    """
    count = frame_count(node)
    return range(0, count, -(-count * max(size[0] * size[1], 1) // _MAX_STRIP_PIXELS))


def longest(textures: Iterable[Texture]) -> Any:
    """Return the Image Texture node with the most frames, or None if there is none."""
    return max((each.node for each in textures), key=frame_count, default=None)


def scene_frames(textures: Iterable[Texture], size: tuple[int, int]) -> range:
    """Return the scene's frames at which to bake a material."""
    node = longest(textures)
    if not node or frame_count(node) == 1:
        return range(bpy.context.scene.frame_current, bpy.context.scene.frame_current + 1)
    frames, start = _frames_to_keep(node, size), node.image_user.frame_start
    return range(start, start + frames.stop, frames.step)


def seconds_of(node: Any) -> float:
    """Return how long an Image Texture node's frames last at the scene's frame rate."""
    render = bpy.context.scene.render
    return frame_count(node) * render.fps_base / render.fps


def size_of(node: Any) -> tuple[int, int]:
    """Return the size of one frame, or of the largest tile."""
    if node.image.source == "TILED" and all(node.image.size):
        return max(tile.size[:] for tile in node.image.tiles)
    if node.image.source != "SEQUENCE":
        return node.image.size[:]
    with _frame(node, 0) as first:
        return first.size[0], first.size[1]


def animated(node: Any) -> tuple[Picture, Tile | None]:
    """Return a sequence's frames, one below the other, and the tile that animates them.

    The picture has no size unless all the frames are there and have the same size.
    """
    pictures = []
    for number in _frames_to_keep(node, size_of(node)):
        with _frame(node, number) as image:
            pictures.append(picture_of(image, needs_pixels=True))
    pixels = [picture.pixels for picture in pictures if picture.pixels is not None]
    if len(pixels) < len(pictures) or len({picture.size for picture in pictures}) > 1:
        return Picture(node.image.name), None
    strip = Picture.of(node.image.name, np.vstack(pixels))
    if len(pixels) > 1:
        return strip, strip_of(strip, len(pixels), seconds_of(node))
    return strip, None


@contextmanager
def _frame(node: Any, number: int) -> Iterator[Image]:
    path = bpy.path.abspath(node.image.filepath, library=node.image.library)
    in_name = number + 1 + node.image_user.frame_offset
    with borrowed_copy(node.image) as image:
        space, alpha_mode = image.colorspace_settings.name, image.alpha_mode
        image.source = "FILE"
        image.filepath = _LAST_NUMBER.sub(lambda digits: f"{in_name:0{len(digits[0])}}", path)
        image.colorspace_settings.name, image.alpha_mode = space, alpha_mode
        yield image
