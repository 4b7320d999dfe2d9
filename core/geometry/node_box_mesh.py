"""Boxes as the 5.18 client draws a node box: six tiles, projected from the node's sides."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model import Model, Slot, model_of_faces

# For each tile, in the game's space: the way that its faces look, and its texture's right and up.
SIDES = {
    "Top": ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    "Bottom": ((0, -1, 0), (1, 0, 0), (0, 0, -1)),
    "Right": ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "Left": ((-1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "Back": ((0, 0, 1), (-1, 0, 0), (0, 1, 0)),
    "Front": ((0, 0, -1), (1, 0, 0), (0, 1, 0)),
}
TO_FILE = np.array([-1, 1, 1], np.float32)


def cuboids(boxes: Sequence[Sequence[float]]) -> Model:
    """Return a model of the boxes, in a file's space.

    Each box has eight vertices, and lacks the faces that have no area.
    """
    normals, right, up = np.array(list(SIDES.values())).transpose(1, 0, 2)
    steps = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    is_high = normals[:, None] + steps[:, :1] * right[:, None] + steps[:, 1:] * up[:, None] > 0
    ends = np.array(boxes, np.float32).reshape(-1, 2, 3)
    bits = np.arange(8)[:, None] >> np.arange(3) & 1
    points = np.where(bits, ends[:, 1:], ends[:, :1])
    vertices = (is_high << np.arange(3)).sum(axis=-1)

    # By side first, so that each slot's faces stand together.
    sizes = ends[:, 1] - ends[:, 0]
    sides, owners = np.nonzero(((sizes > 0) | (normals[:, None] != 0)).all(axis=-1))
    corners = points[owners[:, None], vertices[sides]]
    uvs = np.stack([(corners * axis[sides, None]).sum(axis=-1) + 0.5 for axis in (right, up)], -1)
    numbers = np.arange(4 * len(sides), dtype=np.int32)
    model = model_of_faces(
        tables=(
            points.reshape(-1, 3) * TO_FILE,
            uvs.reshape(-1, 2).astype(np.float32),
            (normals * TO_FILE).astype(np.float32),
        ),
        corners=(
            (8 * owners[:, None] + vertices[sides]).ravel().astype(np.int32),
            numbers,
            sides.repeat(4).astype(np.int32),
        ),
        offsets=np.arange(len(sides) + 1, dtype=np.int32) * 4,
    )
    return replace(model, slots=tuple(map(Slot, SIDES)), face_slots=sides.astype(np.int32))
