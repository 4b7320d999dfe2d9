"""Where a model stands, and what follows from that: its origin, and whether it is a structure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Collection
from mathutils import Vector

from ...core.arrays import Floats
from ...core.engine.limits import NODE_REACH
from ...core.geometry.vectors import apply, bounds
from ...core.model_settings import Placement
from ...core.options import ExportOptions, Origin, Target
from ..settings.blend_data import settings
from .mesh_instances import Instance

# In nodes: how far from exact a person places things.
_SLACK = 0.02


def bounds_of(instances: Sequence[Instance]) -> Floats | None:
    """In the scene; None if they have no faces."""
    solid = [
        instance
        for instance in instances
        if instance.shape.model.face_count and not instance.unrendered
    ]
    ends = [
        bounds(apply(instance.matrix[:3], instance.shape.model.positions)) for instance in solid
    ]
    return np.nan_to_num(bounds(np.vstack(ends)), posinf=0, neginf=0) if ends else None


def node_under(box: Floats, origin: Origin, model: Collection) -> Floats:
    """The whole node under the middle, at the height where the model stands on its floor."""
    low, high = box
    place = np.floor((low + high) / 2 + 0.5 - 1e-4)
    standing = low[2] + (0.5 if origin is Origin.CENTER else 0)
    is_in_a_node = (
        round(standing) - _SLACK <= standing
        and (high - low)[2] + standing - round(standing) <= 1 + _SLACK
    )
    if settings(model).placement == Placement.WALL:
        place[2] = round((low[2] + high[2]) / 2 - (0.5 if origin is Origin.FLOOR else 0))
    elif abs(standing - round(standing)) < _SLACK or (
        is_in_a_node and origin is Origin.CENTER and low[2] < round(standing)
    ):
        place[2] = round(standing)
    else:
        place[2] = standing
    return place + 0.0


def first_placement(
    model: Collection, box: Floats, options: ExportOptions, origin: Origin | None, start: Vector
) -> tuple[ExportOptions, Floats]:
    """The options and the Instance Offset for a new model, whose offset is `start` so far."""
    stored, offset = settings(model), np.array(start)
    low, high = box - offset
    is_centred = -0.5 - _SLACK <= low[2] < -_SLACK and high[2] <= 0.5 + _SLACK
    if stored.first_origin != "AUTO":
        origin = Origin(stored.first_origin)
    is_chosen, origin = bool(origin), origin or (Origin.CENTER if is_centred else Origin.FLOOR)
    if not offset.any():
        under = node_under(box, origin, model)
        is_large = (high - low)[:2].max() > 2 * NODE_REACH
        holds_origin = (low[:2] <= 0).all() and (high[:2] >= 0).all()
        offset[:2] = 0 if is_large and holds_origin else under[:2]
        is_off_the_ground = low[2] > 1 - _SLACK or high[2] < -0.5
        is_sunk = not is_chosen and low[2] < -_SLACK and not is_centred
        offset[2] = under[2] if is_off_the_ground or is_sunk else 0
    reach = np.abs(box - offset - (0, 0, 0.5 if origin is Origin.FLOOR else 0)).max()
    usual = Target.STRUCTURE if reach > NODE_REACH + _SLACK else options.space.target
    usual = options.space.target if options.space.target is not Target.NODE else usual
    target = usual if stored.first_target == "AUTO" else Target(stored.first_target)
    return replace(options, space=replace(options.space, target=target, origin=origin)), offset
