"""The frame ranges in an entity's table, found by their shape whichever library plays them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..lua.table_parser import Table, Value

_RESTING = ("idle", "stand")
_GENERAL_SPEEDS = ("speed_normal", "animation_speed", "anim_speed", "speed")
_BOUNDS = (("x", "y"), (1.0, 2.0), ("start", "end"), ("start", "stop"), ("from", "to"))
_ANIMATION_WORD = re.compile(r"(?<![a-z])anim(?:ation)?s?(?![a-z])(?:_(?:def|data|list|table)s?)?")
_MAX_FRAME = 1e7


class FrameRange(NamedTuple):
    """A stretch of a model's timeline that a mod plays, in the units of `set_animation`."""

    name: str
    first: float
    last: float
    speed: float | None = None
    loops: bool = True


def frame_ranges(fields: Mapping[str | float, Value]) -> tuple[FrameRange, ...]:
    """Return the ranges in order of first frame and name, with a resting one before its equals.

    Failing its own tables, those `nearby` in its code serve, or else what it is `playing`.
    """
    found = _ranges_among(fields)
    if not found and isinstance(nearby := fields.get("nearby"), Table):
        found = _ranges_among(nearby.fields)
    playing = _range_of("default", fields.get("playing"), None)
    if not found and playing and playing.first != playing.last:
        found = [playing]
    return tuple(sorted(found, key=_place_in_order))


def _ranges_among(fields: Mapping[str | float, Value]) -> list[FrameRange]:
    found: dict[str, FrameRange] = {}
    speed = _number(fields.get("animation_speed"))
    for key in sorted(key for key in fields if isinstance(key, str)):
        if key in ("nearby", "playing") or not isinstance(table := fields[key], Table):
            continue
        # What else the key says tells one set from another, as in `child_animations`.
        rest, is_labelled = _ANIMATION_WORD.subn("", key.lower())
        prefix = ""
        if is_labelled:
            prefix = rest.strip("_")
        if is_labelled and (single := _range_of(prefix or "default", table, speed)):
            found.setdefault(single.name, single)
            continue
        for each in _ranges_in(table, speed, is_labelled=bool(is_labelled)):
            name = "_".join(filter(None, (prefix, each.name)))
            found.setdefault(name, each._replace(name=name))
    return list(found.values())


def _place_in_order(each: FrameRange) -> tuple[float, bool, str]:
    return each.first, each.name.lower() not in _RESTING, each.name


def _ranges_in(table: Table, speed: float | None, *, is_labelled: bool) -> Iterator[FrameRange]:
    """Yield a table's ranges.

    A bare pair of numbers could be anything, so it counts only in a table that `is_labelled` as
    one of animations.
    """
    fields = table.fields
    speed = next(filter(None, (_number(fields.get(key)) for key in _GENERAL_SPEEDS)), speed)
    for key, value in fields.items():
        if not isinstance(key, str):
            continue
        if key.endswith("_start"):
            name = key.removesuffix("_start")
            first, last = _number(value), _number(fields.get(f"{name}_end"))
            own_speed = _number(fields.get(f"{name}_speed", fields.get(f"speed_{name}")))
            is_played = is_labelled or name in ("stand", "idle", "walk", "run")
            if is_played and first is not None and last is not None:
                loops = fields.get(f"{name}_loop") is not False
                yield FrameRange(name, first, last, own_speed or speed, loops)
        elif isinstance(value, Table):
            # Some libraries pick one of several ranges for a name.
            variants = [item for item in value.items() if _has_range(item)] or [value]
            for number, variant in enumerate(variants, 1):
                name = key if number == 1 else f"{key}_{number}"
                each = _range_of(name, variant, speed)
                if each and (is_labelled or _has_range(variant)):
                    yield each


def _has_range(value: Value) -> bool:
    return isinstance(value, Table) and isinstance(value.fields.get("range"), Table)


def _range_of(name: str, value: Value | None, speed: float | None) -> FrameRange | None:
    if not isinstance(value, Table):
        return None
    fields = value.fields
    holders = (fields.get("range"), fields.get("frames"), fields.get(1.0), value)
    bounds = next(each for each in holders if isinstance(each, Table)).fields
    speed = _number(fields.get("speed", fields.get("animation_speed"))) or speed
    for start, end in _BOUNDS:
        first, last = _number(bounds.get(start)), _number(bounds.get(end))
        if first is not None and last is not None and "z" not in bounds:
            return FrameRange(name, first, last, speed, fields.get("loop") is not False)
    return None


def _number(value: Value | None) -> float | None:
    if isinstance(value, float) and abs(value) < _MAX_FRAME:
        return value
    return None
