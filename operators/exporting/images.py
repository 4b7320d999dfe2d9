"""An image's pixels as Blender holds them, whether on disk, packed, generated or just painted."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

from ...core.files import is_file, read_limited
from ...core.limits import MAX_FILE_BYTES
from ...core.looks import Picture
from ...core.mods.layout import absolute
from ...core.mods.png import SIGNATURE, to_bytes


def file_of(image: Image) -> Path | None:
    path = absolute(Path(bpy.path.abspath(image.filepath, library=image.library)))
    return path if image.source == "FILE" and image.filepath and is_file(path) else None


def outline_of(image: Image) -> Picture:
    """Without its pixels, which are slow to read."""
    file = file_of(image)
    is_repacked = image.packed_file and bytes(image.packed_file.data) != _content(file)
    return Picture(image.name, file=file, changed=bool(image.is_dirty or is_repacked or not file))


def picture_of(image: Image) -> Picture:
    """Without pixels if Blender has none, as when its file is gone. The image is not touched."""
    width, height = image.size
    if not width or not height:
        return Picture(image.name)
    values = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(values)  # type: ignore[attr-defined]
    values = values.reshape(height, width, -1)[::-1]
    pixels = np.ones((height, width, 4), np.float32)
    pixels[..., : 4 if image.channels == 4 else 3] = (
        values if image.channels > 2 else values[..., :1]
    )
    # Float images hold linear colour times alpha; byte images hold what the file would.
    linear = image.is_float and not image.colorspace_settings.is_data
    if linear and image.alpha_mode in ("STRAIGHT", "PREMUL"):
        np.divide(pixels[..., :3], pixels[..., 3:], out=pixels[..., :3], where=pixels[..., 3:] > 0)

    file = file_of(image)
    on_disk = _content(file)
    source = bytes(image.packed_file.data) if image.packed_file else on_disk
    current = None if image.is_dirty else source
    return Picture(
        image.name,
        to_bytes(pixels, linear=linear),
        file,
        changed=current is None or current != on_disk,
        png=current if current and current.startswith(SIGNATURE) else None,
    )


def _content(file: Path | None) -> bytes | None:
    try:
        return read_limited(file, MAX_FILE_BYTES) if file else None
    except OSError:
        return None
