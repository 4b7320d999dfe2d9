"""Conversion from Blender's working colour space to the game's, which can differ from 5.0 on."""

import numpy as np
from mathutils import Color

from ...core.arrays import Floats
from ...core.geometry.vectors import apply

_PRIMARIES = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


def to_game_primaries(colors: Floats) -> Floats:
    """Convert linear rows that start with red, green and blue. Any alpha is kept."""
    primaries = [Color(row).from_scene_linear_to_rec709_linear()[:] for row in _PRIMARIES]
    if all(abs(primary[channel] - 1) < 1e-3 for channel, primary in enumerate(primaries)):
        return colors
    matrix = np.array(primaries).T
    rows = np.array(colors, np.float32).reshape(-1, colors.shape[-1])
    rows[:, :3] = apply(matrix, rows[:, :3])
    return rows.reshape(colors.shape)
