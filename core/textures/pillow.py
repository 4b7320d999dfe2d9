"""Reading image files outside Blender."""

import io

import numpy as np

from ..arrays import Array


def read_pixels(content: bytes) -> Array | None:
    # Imported here, since Blender has no Pillow and never comes this way.
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content)) as image:
            return np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
