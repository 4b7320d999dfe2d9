"""The boxes of a model that consists of nothing but cuboids."""

import numpy as np

from ..arrays import Floats, group_by
from ..model import Model, take_faces
from .connected_faces import components
from .normals import face_area_vectors
from .vectors import bounds

_TOLERANCE = 1e-5


def exact_boxes(model: Model) -> Floats | None:
    """Return a box for each loose part, or None if any part is not a cuboid along the axes.

    A box is a row of its lowest and then its highest corner. It may be flat.
    """
    parts = components(model.face_sizes, model.corner_positions)
    boxes = []
    for faces in group_by(parts, int(parts.max()) + 1):
        box = _box_of(take_faces(model, faces))
        if box is None:
            return None
        if np.count_nonzero(box[1] - box[0] > _TOLERANCE) >= 2:
            boxes.append(tuple(box.ravel()))
    # The two sides of a flat box are separate parts.
    return np.array(list(dict.fromkeys(boxes)))


def _box_of(part: Model) -> Floats | None:
    """Return a part's bounds if its faces lie in their sides and cover them."""
    points = part.positions[part.corner_positions]
    box = bounds(points)
    is_in_side = np.abs(np.hstack([points - box[0], points - box[1]])) <= _TOLERANCE
    if not np.logical_and.reduceat(is_in_side, part.face_offsets[:-1]).any(axis=1).all():
        return None
    size = box[1] - box[0]
    areas = np.roll(size, 1) * np.roll(size, 2)
    covered = np.abs(face_area_vectors(part)).sum(axis=0) / 2
    side_counts = [2]
    if size.min() <= _TOLERANCE:
        side_counts.append(1)
    if any(np.allclose(covered, count * areas, 1e-3, _TOLERANCE) for count in side_counts):
        return box
    return None
