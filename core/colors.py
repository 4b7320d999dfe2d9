"""Files and textures hold sRGB; Blender holds linear colours."""

import numpy as np

from .arrays import Floats


def to_srgb(linear: Floats) -> Floats:
    curved = 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curved)


def to_linear(srgb: Floats) -> Floats:
    curved = ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4
    return np.where(srgb <= 0.04045, srgb / 12.92, curved)
