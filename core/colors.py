"""Files and textures hold sRGB; Blender holds linear colours."""

from functools import cache

import numpy as np

from .arrays import Array, Floats

DEFAULT_GREY = (0.8, 0.8, 0.8)
GLASS_OPACITY = 0.4
"""The game cannot refract, so what light passes through is drawn this opaque."""
_STEPS = 65_535


def to_srgb(linear: Floats) -> Floats:
    curved = 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curved)


def to_linear(srgb: Floats) -> Floats:
    curved = ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4
    return np.where(srgb <= 0.04045, srgb / 12.92, curved)


def to_bytes(values: Floats, *, linear: bool) -> Array:
    """Return RGBA from 0 to 1 as bytes. Linear colours are converted to sRGB."""
    values = np.clip(np.nan_to_num(values), 0, 1)
    if linear:
        values[..., :3] = to_srgb(values[..., :3])
    return np.rint(values * 255).astype(np.uint8)


def to_bytes_quickly(linear: Floats) -> Array:
    """Convert linear colours as `to_bytes` does, but by a table.

    A value on the very edge between two bytes may get the other one.
    """
    steps = (np.clip(linear, 0, 1) * np.float32(_STEPS) + np.float32(0.5)).astype(np.uint16)
    pixels = _srgb_table().take(steps)
    pixels[..., 3] = (steps[..., 3].astype(np.uint32) + 128) // 257
    return pixels


@cache
def _srgb_table() -> Array:
    return np.rint(to_srgb(np.linspace(0, 1, _STEPS + 1)) * 255).astype(np.uint8)
