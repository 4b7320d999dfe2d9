"""Laying takes out on a file's one timeline, where some may have places that a mod's Lua names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..finding_codes import Code, Severity
from ..findings import Findings
from ..rig import Animation, Rig, check_rig_size
from ..text import quoted

Span = tuple[int, int]
"""A first and a last frame."""
_SAME = 1e-3


class Take(NamedTuple):
    """One action, as it was sampled."""

    name: str
    poses: Floats
    loops: bool = True
    spans: Sequence[Span] = ()
    """Where the file has had it."""
    is_edited: bool = False

    @property
    def own_span(self) -> Span | None:
        """Return the place that it fits, if it has one."""
        return next((each for each in self.spans if _length(each) == len(self.poses)), None)


def one_after_another(rig: Rig, takes: Sequence[Take]) -> Rig:
    """Return the rig with the takes as its timeline."""
    animations, end = [], 0
    for take in takes:
        animations.append(Animation(take.name, end, end + len(take.poses) - 1, take.loops))
        end += len(take.poses)
    return replace(rig, poses=np.concatenate([t.poses for t in takes]), animations=(*animations,))


def in_their_places(
    rig: Rig, takes: Sequence[Take], vacated: Sequence[Span], findings: Findings, *, asks: bool
) -> Rig:
    """Return the rig with each take where the file has had it, so that no range ever shifts.

    A take that has no place of its length goes at the end. Any other place that it has plays it
    faster or slower. With `asks`, that is a question, as is a place that no take fills any more.
    """
    severity = Severity.ERROR if asks else Severity.WARNING
    end = (
        max((last for _, last in (*vacated, *(s for t in takes for s in t.spans))), default=-1) + 1
    )
    animations = []
    for take in takes:
        if not (span := take.own_span):
            span, end = (end, end + len(take.poses) - 1), end + len(take.poses)
            _report_new_place(take, span, severity, findings)
        animations.append(Animation(take.name, *span, take.loops))
    for first, last in vacated:
        message = f"The action of frames {first} to {last} is gone, so they would stand still."
        findings.add(Code.RANGE_CHANGES, message, topic=(first, last), severity=severity)

    check_rig_size(len(rig.names), end, findings)
    poses = np.tile(rig.rest, (end, 1, 1, 1))
    owners = np.full(end, -1)
    # Where takes share frames, what was edited is written last.
    for number in sorted(range(len(takes)), key=lambda n: takes[n].is_edited):
        take, animation = takes[number], animations[number]
        for first, last in {*take.spans, (animation.first, animation.last)}:
            frames = np.arange(first, last + 1)
            own = take.poses[np.linspace(0, len(take.poses) - 1, len(frames)).round().astype(int)]
            differs = np.abs(poses[frames] - own).max(axis=(1, 2, 3)) > _SAME
            for other in set(owners[frames[differs]].tolist()) - {-1, number}:
                message = (
                    f"{quoted(takes[other].name)} shares frames with {quoted(take.name)} in the "
                    "file, and so changes with it."
                )
                remedy = "To keep them apart, make the change in a copy of the action."
                findings.add(Code.POSE_DIFFERS, message, topic=(other, number), remedy=remedy)
            poses[frames], owners[frames] = own, number
    return replace(rig, poses=poses, animations=(*animations,))


def _length(span: Span) -> int:
    return span[1] - span[0] + 1


def _report_new_place(take: Take, span: Span, severity: Severity, findings: Findings) -> None:
    name, place = quoted(take.name), "frames {} to {}".format(*span)
    if not take.spans:
        findings.add(Code.NEW_RANGE, f"{name} is new, and has {place}.", topic=take.name)
        return
    first, last = take.spans[-1]
    message = (
        f"{name} now has {len(take.poses):,} frames, and its range of {first} to {last} has "
        f"{last - first + 1:,}. It is fitted into that, and has {place} at its own speed."
    )
    findings.add(Code.RANGE_CHANGES, message, topic=take.name, severity=severity)
