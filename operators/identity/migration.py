"""From format 1, which kept paths but nothing of what was in the files, to format 2."""

import os
from contextlib import suppress
from pathlib import Path

from bpy.types import Collection

from ...core.files import is_file
from ...core.mods.layout import is_own_texture
from ...core.obj.comments import opening_comments
from ...core.obj.document import Content
from ..exporters import exporters, file_of
from ..paths import path_of
from ..pins import imported_order, pin
from ..stored import FORMAT, settings
from .claims import TRUSTED, Claim, source_of, store_claims


def needs_migration(model: Collection) -> bool:
    stored = settings(model)
    return stored.format < FORMAT and bool(stored.source or exporters(model))


def migrate(model: Collection) -> None:
    stored, claims = settings(model), {}
    if source := source_of(model):
        claims[source] = _complete_import(model, source)
    for held in exporters(model):
        held.is_stored_path = True
        claims.setdefault(file_of(model, held), Claim(held.filepath, TRUSTED))
    # Release 1.0 took no notice of the Instance Offset, and the model must not move.
    stored.ignored_offset = model.instance_offset[:]
    store_claims(model, claims.values())


def _complete_import(model: Collection, source: Path) -> Claim:
    """What an import now stores, as far as it can still be known."""
    stored = settings(model)
    members = [each for each in model.all_objects if settings(each).source == stored.source]
    materials = [slot.material for each in members for slot in each.material_slots if slot.material]
    # Once it has been exported, the order in its file is the one to keep.
    if not (stored.pins or stored.order_from or exporters(model)):
        pin(model, imported_order(materials))
    if is_file(source):
        with suppress(OSError):
            stored.comments = opening_comments(Content(lambda: source.open("rb"), 0))
    images = filter(None, (settings(material).image for material in materials))
    files = (path_of(image.filepath, image.library) for image in images)
    own = (os.path.relpath(file, source.parent) for file in files if is_own_texture(file, source))
    return Claim(stored.source, TRUSTED, {Path(name).as_posix(): TRUSTED for name in own})
