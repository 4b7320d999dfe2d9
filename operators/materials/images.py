"""An image as Blender shows it, whether on disk, packed, generated or just painted."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ...core.arrays import Array, blocks
from ...core.colors import to_bytes
from ...core.files import is_file, read_limited
from ...core.limits import MAX_FILE_BYTES
from ...core.mod_folders import absolute
from ...core.slot_appearance import Alpha, Picture, alpha_of
from ...core.textures import png
from .color_spaces import to_game_primaries

_TARGA_HEADER = 18
# Blender hands out pixels only as floats, at 16 bytes each.
_FEW_PIXELS = 1 << 16


def file_of(image: Image) -> Path | None:
    """Return the file that an image is read from, or None if there is no such file."""
    if image.source != "FILE" or not image.filepath:
        return None
    path = absolute(Path(bpy.path.abspath(image.filepath, library=image.library)))
    return path if is_file(path) else None


def is_open(file: Path) -> bool:
    """Return whether any of Blender's images is read from this file."""
    return any(file.name in image.filepath and file_of(image) == file for image in bpy.data.images)


def is_srgb(image: Image) -> bool:
    return str(image.colorspace_settings.name) == "sRGB"


def is_readable(image: Image) -> bool:
    """Return whether an image's pixels say what it shows. If not, it has to be rendered."""
    if image.source in ("TILED", "MOVIE"):
        return False
    if is_srgb(image) and image.alpha_mode != "PREMUL":
        return True
    return bool(image.colorspace_settings.is_data or image.is_float or not all(image.size))


def outline_of(image: Image) -> Picture:
    """Return an image's picture without its pixels, which are slow to read."""
    file = file_of(image)
    is_repacked = image.packed_file and bytes(image.packed_file.data) != _content(file)
    return Picture(image.name, file=file, changed=bool(image.is_dirty or is_repacked or not file))


def picture_of(image: Image, *, needs_pixels: bool = False) -> Picture:
    """Return an image's picture, without changing the image.

    The picture has no size if Blender has no pixels, as when the file is gone.
    """
    file = None
    if is_srgb(image):
        file = file_of(image)
    on_disk = _content(file)
    stored = on_disk
    if image.packed_file:
        stored = bytes(image.packed_file.data)
    current = None
    if is_srgb(image) and not image.is_dirty:
        current = stored
    encoded = None
    if current:
        encoded = png.usable_file(current)
    is_small = (
        encoded
        and encoded.startswith(png.SIGNATURE)
        and math.prod(png.size_of(encoded)) <= _FEW_PIXELS
    )
    if encoded and not (needs_pixels or is_small):
        picture = _read_sparingly(image, encoded)
    else:
        picture = _read_whole(image)
    if not all(picture.size):
        return picture
    if image.alpha_mode == "NONE" and encoded and png.may_have_alpha(encoded):
        picture = replace(picture, alpha=Alpha.BLEND)  # Blender does not tell what the file has
    changed = current is None or current != on_disk
    return replace(
        picture,
        encoded=encoded,
        file=file,
        changed=changed,
        has_gamma=encoded not in (None, current),
    )


def pixels_to_store(image: Image) -> Array | None:
    """Return the pixels for a file that other programs read.

    An image that holds data keeps its numbers as they stand.
    """
    if not all(image.size):
        return None
    return _pixels(image, shows_data=False)


def packed_image(name: str, content: bytes) -> Image:
    """Return a new image that holds a file's content. Its clear pixels keep their colours."""
    image: Any = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=content, data_len=len(content))
    image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
    return image


def read_pixels(content: bytes) -> Array | None:
    """Return the pixels in an image file's content, or None if Blender cannot read it."""
    if not content:
        return None
    image = packed_image("Luanti OBJ texture", content)
    try:
        if not all(image.size):
            return None
        return _pixels(image)
    finally:
        bpy.data.images.remove(image)


@contextmanager
def borrowed_copy(image: Image) -> Iterator[Image]:
    """Yield a copy of an image, and remove it afterwards."""
    copy = image.copy()
    try:
        yield copy
    finally:
        bpy.data.images.remove(copy)


def _read_whole(image: Image) -> Picture:
    if not all(image.size):
        return Picture(image.name)
    return Picture.of(image.name, _pixels(image))


def _read_sparingly(image: Image, encoded: bytes) -> Picture:
    """Read only the size, the alpha and a thumbnail of an image whose file can be copied."""
    with borrowed_copy(image) as copy:
        width, height = copy.size
        if width * height <= _FEW_PIXELS:
            return replace(_read_whole(copy), name=image.name)
        alpha = Alpha.OPAQUE
        if png.may_have_alpha(encoded):
            alpha = _alpha_in(copy)
        step = math.ceil(math.sqrt(width * height / _FEW_PIXELS))
        copy.scale(max(width // step, 1), max(height // step, 1))
        return Picture(image.name, (width, height), alpha, thumbnail=_pixels(copy))


def _alpha_in(copy: Image) -> Alpha:
    """Return the kind of alpha that an image has.

    Blender writes a raw Targa file as the bytes that it holds, which are read row by row.
    """
    width, height = copy.size
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pixels.tga")
        copy.file_format = "TARGA_RAW"
        options = {}
        if bpy.app.version >= (4, 5):
            options["save_copy"] = True
        copy.save(filepath=str(path), **options)
        with path.open("rb") as stream:
            if stream.read(_TARGA_HEADER)[16] != 32:
                return Alpha.OPAQUE
            rows = (np.frombuffer(stream.read(4 * width), np.uint8) for _ in range(height))
            return max(alpha_of(row[3::4]) for row in rows)


def _pixels(image: Image, *, shows_data: bool = True) -> Array:
    width, height = image.size
    values = np.empty((width * height, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())  # type: ignore[attr-defined]
    is_data = image.colorspace_settings.is_data
    # Float images hold linear colour times alpha; byte images hold what the file would.
    is_linear = image.is_float
    if is_data:
        is_linear = shows_data
    is_multiplied = image.is_float and not is_data and image.alpha_mode in ("STRAIGHT", "PREMUL")
    pixels = np.empty((width * height, 4), np.uint8)
    for block in blocks(len(values)):
        own = values[block]
        rows = np.ones((len(own), 4), np.float32)
        if image.channels == 4:
            rows[:] = own
        elif image.channels > 2:
            rows[:, :3] = own
        else:
            rows[:, :3] = own[:, :1]
        if is_multiplied:
            np.divide(rows[:, :3], rows[:, 3:], out=rows[:, :3], where=rows[:, 3:] > 0)
        if is_linear:
            rows = to_game_primaries(rows)
        pixels[block] = to_bytes(rows, linear=is_linear)
    return pixels.reshape(height, width, 4)[::-1]


def _content(file: Path | None) -> bytes | None:
    if not file:
        return None
    try:
        return read_limited(file, MAX_FILE_BYTES)
    except OSError:
        return None
