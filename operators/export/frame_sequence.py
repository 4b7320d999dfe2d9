"""Exporting a model as one file for each frame, for other programs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bpy.types import Context

from ...core.limits import MAX_FRAMES
from ...core.options import OptionError
from ..ownership.file_claims import claims_of
from ..scene.collection_tree import CollectionTree
from ..scene.export_scope import scope_of
from .request import Request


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
