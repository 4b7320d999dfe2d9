"""A rig's poses as the keys that a file holds, and such keys as poses."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..rig import NO_PARENT, Rig
from .transforms import Transform, compose, decompose, inverted, invertible, slerp

TOLERANCES = {"translation": 1e-4, "rotation": 1e-5, "scale": 2e-5}
_NUDGE = 1e-4


class Track(NamedTuple):
    """One joint's movement against its parent. Its channels are named as `Transform`'s fields."""

    rest: Transform
    values: Transform
    """Its transform in every frame."""
    keyed: dict[str, Ints]
    """For each channel that needs keys, their frames."""


class Keys(NamedTuple):
    """One channel's keys, as a file has them."""

    frames: Floats
    values: Floats
    is_stepped: bool = False


def tracks_of(rig: Rig) -> Iterator[Track]:
    """Yield each joint's track, without the keys and the channels that change nothing."""
    matrices = invertible(np.concatenate([rig.rest[None], rig.poses]))
    for joint, parent in enumerate(rig.parents):
        local = matrices[:, joint]
        if parent != NO_PARENT:
            local = inverted(matrices[:, parent]) @ local
        transform = decompose(local)
        keep_to_one_side(transform.rotation)
        if not rig.is_from_file:
            _avoid_half_turns(transform.rotation)
        keyed = {}
        for name, values in transform._asdict().items():
            if np.abs(values[1:] - values[0]).max() > TOLERANCES[name]:
                keyed[name] = needed_frames(values[1:], TOLERANCES[name])
        rest = Transform(*(values[0] for values in transform))
        if keyed and not np.allclose(rest.scale, 1):
            # Up to 5.10, the game drops the scale of a joint that has only other keys.
            keyed.setdefault("scale", np.array([0]))
        yield Track(rest, Transform(*(values[1:] for values in transform)), keyed)


def sample(rest: Transform, channels: Mapping[str, Keys], frame_count: int) -> Floats:
    """Return a joint's matrix against its parent in each frame, as the game finds it."""
    frames = np.arange(frame_count)
    parts = {name: np.tile(value, (frame_count, 1)) for name, value in rest._asdict().items()}
    for name, keys in channels.items():
        # The game drops a key that is not later than those before it.
        in_order = keys.frames > np.maximum.accumulate(np.append(-np.inf, keys.frames[:-1]))
        times, values = keys.frames[in_order], keys.values[in_order].astype(np.float64)
        places = np.interp(frames, times, np.arange(len(times)))
        before = places.astype(np.intp)
        shares = places - np.floor(places)
        start, end = values[before], values.take(before + 1, axis=0, mode="clip")
        if keys.is_stepped:
            parts[name] = start
        elif name == "rotation":
            parts[name] = slerp(start, end, shares)
        else:
            parts[name] = start + (end - start) * shares[:, None]
    return compose(Transform(**parts))


def nested(local: Sequence[Floats], parents: Sequence[int]) -> Floats:
    """Return joints' matrices in the model's space, given each one's against its parent.

    The joints become the last axis before the matrices' own.
    """
    matrices: list[Floats] = []
    for own, parent in zip(local, parents, strict=True):
        if parent == NO_PARENT:
            matrices.append(own)
        else:
            matrices.append(matrices[parent] @ own)
    return np.stack(matrices, axis=-3)


def keep_to_one_side(quaternions: Floats) -> None:
    """Negate quaternions in place so that each is close to the one before it."""
    flips = (quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0
    quaternions[1:][flips.cumsum() % 2 == 1] *= -1


def _avoid_half_turns(quaternions: Floats) -> None:
    """Turn in place, by a hundredth of a degree, what is exactly a half turn about an axis.

    Older releases take such a joint as mirrored, and put what is attached to it in the wrong place.
    """
    is_exact = (np.abs(quaternions) < _NUDGE).sum(axis=1) == 3
    is_exact &= np.abs(quaternions[:, 0]) < _NUDGE
    quaternions[is_exact, 0] = _NUDGE * quaternions[is_exact, 1:].sum(axis=1)


def needed_frames(values: Floats, tolerance: float) -> Ints:
    """Return frames between which straight lines pass through all the values."""
    frames = np.arange(len(values))
    needed = np.ones(len(values), bool)
    needed[1:-1] = np.abs(np.diff(values, 2, axis=0)).max(axis=1) > tolerance
    while True:
        lines = [np.interp(frames, frames[needed], column[needed]) for column in values.T]
        is_off = np.abs(np.transpose(lines) - values).max(axis=1) > tolerance
        if not is_off.any():
            return np.flatnonzero(needed)
        needed |= is_off
