"""The boxes that players collide with and point at."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.limits import ENTITY_BOX_REACH, NODE_BOX_REACH
from ..finding_codes import Code
from ..findings import Findings
from ..geometry.box_fitting import fit_boxes
from ..geometry.coordinate_spaces import to_game
from ..geometry.vectors import apply, bounds
from ..model import Model
from ..options import Boxes, ExportOptions, Space
from .registrations import kind_of


class MarkedBoxes(NamedTuple):
    """The corners of each object that is marked as a box, in Blender's space."""

    collision: Sequence[Floats] = ()
    selection: Sequence[Floats] = ()


def plan_boxes(
    in_game: Model, marked: MarkedBoxes, options: ExportOptions, findings: Findings
) -> tuple[Floats, Floats]:
    """Return the collision boxes and the selection boxes, in nodes."""
    matrix = to_game(options.space)[:3]
    collision, selection = (
        np.array([bounds(apply(matrix, corners)).ravel() for corners in kind]) for kind in marked
    )
    is_entity = not kind_of(options.space.target).has_node
    if not (len(collision) and len(selection)):
        # An entity has only one box, so there is nothing to fit.
        if options.boxes is Boxes.FIT and not is_entity:
            made = fit_boxes(in_game, options.max_boxes)
        else:
            made = bounds(in_game.positions).reshape(1, 6)
        collision, selection = (boxes if len(boxes) else made for boxes in (collision, selection))

    reach = float(np.abs(np.vstack([collision, selection])).max())
    limit = NODE_BOX_REACH
    if is_entity:
        limit = ENTITY_BOX_REACH
    if not np.isfinite(reach):
        findings.refuse(Code.NOT_FINITE, "A box has a corner that is not a finite number.")
    if reach > limit + 1e-3:
        message = (
            f"A box reaches {reach:.3g} nodes from the centre; past ±{limit} the game can miss "
            "it when pointing or colliding."
        )
        findings.add(Code.BOX_TOO_LARGE, message)
    return collision, selection


def boxes_within(cell: Sequence[int], marked: Sequence[Floats], space: Space) -> Floats:
    """Return what a structure's part holds of the marked boxes, about its own middle."""
    matrix = to_game(space)[:3]
    boxes = np.clip([bounds(apply(matrix, corners)) - cell for corners in marked], -0.5, 0.5)
    return boxes[(boxes[:, 1] - boxes[:, 0] > 1e-4).all(axis=1)].reshape(-1, 6)
