"""Where an imported model's actions stand in its file, which its mod's Lua counts on."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Action, Collection, Object

from ...core.animation.timeline import Span
from ...core.rig import Animation
from ..actions import curves_of
from ..mesh_attributes import read_field
from ..settings.blend_data import settings
from .clips import Clip, clips_of, row_of
from .influences import influences_on, meshes_among


def has_ranges(model: Collection) -> bool:
    return any(map(spans_in, settings(model).animations))


def spans_in(row: Any) -> list[Span]:
    with suppress(ValueError, TypeError, OverflowError):  # the file may be a stranger's
        spans = [(int(first), int(last)) for first, last in json.loads(row.ranges if row else "")]
        return [(first, last) for first, last in spans if 0 <= first <= last]
    return []


def vacated_spans(model: Collection, clips: Sequence[Clip]) -> list[Span]:
    """Return the ranges whose actions have been deleted or unticked."""
    filled = [row_of(model, clip) for clip in clips]
    rows = (row for row in settings(model).animations if row not in filled)
    return [span for row in rows for span in spans_in(row)]


def is_edited(model: Collection, clip: Clip) -> bool:
    row = row_of(model, clip)
    return not (row and clip.action and row.digest == digest_of(clip.action))


def digest_of(action: Action) -> str:
    """Return a value that changes with an action's keys."""
    digest = hashlib.sha256()
    for slot in getattr(action, "slots", [None]):
        for curve in curves_of(action, slot):
            digest.update(read_field(curve.keyframe_points, "co", np.float32, 2).tobytes())
    return digest.hexdigest()[:16]


def record_range(model: Collection, action: Action, animation: Animation) -> None:
    """Store the range that an action was imported from."""
    row = settings(model).animations.add()
    row.action, row.loops, row.digest = action, animation.loops, digest_of(action)
    row.ranges = json.dumps([[animation.first, animation.last]])


def remember_ranges(
    model: Collection, objects: Sequence[Object], animations: Sequence[Animation]
) -> None:
    """Store the ranges that an export has added, and forget those that it has emptied."""
    clips = [c for c in clips_of(model, influences_on(meshes_among(objects))) if c.is_included]
    filled = [row_of(model, clip) for clip in clips]
    for row in settings(model).animations:
        if row not in filled:
            row.ranges = ""
    written = {each.name: (each.first, each.last) for each in animations}
    for clip in (each for each in clips if each.name in written):
        row = row_of(model, clip) or settings(model).animations.add()
        row.action, row.is_timeline = clip.action, clip.action is None
        row.ranges = json.dumps([*dict.fromkeys([*spans_in(row), written[clip.name]])])
