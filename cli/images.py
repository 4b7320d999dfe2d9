"""Reading and writing image files, which inside Blender is Blender's job."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from ..core.arrays import Array
from ..core.files import read_limited
from ..core.limits import MAX_FILE_BYTES


def read_pixels(file: Path) -> Array | None:
    """RGBA bytes from the top row down; None if it is no image."""
    try:
        with Image.open(io.BytesIO(read_limited(file, MAX_FILE_BYTES))) as image:
            return np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
