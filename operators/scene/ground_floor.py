"""Choosing a new structure's origin so that what is placed on its ground floor stands on it."""

from collections.abc import Sequence

import numpy as np

from ...core.geometry.floors import ground_floor
from ...core.geometry.triangles import corner_points, fan
from ...core.geometry.vectors import apply
from .mesh_instances import Instance


def level_with_floor(instances: Sequence[Instance], height: float) -> float:
    """Return the height of the origin, raised by less than a node to put the floor on the grid."""
    triangles = []
    for instance in instances:
        model = instance.shape.model
        if model.face_count and not instance.unrendered:
            corners = corner_points(model, fan(model.face_offsets))
            placed = np.stack([apply(instance.matrix[:3], each) for each in corners], axis=1)
            if np.linalg.det(instance.matrix) < 0:
                placed = placed[:, ::-1]
            triangles.append(placed)
    if not triangles or (floor := ground_floor(np.concatenate(triangles))) is None:
        return height
    return height + round(floor - height, 4) % 1
