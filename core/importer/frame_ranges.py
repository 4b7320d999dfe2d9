"""Cutting a file's one timeline into named animations, by the ranges in its mod's Lua."""

import math
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np

from ..formats.mesh_formats import format_of
from ..mod_reader.definitions import Definition
from ..rig import Animation, Rig
from ..text import printable, unique_names

_RESTING = ("idle", "stand")


def with_named_ranges(rig: Rig, path: Path, definition: Definition | None) -> Rig:
    """Return the rig with an animation for each range, and one for each stretch that none covers.

    Ranges may overlap. Of those that are equal only the first is kept, since they are one movement.
    """
    if len(rig.poses) == 1:
        return rig
    scale = rig.frame_rate if format_of(path).counts_seconds else 1
    end = len(rig.poses) - 1
    named: dict[tuple[int, int], Animation] = {}
    speeds = []
    for each in definition.animations if definition else ():
        low, high = sorted(round(time * scale, 2) for time in (each.first, each.last))
        first, last = max(math.floor(low), 0), min(math.ceil(high), end)
        if first <= last:
            named.setdefault(
                (first, last), Animation(printable(each.name), first, last, each.loops)
            )
            if each.speed and 1 <= each.speed * scale <= 240:
                speeds.append(each.speed * scale)

    is_free = np.ones(end + 3, np.int8)
    is_free[[0, -1]] = 0
    for first, last in named:
        is_free[first + 1 : last + 2] = 0
    gaps = np.flatnonzero(np.diff(is_free)).reshape(-1, 2).tolist()
    rest = [_unnamed(first, after - 1) for first, after in gaps]
    if not named:
        rest = [Animation(printable(path.stem), 0, end)]
    animations = [*named.values(), *rest]
    names = unique_names(each.name for each in animations)
    animations = [each._replace(name=name) for each, name in zip(animations, names, strict=True)]
    opening = next((name for name in names if name.lower() in _RESTING), names[0])
    frame_rate = rig.frame_rate
    if speeds and scale == 1:
        frame_rate = mode(speeds)
    return replace(rig, animations=tuple(animations), opening=opening, frame_rate=frame_rate)


def _unnamed(first: int, last: int) -> Animation:
    if first == last:
        return Animation(f"frame {first}", first, last)
    return Animation(f"frames {first}-{last}", first, last)
