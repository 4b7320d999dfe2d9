"""Posing a model as the game does: each position moves by the weighted mean of its joints."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, offsets_of
from ..geometry.vectors import unit
from ..model import Model
from ..rig import MAX_WEIGHTS, NO_PARENT, Skin
from .transforms import inverted, invertible

_UNMOVED = np.eye(3, 4, dtype=np.float32)


def skin_from(positions: Ints, joints: Ints, weights: Floats, count: int) -> tuple[Skin, float]:
    """Return a skin for `count` positions, from weights that are listed one by one.

    Each position keeps its strongest. The largest share that any of them loses is returned too.
    """
    skin = Skin.rigid(count, None)
    positive = (weights > 0) & (joints != NO_PARENT)
    if not positive.any():
        return skin, 0
    stride = int(joints[positive].max()) + 1
    pairs = positions[positive].astype(np.int64) * stride + joints[positive]
    pairs, numbers = np.unique(pairs, return_inverse=True)
    positions, joints = np.divmod(pairs, stride)
    weights = np.bincount(numbers, weights[positive]).astype(float)

    order = np.lexsort((-weights, positions))
    positions, joints, weights = positions[order], joints[order], weights[order]
    ranks = np.arange(len(order)) - offsets_of(np.bincount(positions))[positions]
    kept = ranks < MAX_WEIGHTS
    totals = np.bincount(positions[kept], weights[kept])[positions]
    skin.joints[positions[kept], ranks[kept]] = joints[kept]
    skin.weights[positions[kept], ranks[kept]] = (weights / totals)[kept]
    lost = 1 - totals / np.bincount(positions, weights)[positions]
    return skin, float(lost.max())


def renumbered(skin: Skin, numbers: Ints) -> Skin:
    """Return a skin with new numbers for its joints, some of which may have become one.

    What follows a joint whose new number is `NO_PARENT` stays still.
    """
    count = len(skin.joints)
    positions = np.arange(count).repeat(MAX_WEIGHTS)
    return skin_from(positions, numbers[skin.joints.ravel()], skin.weights.ravel(), count)[0]


def undoing(rest: Floats) -> Floats:
    """Return the matrices that take each joint from its rest to the origin."""
    return inverted(invertible(rest))


def blended(skin: Skin, moves: Floats) -> Floats:
    """Return a 3x4 matrix for each position, given each joint's 4x4 move away from its rest."""
    shifts = (moves[:, :3] - _UNMOVED).reshape(-1, 12).astype(np.float32)
    mixed = np.einsum("pw,pwm->pm", skin.weights, shifts.take(skin.joints, axis=0))
    matrices: Floats = mixed.reshape(-1, 3, 4) + _UNMOVED
    return matrices


def skinned(positions: Floats, skin: Skin, moves: Floats) -> Floats:
    """Return the positions, given each joint's 4x4 move away from its rest."""
    matrices = blended(skin, moves)
    moved: Floats = np.einsum("pij,pj->pi", matrices[:, :, :3], positions) + matrices[:, :, 3]
    return moved


def posed(model: Model, frame: int | None = None) -> Model:
    """Return a model as a statue of one frame, or else of the frame that it appears in."""
    rig, skin = model._rig, model._skin
    if not (rig and skin):
        return model
    if frame is None:
        frame = rig.opening_frame
    moves = rig.poses[frame] @ undoing(rig.rest)
    corners = np.flatnonzero(model.corner_normals >= 0)
    turns = blended(skin, moves)[model.corner_positions[corners], :, :3]
    normals = np.einsum("cij,cj->ci", turns, model.normals[model.corner_normals[corners]])
    corner_normals = model.corner_normals.copy()
    corner_normals[corners] = np.arange(len(corners))
    return replace(
        model,
        positions=skinned(model.positions, skin, moves),
        normals=unit(normals),
        corner_normals=corner_normals,
        _rig=None,
        _skin=None,
    )
