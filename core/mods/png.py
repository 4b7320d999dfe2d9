"""Pixels as a PNG file. Blender bundles no library for it, and its own saving changes the image."""

import struct
import zlib

import numpy as np

from ..arrays import Array, Floats
from ..colors import to_srgb

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_SIZE = 16
_FIRST_DATA = 41


def encode_png(pixels: Array) -> bytes:
    """`pixels` is (height, width, 4) bytes of RGBA, from the top row down."""
    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each row starts with its filter: none
    rows[:, 1:] = pixels.reshape(height, -1)
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    return SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def to_bytes(values: Floats, *, linear: bool) -> Array:
    """RGBA from 0 to 1 as bytes. Linear colours are converted to sRGB."""
    values = np.clip(np.nan_to_num(values), 0, 1)
    if linear:
        values[..., :3] = to_srgb(values[..., :3])
    return np.rint(values * 255).astype(np.uint8)


def one_color(color: Array) -> Array:
    """The pixels of the texture that stands for a plain colour."""
    return np.tile(color, (_COLOR_SIZE, _COLOR_SIZE, 1))


def is_one_color(png: bytes) -> bool:
    """Whether a file is the texture of `one_color`, as `encode_png` writes it."""
    row_bytes = 1 + 4 * _COLOR_SIZE
    try:
        rows = zlib.decompressobj().decompress(png[_FIRST_DATA:], row_bytes * _COLOR_SIZE + 1)
    except zlib.error:
        return False
    return rows == (b"\0" + rows[1:5] * _COLOR_SIZE) * _COLOR_SIZE
