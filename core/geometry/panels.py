"""Flat rectangles in the game's space, of which plants, signs and sprites are made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..model import Model, model_of_faces
from .node_box_mesh import SIDES, TO_FILE
from .node_turns import X, Z, turn
from .vectors import apply, unit

_STEPS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_WHOLE_TEXTURE = (_STEPS + 1) / 2


@dataclass(frozen=True, eq=False)
class Panel:
    corners: Floats
    """Seen from the front, they go anticlockwise from the bottom left."""
    uvs: Floats

    @classmethod
    def facing(cls, side: str, width: float = 1, height: float = 1, out: float = 0) -> Self:
        """Return a panel that lies as one side of a node does, at `out` from the node's middle."""
        normal, right, up = np.array(SIDES[side])
        across, along = _STEPS[:, :1] * width / 2, _STEPS[:, 1:] * height / 2
        return cls(normal * out + across * right + along * up, _WHOLE_TEXTURE)

    @classmethod
    def standing(cls, width: float, height: float) -> Self:
        """Return a panel that stands on the node's floor, across its middle."""
        return cls.facing("Front", width, height).moved((0, height / 2 - 0.5, 0))

    def moved(self, offset: ArrayLike) -> Self:
        return replace(self, corners=self.corners + np.array(offset))

    def transformed(self, matrix: Floats) -> Self:
        """Return the panel with a 3x3 matrix applied about the node's middle."""
        return replace(self, corners=apply(matrix, self.corners))

    def swivelled(self, degrees: float) -> Self:
        """Return the panel turned about the vertical, from +X towards +Z."""
        return self.transformed(turn(X, Z, degrees))

    def showing(self, left: float, top: float, right: float, bottom: float) -> Self:
        """Return the panel with a part of its texture, measured from the texture's top left."""
        size = np.array([right - left, bottom - top])
        return replace(self, uvs=_WHOLE_TEXTURE * size + (left, 1 - bottom))


def box_sides(width: float, height: float, depth: float) -> list[Panel]:
    """Return the sides of a box about the node's middle, in the order of a node's tiles."""
    stretch = np.diag([width, height, depth])
    return [Panel.facing(side, out=0.5).transformed(stretch) for side in SIDES]


def model_of_panels(panels: Sequence[Panel]) -> Model:
    """Return a model of one slot, in a file's space."""
    corners = (np.array([panel.corners for panel in panels]) * TO_FILE).astype(np.float32)
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]))
    uvs = np.vstack([panel.uvs for panel in panels], dtype=np.float32)
    numbers = np.arange(4 * len(panels), dtype=np.int32)
    return model_of_faces(
        tables=(corners.reshape(-1, 3), uvs, normals),
        corners=(numbers, numbers, numbers // 4),
        offsets=np.arange(len(panels) + 1, dtype=np.int32) * 4,
    )
