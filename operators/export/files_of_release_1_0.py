"""Learning which of the files that release 1.0 stored paths to are still its models' own.

That release kept no digests. A file is a model's own if exporting the model, as it is when its
.blend file opens, would give the very same text.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...core.files import digest_of, digest_on_disk, is_file
from ...core.findings import FAILURES
from ...core.mod_folders import owner_of_media
from ..ownership.file_claims import UNKNOWN, claims_of, part_names, store_claims
from ..ownership.load_save_undo import protect_from_undo
from ..ownership.model_ids import is_copy
from ..scene.collection_tree import CollectionTree
from ..settings.blend_paths import mod_holding
from .pipeline import CHECK, run_one
from .request import request_for, stored_requests


@persistent
def _recognise_files(*_arguments: Any) -> None:
    tree = CollectionTree(bpy.context)
    for model in tree.collections:
        claims = claims_of(model)
        if is_copy(model) or all(claim.digest != UNKNOWN for claim in claims.values()):
            continue
        with suppress(*FAILURES):
            for request in stored_requests(tree, model) or [request_for(tree, model)]:
                claim = claims.get(request.path)
                if not claim or claim.digest != UNKNOWN or request.options.frames is not None:
                    continue
                if _is_in_the_original_of_our_mod(request.path):
                    continue
                # Only the mesh is compared, so no mod is read or run.
                plain = replace(request, options=replace(request.options, write_mod=False))
                _, plan = run_one(bpy.context, plain, CHECK, overwrite=True).planned()
                digest = digest_of(plan.files[request.path], request.path)
                claims[request.path] = replace(
                    claim,
                    digest=digest if digest == digest_on_disk(request.path) else UNKNOWN,
                    parts=[name for part in request.scope.objects for name in part_names(part)],
                )
        store_claims(model, claims.values())
        protect_from_undo(model)


def _is_in_the_original_of_our_mod(path: Path) -> bool:
    """Return whether this .blend file is in a copy of the mod that a path leads to.

    Release 1.0 stored an absolute path if the .blend file had not been saved yet.
    """
    ours, theirs = mod_holding(Path(bpy.data.filepath).parent), owner_of_media(path)
    if not (ours and theirs) or ours.samefile(theirs):
        return False
    return is_file(ours / path.relative_to(theirs))


HANDLERS = {"load_post": _recognise_files}
