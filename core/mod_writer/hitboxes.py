"""The boxes that players collide with and point at."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.limits import ENTITY_BOX_REACH, NODE_BOX_REACH
from ..finding_codes import Code
from ..findings import Findings
from ..geometry.box_fitting import GRID_STEP, fit_boxes, volume_of
from ..geometry.coordinate_spaces import to_game
from ..geometry.vectors import apply, bounds
from ..model import Model
from ..options import Boxes, ExportOptions, Space
from .registrations import kind_of

# In nodes. A model that is thinner than this is a sheet.
_FLAT = 1 / 64
# One box is far too large if this much of it is empty, in cubic nodes: a corner stair lacks 1/8.
_EMPTY_VOLUME = 0.1
# So is one with this share of it empty, unless that is too little for a player to notice.
_EMPTY_SHARE = 0.2
_UNNOTICED_VOLUME = 0.02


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
        made = bounds(in_game.positions).reshape(1, 6)
        if options.boxes is Boxes.FIT and not is_entity:
            made = fit_boxes(in_game, options.max_boxes)
        elif options.boxes is Boxes.AUTO and not is_entity:
            made = _fitted_if_better(in_game, _with_thickness(made), options.max_boxes)
        made = _with_thickness(made)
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


def _fitted_if_better(in_game: Model, whole: Floats, limit: int) -> Floats:
    """Return fitted boxes if the one box around the whole model is far too large."""
    volume = volume_of(whole)
    if volume < _UNNOTICED_VOLUME:
        return whole
    low, high = np.tile(whole[0, :3], 2), np.tile(whole[0, 3:], 2)
    fitted = np.clip(fit_boxes(in_game, limit), low, high)
    allowed = np.clip(_EMPTY_SHARE * volume, _UNNOTICED_VOLUME, _EMPTY_VOLUME)
    if volume - volume_of(fitted) > allowed:
        return fitted
    return whole


def _with_thickness(boxes: Floats) -> Floats:
    """Thicken the box of a sheet towards the node's centre, so that it can be pointed at."""
    if len(boxes) > 1:
        return boxes
    low, high = boxes[:, :3], boxes[:, 3:]
    is_flat = high - low < _FLAT
    grows_down = is_flat & (low > 0)
    grows_up = is_flat & ~grows_down
    return np.hstack(
        [np.where(grows_down, high - GRID_STEP, low), np.where(grows_up, low + GRID_STEP, high)]
    )


def boxes_within(cell: Sequence[int], marked: Sequence[Floats], space: Space) -> Floats:
    """Return what a structure's part holds of the marked boxes, about its own middle."""
    matrix = to_game(space)[:3]
    boxes = np.clip([bounds(apply(matrix, corners)) - cell for corners in marked], -0.5, 0.5)
    return boxes[(boxes[:, 1] - boxes[:, 0] > 1e-4).all(axis=1)].reshape(-1, 6)
