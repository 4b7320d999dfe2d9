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
from .ground_floor import level_with_floor
from .mesh_instances import Instance

# In nodes: how far from exact a person places things.
_SLACK = 0.02


def bounds_of(instances: Sequence[Instance]) -> Floats | None:
    """Return the bounds of the instances in the scene, or None if they have no faces."""
    solid = [
        instance
        for instance in instances
        if instance.shape.model.face_count and not instance.unrendered
    ]
    ends = [
        bounds(apply(instance.matrix[:3], instance.shape.model.positions)) for instance in solid
    ]
    if not ends:
        return None
    return np.nan_to_num(bounds(np.vstack(ends)), posinf=0, neginf=0)


def node_under(box: Floats, origin: Origin, model: Collection) -> Floats:
    """Return the whole node under the middle, at the height where the model stands on its floor."""
    low, high = box
    place = np.floor((low + high) / 2 + 0.5 - 1e-4)
    standing = low[2]
    if origin is Origin.CENTER:
        standing = standing + 0.5
    is_in_a_node = (
        round(standing) - _SLACK <= standing
        and (high - low)[2] + standing - round(standing) <= 1 + _SLACK
    )
    if settings(model).placement == Placement.WALL:
        middle = (low[2] + high[2]) / 2
        if origin is Origin.FLOOR:
            middle = middle - 0.5
        place[2] = round(middle)
    elif abs(standing - round(standing)) < _SLACK or (
        is_in_a_node and origin is Origin.CENTER and low[2] < round(standing)
    ):
        place[2] = round(standing)
    else:
        place[2] = standing
    return place + 0.0


def first_placement(
    model: Collection,
    box: Floats,
    options: ExportOptions,
    origin: Origin | None,
    start: Vector,
    instances: Sequence[Instance],
) -> tuple[ExportOptions, Floats]:
    """Return the options and the Instance Offset for a new model, whose offset is `start` now."""
    stored = settings(model)
    offset = np.array(start)
    low, high = box - offset
    is_centred = -0.5 - _SLACK <= low[2] < -_SLACK and high[2] <= 0.5 + _SLACK
    if stored.first_origin != "AUTO":
        origin = Origin(stored.first_origin)
    is_chosen = bool(origin)
    if not origin:
        origin = Origin.CENTER if is_centred else Origin.FLOOR
    if not offset.any():
        under = node_under(box, origin, model)
        is_large = (high - low)[:2].max() > 2 * NODE_REACH
        holds_origin = (low[:2] <= 0).all() and (high[:2] >= 0).all()
        if is_large and holds_origin:
            offset[:2] = 0
        else:
            offset[:2] = under[:2]
        is_off_the_ground = low[2] > 1 - _SLACK or high[2] < -0.5
        is_sunk = not is_chosen and low[2] < -_SLACK and not is_centred
        if is_off_the_ground or is_sunk:
            offset[2] = under[2]
        else:
            offset[2] = 0
    center_height = 0.5 if origin is Origin.FLOOR else 0
    reach = np.abs(box - offset - (0, 0, center_height)).max()
    target = options.space.target
    if stored.first_target != "AUTO":
        target = Target(stored.first_target)
    elif target is Target.NODE and reach > NODE_REACH + _SLACK:
        target = Target.STRUCTURE
    if target is Target.STRUCTURE and origin is Origin.FLOOR and not start.length:
        offset[2] = level_with_floor(instances, offset[2])
    return replace(options, space=replace(options.space, target=target, origin=origin)), offset
