"""Actions and their curves, in the Blenders that have slots and in those before."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object


def curves_of(action: Any, slot: Any) -> Any:
    """Return the curves of an action's slot. An action before 4.4 has no slots."""
    if not hasattr(action, "slots"):
        return action.fcurves
    for layer in action.layers:
        for strip in layer.strips:
            if slot and (bag := strip.channelbag(slot)):
                return bag.fcurves
    return ()


def held_by(block: Any) -> Iterator[tuple[Action, Any]]:
    """Yield the actions that a data-block plays or has in its tracks, each with its slot."""
    if data := block.animation_data:
        for holder in (*(strip for track in data.nla_tracks for strip in track.strips), data):
            if holder.action:
                yield holder.action, getattr(holder, "action_slot", None)


def new_action(name: str, owner: Object) -> tuple[Action, Any, Callable[[str, int, str], FCurve]]:
    """Return a new action for an object, its slot, and a function that adds a curve to it.

    That function takes the data path, the index and the name of the curve's group.
    """
    action: Any = bpy.data.actions.new(name)
    holder, slot = action, None
    if hasattr(action, "slots"):
        slot = action.slots.new("OBJECT", owner.name)
        holder = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)

    def add_curve(path: str, index: int, group: str) -> FCurve:
        curve: FCurve = holder.fcurves.new(path, index=index)
        curve.group = holder.groups.get(group) or holder.groups.new(group)
        return curve

    return action, slot, add_curve
