"""The toolkit outside Blender. The extension has neither these libraries nor this module."""

import io

import mapbox_earcut
import numpy as np

from .arrays import Array, Floats, Ints
from .library_backend import Backend


def read_pixels(content: bytes) -> Array | None:
    from PIL import Image  # slow to import, and seldom needed

    try:
        with Image.open(io.BytesIO(content)) as image:
            return np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def cut_outline(points: Floats) -> Ints:
    return mapbox_earcut.triangulate_float64(points, np.array([len(points)], np.uint32))


BACKEND = Backend(read_pixels, cut_outline)
