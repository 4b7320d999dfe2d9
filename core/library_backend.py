"""Decoding images and triangulating polygons, by Blender or by the pip package's libraries."""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array, Floats, Ints


class Backend(NamedTuple):
    read_pixels: Callable[[bytes], Array | None]
    """Returns the pixels in an image file's content, or None if there are none."""
    cut_outline: Callable[[Floats], Ints]
    """Returns the corners of the triangles that fill an (n, 2) outline, wound either way."""


# The extension has neither of these libraries, and never calls these two functions.
def _read_pixels(content: bytes) -> Array | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content)) as image:
            return np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def _cut_outline(points: Floats) -> Ints:
    import mapbox_earcut

    return mapbox_earcut.triangulate_float64(points, np.array([len(points)], np.uint32))


_given: Backend | None = None


def use_backend(own: Backend | None) -> None:
    global _given
    _given = own


def backend() -> Backend:
    return _given or Backend(_read_pixels, _cut_outline)
