"""Which actions belong to a model. Blender ties an action only to whatever plays it just now."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Action, Collection, Object

from ...core.text import unique_names
from ..actions import curves_of, held_by
from ..settings.blend_data import settings
from .influences import armatures_among, constraints_of

TIMELINE = "scene"
_BONE = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')
_OF_OBJECTS = ("pose.", "location", "rotation_", "scale", "delta_")
_CURVES_TO_JUDGE_BY = 24


@dataclass(frozen=True)
class Clip:
    """An action as a model plays it, or with no action, the timeline as it plays now."""

    name: str
    action: Action | None
    frames: range
    slots: dict[Any, Any] = field(default_factory=dict)
    """The data-blocks that play the action, each with its slot. Before 4.4 that is None."""
    is_playing: bool = False
    """Whether it is what Blender's timeline shows."""
    is_included: bool = True
    loops: bool = True


def clips_of(model: Collection, influences: Sequence[Any]) -> list[Clip]:
    """Return the clips that may move a model, by name, with the user's ticks."""
    animated = [block for block in influences if block.animation_data]
    if not (animated or armatures_among(influences)):
        return []
    players = _Library(influences).players()
    playing = {action for block in animated for action in _playing(block)}
    clips = [
        Clip(action.name, action, _frames_of(action, slots), slots, playing == {action})
        for action, slots in sorted(players.items(), key=lambda item: item[0].name_full)
    ]
    is_driven = any(block.animation_data.drivers for block in animated)
    if len(playing) > 1 or (is_driven and not clips):
        clips.append(Clip(TIMELINE, None, _scene_frames(), is_playing=True))
    names = unique_names(clip.name for clip in clips)
    return [
        _ticked(model, replace(clip, name=name)) for clip, name in zip(clips, names, strict=True)
    ]


def row_of(model: Collection, clip: Clip) -> Any:
    """Return the settings that a model stores for a clip, if it has any."""
    rows = settings(model).animations
    is_timeline = clip.action is None
    return next((r for r in rows if (r.action, r.is_timeline) == (clip.action, is_timeline)), None)


class _Library:
    """The file's actions, as they bear on one model."""

    def __init__(self, influences: Sequence[Any]) -> None:
        self._influences = influences
        self._objects = [each for each in influences if isinstance(each, Object)]

    def players(self) -> dict[Action, dict[Any, Any]]:
        """Return the model's actions, each with the data-blocks that play it and their slots."""
        players: dict[Action, dict[Any, Any]] = {}
        for block in self._influences:
            for action, slot in held_by(block):
                if curves_of(action, slot):
                    players.setdefault(action, {})[block] = slot
        steps = (step for member in self._objects for step in constraints_of(member))
        in_constraints = {step.action for step in steps if step.type == "ACTION"}
        for action in bpy.data.actions:
            if action in in_constraints:
                continue
            slots = players.get(action, {})
            for slot in getattr(action, "slots", [None]):
                if slot not in slots.values() and (player := self._player(action, slot)):
                    players.setdefault(action, slots).setdefault(player, slot)
        return players

    def _player(self, action: Any, slot: Any) -> Object | None:
        """Return the object that a slot was made for, which nothing in the model plays now."""
        curves = curves_of(action, slot)
        if not curves or (slot and slot.target_id_type not in ("OBJECT", "UNSPECIFIED")):
            return None
        step = max(len(curves) // _CURVES_TO_JUDGE_BY, 1)
        paths = [curves[number].data_path for number in range(0, len(curves), step)]
        if not (slot or any(path.startswith(_OF_OBJECTS) for path in paths)):
            return None  # before 4.4, an action that was never played does not say what it is for
        bones = {bpy.utils.unescape_identifier(m[1]) for m in map(_BONE.match, paths) if m}
        if bones:
            armatures = armatures_among(self._objects)
            fitting = [each for each in armatures if _share_in(each, bones) > 0.5]
        else:
            fitting = [each for each in self._objects if _has_own_keys(each)]
        name = slot.name_display if slot else ""
        holder = self._holders.get((action, slot))
        if holder:
            fitting = [each for each in fitting if _is_twin(each, holder)]
        elif name in bpy.data.objects and not bones:
            fitting = [each for each in self._objects if each.name == name]
        named = [each for each in fitting if each.name == name]
        if named or len(fitting) == 1 or bones:
            return max(named or fitting, key=lambda each: _share_in(each, bones), default=None)
        return None

    @cached_property
    def _holders(self) -> dict[tuple[Action, Any], Object]:
        others = set(bpy.data.objects) - set(self._objects)
        return {held: member for member in others for held in held_by(member)}


def _share_in(armature: Object, bones: set[str]) -> float:
    return sum(name in armature.pose.bones for name in bones) / max(len(bones), 1)


def _has_own_keys(member: Object) -> bool:
    """Return whether an object is keyed as a whole, and not only in its bones."""
    curves = (curve for held in held_by(member) for curve in curves_of(*held))
    return not member.pose and any(curves)


def _is_twin(member: Any, holder: Any) -> bool:
    """Return whether an armature shares another's actions: it has its bones, and no tracks."""
    if not (member.pose and holder.pose) or (
        member.animation_data and member.animation_data.nla_tracks
    ):
        return False
    return bool(member.pose.bones.keys() == holder.pose.bones.keys())


def _playing(block: Any) -> Iterator[Action]:
    data = block.animation_data
    holders = [data]
    if data.use_nla:
        solo = [track for track in data.nla_tracks if track.is_solo]
        tracks = solo or [track for track in data.nla_tracks if not track.mute]
        holders += [strip for track in tracks for strip in track.strips if not strip.mute]
    for holder in holders:
        if holder.action and curves_of(holder.action, getattr(holder, "action_slot", None)):
            yield holder.action


def _frames_of(action: Action, slots: dict[Any, Any]) -> range:
    first, last = (round(frame, 3) for frame in action.frame_range[:])
    curves = [curve for slot in slots.values() for curve in curves_of(action, slot)]
    if last - first <= 1 and not action.use_frame_range:
        if any(each.modifiers for each in curves):
            return _scene_frames()  # noise or a generator moves it, and not its keys
        last = round(max(each.range()[1] for each in curves), 3)  # 4.2 gives one key two frames
    return range(math.floor(first), math.ceil(last) + 1)


def _scene_frames() -> range:
    return range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)


def _ticked(model: Collection, clip: Clip) -> Clip:
    if row := row_of(model, clip):
        return replace(clip, is_included=row.is_included, loops=row.loops)
    return clip
