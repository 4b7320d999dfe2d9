"""Models that move: one file for each frame, or else a word that the pose is still."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bpy.types import Context, Object

from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.limits import MAX_FRAMES
from ...core.options import OptionError
from ...core.text import listed, quoted
from ..ownership.file_claims import claims_of
from ..scene.collection_tree import CollectionTree
from ..scene.export_scope import scope_of
from .request import Request

_SIMULATIONS = {"CLOTH", "SOFT_BODY", "WAVE", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}


@contextmanager
def frame_by_frame(context: Context, request: Request) -> Iterator[Iterator[Request]]:
    """Give a request for each frame. While each is current, the scene is at its frame."""
    scene, frames, path = context.scene, request.options.frames or (), request.path
    if not 0 < len(frames) <= MAX_FRAMES:
        raise OptionError(f"From Start Frame to End Frame must be 1 to {MAX_FRAMES:,} frames")

    choice = request.scope.choice
    if choice.is_stored and path not in claims_of(
        request.scope.model
    ):  # it has just been typed into an exporter
        choice = replace(choice, is_stored=False, collection=request.scope.model)

    def requests() -> Iterator[Request]:
        for frame in frames:
            scene.frame_set(frame)
            # What is hidden can change from frame to frame.
            scope = scope_of(CollectionTree(context), choice)
            yield replace(request, scope=scope, path=path.with_stem(f"{path.stem}{frame:04}"))

    before = scene.frame_current, scene.frame_subframe
    try:
        yield requests()
    finally:
        scene.frame_set(before[0], subframe=before[1])


def report_still_pose(objects: Sequence[Object], findings: Findings) -> None:
    if moving := [quoted(member.name) for member in objects if _moves(member)]:
        message = f"OBJ holds a still pose, so {listed(moving)} is written as it is in this frame."
        findings.add(Code.STILL_POSE, message)


def _moves(member: Any) -> bool:
    modifiers = member.modifiers[:]
    owners = [member.data, getattr(member.data, "shape_keys", None)]
    owners += [getattr(modifier, "object", None) for modifier in modifiers]
    while member:
        owners, member = [*owners, member], member.parent
    animations = (getattr(owner, "animation_data", None) for owner in owners)
    is_keyed = any(each and (each.action or each.nla_tracks) for each in animations)
    return is_keyed or any(modifier.type in _SIMULATIONS for modifier in modifiers)
