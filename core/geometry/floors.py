"""Finding the level surfaces of a model that are large enough to furnish."""

import numpy as np

from ..arrays import Floats
from .vectors import cross, unit

HEADROOM = 1.75
"""In nodes: what a player needs to stand."""
_LEAST_AREA = 6
_HIGHEST_GROUND_FLOOR = 1.5
_HIGHEST_PAVING = 0.25


def level_areas(triangles: Floats, up: int) -> dict[float, float]:
    """Return the area that faces straight up at each height, of (n, 3, 3) triangles."""
    normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    is_level = unit(normals)[:, up] > 0.9999
    heights = triangles[is_level, 0, up].astype(np.float64).round(4)
    levels, numbers = np.unique(heights, return_inverse=True)
    areas = np.bincount(numbers, normals[is_level, up] / 2, len(levels))
    return dict(zip(levels.tolist(), areas.tolist(), strict=True))


def ground_floor(triangles: Floats) -> float | None:
    """Return the height of a building's ground floor, or None if it is no building. Z is up.

    The seat of a sofa or the top of a table is too small, or has no walls rising above it.
    """
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    least_area = max(_LEAST_AREA, (high - low)[:2].prod() / 4)
    floors = {
        height: area
        for height, area in level_areas(triangles, 2).items()
        if area >= least_area
        and height - low[2] < _HIGHEST_GROUND_FLOOR
        and (high[2] - height >= HEADROOM or height - low[2] <= _HIGHEST_PAVING)
    }
    return max(floors, key=floors.__getitem__, default=None)
