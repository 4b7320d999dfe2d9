"""Turning an imported rig's animations into actions, each of which starts at frame 0."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.animation.keyframes import TOLERANCES, keep_to_one_side, needed_frames, nested
from ...core.animation.skinning import skinned, undoing
from ...core.animation.transforms import (
    Transform,
    compose,
    decompose,
    inverted,
    invertible,
)
from ...core.arrays import Floats
from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.geometry.vectors import apply
from ...core.model import Model
from ...core.rig import NO_PARENT, Animation, Rig
from ..actions import new_action
from ..animation.file_ranges import record_range
from ..settings.blend_data import settings

_PROPERTIES = {"translation": "location", "rotation": "rotation_quaternion", "scale": "scale"}
_AT_REST = {"translation": (0, 0, 0), "rotation": (1, 0, 0, 0), "scale": (1, 1, 1)}
_LINEAR = 1
_NOTICEABLE = 0.005


def add_actions(
    armature: Object,
    bones: Rig,
    model: Model,
    into: Collection,
    made: list[Any],
    findings: Findings,
) -> None:
    """Give an armature an action for each animation, and have it play the opening one.

    `bones` is the rig as the armature's bones stand.
    """
    offsets, bases = _bases(bones)
    _report_shear(armature, bones, offsets, bases, model, findings)
    # Every action has every channel that any of them moves, so that no pose is left behind.
    channels = [
        (name, channel, values)
        for name, basis in zip(bones.names, bases, strict=True)
        for channel, values in basis._asdict().items()
        if np.abs(values - _AT_REST[channel]).max() > TOLERANCES[channel]
    ] or [(bones.names[0], "rotation", bases[0].rotation)]
    if not bones.animations:
        for name, channel, values in channels:
            setattr(armature.pose.bones[name], _PROPERTIES[channel], values[0])
        return
    playback = armature.animation_data_create()
    for animation in bones.animations:
        action, slot = _action_of(animation, armature, channels, made)
        record_range(into, action, animation)
        track = playback.nla_tracks.new()
        track.name, track.mute = action.name, True
        holders: list[Any] = [track.strips.new(action.name, 0, action)]
        if animation.name == bones.opening:
            playback.action = action
            holders.append(playback)
        for holder in holders if slot else ():
            holder.action_slot = slot
    settings(into).frame_rate = bones.frame_rate


def _bases(bones: Rig) -> tuple[list[Floats], list[Transform]]:
    """Return each bone's rest against its parent, and its move from there in every frame."""
    poses, offsets, bases = invertible(bones.poses), [], []
    for joint, parent in enumerate(bones.parents):
        offset, local = bones.rest[joint], poses[:, joint]
        if parent != NO_PARENT:
            offset = inverted(bones.rest[parent]) @ offset
            local = inverted(poses[:, parent]) @ local
        basis = decompose(inverted(offset) @ local)
        if basis.rotation[0, 0] < 0:
            basis.rotation[0] *= -1
        keep_to_one_side(basis.rotation)
        offsets.append(offset)
        bases.append(basis)
    return offsets, bases


def _action_of(
    animation: Animation, armature: Object, channels: list[tuple[str, str, Floats]], made: list[Any]
) -> tuple[Any, Any]:
    action, slot, add_curve = new_action(animation.name, armature)
    made.append(action)
    for bone, channel, values in channels:
        own = values[animation.first : animation.last + 1]
        frames = needed_frames(own, TOLERANCES[channel] / 10)
        path = f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{_PROPERTIES[channel]}'
        for index, column in enumerate(own[frames].T):
            curve = add_curve(path, index, bone)
            points = curve.keyframe_points
            points.add(len(frames))
            points.foreach_set("co", np.stack([frames, column], axis=1, dtype=np.float32).ravel())
            points.foreach_set("interpolation", [_LINEAR] * len(frames))
            curve.update()
    return action, slot


def _report_shear(
    armature: Object,
    bones: Rig,
    offsets: list[Floats],
    bases: list[Transform],
    model: Model,
    findings: Findings,
) -> None:
    """Report poses that bones cannot take, as under a joint that is stretched at rest."""
    assert model._skin
    local = [offset @ compose(basis) for offset, basis in zip(offsets, bases, strict=True)]
    shown = replace(bones, poses=nested(local, bones.parents))
    errors = np.abs(shown.poses - bones.poses).max(axis=(1, 2, 3))
    positions = apply(np.array(armature.matrix_basis.inverted())[:3], model.positions)
    frame = int(errors.argmax())
    moves = (each.poses[frame] @ undoing(bones.rest) for each in (bones, shown))
    wanted, found = (skinned(positions, model._skin, each) for each in moves)
    share = np.linalg.norm(wanted - found, axis=1).max() / (np.ptp(positions, axis=0).max() or 1)
    if share > _NOTICEABLE:
        message = (
            f"At frame {frame} of the file, Blender's pose is {share:.1%} of the model's size from "
            "the game's, because bones cannot shear."
        )
        findings.add(Code.POSE_DIFFERS, message, remedy="An export writes what Blender shows.")
