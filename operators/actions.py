"""Actions and their curves, in the Blenders that have slots and in those before."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Action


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
