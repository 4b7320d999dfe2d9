"""Telling whether a planned model is the one that a file holds, apart from rounding."""

from collections import Counter

import numpy as np

from ..arrays import Floats, Ints, Mask, changes, rows_or
from ..engine.limits import MISSING_UV
from ..geometry.triangles import Triangles, area_vectors, corner_points, fan, folded_faces
from ..geometry.vectors import lengths, unit
from ..model import Model
from ..rig import NO_PARENT, Rig, Skin

_LAST_DECIMAL = 1e-6
# These three are shares of the model's size.
_POSITION_TOLERANCE = 1e-5
_POSE_TOLERANCE = 1e-3
_THINNEST_SHADED = 1e-4
_UV_TOLERANCE = 1e-5
_NORMAL_TOLERANCE = 1e-2
_WEIGHT_TOLERANCE = 1e-3


def is_same_model(planned: Model, present: Model, *, by_seconds: bool = False) -> bool:
    """Return whether two models have the same triangles in the same order, and move alike.

    Names of slots do not count, since the game ignores them. The frame rate counts only for a
    format that is played `by_seconds`.
    """
    if len(planned.slots) != len(present.slots) or bool(planned._rig) != bool(present._rig):
        return False
    size = float(np.abs(present.positions).max())
    tolerance = _LAST_DECIMAL + _POSITION_TOLERANCE * size
    ours, theirs = _triangles(planned, tolerance), _triangles(present, tolerance)
    if not np.array_equal(planned.face_slots[ours.faces], present.face_slots[theirs.faces]):
        return False
    matches = _matching_corners(planned, ours, present, theirs)
    if matches is None:
        return False
    corners = ours.corners.ravel()
    is_shaded = lengths(area_vectors(planned, ours)) > (_THINNEST_SHADED * size) ** 2
    first, second = _values(planned, corners), _values(present, matches)
    errors = np.abs(first - second)
    if not (
        (errors[:, :3] <= tolerance).all()
        and (errors[:, 3:5] <= _UV_TOLERANCE * np.maximum(np.abs(second[:, 3:5]), 1)).all()
        and (errors[is_shaded.repeat(3), 5:] <= _NORMAL_TOLERANCE).all()
    ):
        return False
    if not (planned._rig and planned._skin and present._rig and present._skin):
        return True
    if by_seconds and not np.isclose(planned._rig.frame_rate, present._rig.frame_rate):
        return False
    numbers = _matching_joints(planned._rig, present._rig, size)
    if numbers is None:
        return False
    skin = planned._skin.take(planned.corner_positions[corners])
    return _has_same_weights(
        Skin(numbers[skin.joints], skin.weights),
        present._skin.take(present.corner_positions[matches]),
    )


def _triangles(model: Model, tolerance: float) -> Triangles:
    """Return the game's triangles, slot by slot, without those that have two corners in one place.

    A face that folds over keeps them all, since another cut of it has other such triangles.
    """
    triangles = fan(model.face_offsets)
    a, b, c = corner_points(model, triangles, np.float32)
    shortest = np.minimum.reduce([lengths(b - a), lengths(c - b), lengths(a - c)])
    is_kept = ~(shortest <= tolerance) | _is_recut(model)[triangles.faces]
    rows = np.flatnonzero(is_kept)
    rows = rows[np.argsort(model.face_slots[triangles.faces[rows]], kind="stable")]
    return Triangles(triangles.corners[rows], triangles.faces[rows])


def _is_recut(model: Model) -> Mask:
    """Mark a file's faces that fold over, or the pieces that an export has cut a face into."""
    if not model._from_scene:
        return folded_faces(model)
    continues = ~(changes(model.face_sources) | changes(model.face_objects))
    return (continues | np.roll(continues, -1)) & (model.face_sources >= 0)


def _matching_corners(
    planned: Model, ours: Triangles, present: Model, theirs: Triangles
) -> Ints | None:
    """Return the file's corner for each corner of the planned triangles.

    An export cuts a face that folds over in a better way, so there each takes the most similar
    corner. The result is None if the user has cut such a face by hand, to mend it.
    """
    matches = theirs.corners.copy()
    rows = np.flatnonzero(folded_faces(present)[theirs.faces])
    if not len(rows):
        return matches.ravel()
    if not (planned._from_scene and _is_recut(planned)[ours.faces[rows]].all()):
        return None
    for own in np.split(rows, np.flatnonzero(changes(theirs.faces[rows]))[1:]):
        choices = np.unique(theirs.corners[own])
        wanted = _values(present, choices)
        nearest = [
            np.abs(wanted - corner).sum(axis=1).argmin()
            for corner in _values(planned, ours.corners[own].ravel())
        ]
        matches[own] = choices[nearest].reshape(-1, 3)
    return matches.ravel()


def _values(model: Model, corners: Ints) -> Floats:
    """Return a row of position, UV and unit normal for each of these corners."""
    return np.hstack(
        [
            model.positions.take(model.corner_positions.take(corners), axis=0),
            rows_or(model.uvs, model.corner_uvs.take(corners), MISSING_UV),
            rows_or(unit(model.normals), model.corner_normals.take(corners), (0, 0, 0)),
        ]
    )


def _matching_joints(planned: Rig, present: Rig, size: float) -> Ints | None:
    """Return the file's number for each planned joint, or None if the rigs differ."""
    known = {key: number for number, key in enumerate(_joint_keys(present))}
    keys = _joint_keys(planned)
    if set(keys) != set(known) or len(planned.poses) != len(present.poses):
        return None
    numbers = np.array([known[key] for key in keys], np.int32)
    parents = np.append(numbers, NO_PARENT)[list(planned.parents)]
    if not np.array_equal(parents, np.array(present.parents)[numbers]):
        return None
    for ours, theirs in ((planned.rest, present.rest), (planned.poses, present.poses)):
        errors = np.abs(ours - theirs.take(numbers, axis=-3))
        scale = max(float(np.abs(theirs[..., :3]).max()), 1)
        # An error in an axis moves a vertex by that share of its distance from the joint.
        if not (errors <= _POSE_TOLERANCE * np.array([2 * scale] * 3 + [size])).all():
            return None
    return numbers


def _joint_keys(rig: Rig) -> list[tuple[str, int]]:
    """Return each joint's name, and how many joints have had that name so far."""
    seen: Counter[str] = Counter()
    keys = []
    for name in rig.names:
        seen[name] += 1
        keys.append((name, seen[name]))
    return keys


def _has_same_weights(first: Skin, second: Skin) -> bool:
    """Return whether each row gives each joint the same weight, in whatever order it lists them."""
    joints = np.hstack([first.joints, second.joints])
    weights = np.hstack([first.weights, -second.weights])
    return all(
        (np.abs((weights * (joints == column[:, None])).sum(axis=1)) <= _WEIGHT_TOLERANCE).all()
        for column in joints.T
    )
