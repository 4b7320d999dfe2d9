"""How much of the ground a model hides from a sun that is straight overhead."""

import numpy as np

from ..model import Model
from .triangles import corner_points, fan
from .vectors import bounds
from .voxels import TOLERANCE, surface_cells

_CELLS_PER_NODE = 16
_THIN_COVER = 1 / 3
# In nodes. This bounds the time that the test takes; a wider model is taken to cast a shadow.
_MAX_WIDTH = 16


def is_thin(in_game: Model) -> bool:
    """Return whether a model, seen from above, covers little of every node that it stands in."""
    triangles = np.stack(corner_points(in_game, fan(in_game.face_offsets)), axis=1)
    low, high = bounds(triangles.reshape(-1, 3))
    if not (high - low)[::2].max() <= _MAX_WIDTH:
        return False
    first = np.floor(low + 0.5 + TOLERANCE) - 0.5
    nodes = np.maximum(np.ceil(high - TOLERANCE - first), 1).astype(int)
    xs, zs = (
        first[k] + np.arange(nodes[k] * _CELLS_PER_NODE + 1) / _CELLS_PER_NODE for k in (0, 2)
    )
    covered = surface_cells(triangles, [xs, np.array([low[1] - 1, high[1] + 1]), zs])
    by_node = covered.reshape(nodes[0], _CELLS_PER_NODE, nodes[2], _CELLS_PER_NODE)
    return bool(by_node.mean(axis=(1, 3)).max() < _THIN_COVER)
