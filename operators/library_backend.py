"""What Blender does for the core."""

import numpy as np
from mathutils.geometry import tessellate_polygon

from ..core.arrays import Floats, Ints
from ..core.library_backend import Backend
from .materials.images import read_pixels


def _cut_outline(points: Floats) -> Ints:
    return np.array(tessellate_polygon([points.tolist()]), np.int32)


BACKEND = Backend(read_pixels, _cut_outline)
