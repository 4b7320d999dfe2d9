"""Bringing up to date what an older release, or an older Blender, stored."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection

from ...core.files import digest_on_disk, is_file
from ...core.formats.obj.opening_comments import opening_comments
from ...core.formats.obj.parser import Content
from ...core.mod_folders import is_own_texture
from ..settings.blend_data import FORMAT, is_editable, settings
from ..settings.blend_paths import path_of
from ..settings.collection_exporters import exporters, file_of
from ..settings.pinned_order import imported_order, pin
from .file_claims import (
    UNKNOWN,
    Claim,
    claims_of,
    latest_exporter,
    part_names,
    source_of,
    store_claims,
)
from .part_positions import record_layout


def recover_scene_settings() -> None:
    """Recover the settings that Blender 5 leaves behind on a scene's own collection.

    Blender 5 keeps add-ons' settings apart from custom properties.

    It moves those of an older file, except on a scene's own collection.
    """
    if bpy.app.version < (5, 0):
        return
    for scene in filter(is_editable, bpy.data.scenes):
        model: Any = scene.collection
        if left_behind := model.get("luanti_obj"):
            # What was stored since then is newer. Merely reading settings leaves empty ones.
            if not any(settings(model).values()):
                model.bl_system_properties_get()["luanti_obj"].update(left_behind)
            del model["luanti_obj"]


def needs_migration(model: Collection) -> bool:
    stored = settings(model)
    return stored.format < FORMAT and bool(stored.source or exporters(model))


def migrate(model: Collection) -> None:
    """Migrate from format 1, which kept paths but nothing of what was in the files, to format 2."""
    stored, claims = settings(model), {}
    if source := source_of(model):
        claims[source] = _complete_import(model, source)
    for held in exporters(model):
        held.is_stored_path = True
        claims.setdefault(file_of(model, held), Claim(held.filepath, UNKNOWN))
    # Release 1.0 took no notice of the Instance Offset, and the model must not move.
    stored.ignored_offset = model.instance_offset[:]
    store_claims(model, claims.values())


def guard_stored_paths(model: Collection) -> None:
    """Make every path that came with the .blend file a stored one, whatever that file says.

    Only a path that is typed while the file is open may be written without a question.
    """
    if not (held_by_model := exporters(model)) or settings(model).format > FORMAT:
        return
    claims = claims_of(model)
    unclaimed = {}
    for held in held_by_model:
        held.is_stored_path = True
        if (path := file_of(model, held)) not in claims:
            unclaimed[path] = Claim(held.filepath, UNKNOWN)
    if unclaimed:
        store_claims(model, (claims | unclaimed).values())


def record_missing_layout(model: Collection) -> None:
    """Note where the parts of an earlier release's model stand, so that a move can be followed."""
    held = latest_exporter(model)
    if held and held.write_mod and not settings(model).layout:
        claim = claims_of(model).get(file_of(model, held))
        known = set()
        if claim:
            known = set(claim.parts)
        meshes = [each for each in model.all_objects if each.data and settings(each).role == "MESH"]
        record_layout(model, [each for each in meshes if known & {*part_names(each)}] or meshes)


def _complete_import(model: Collection, source: Path) -> Claim:
    """Store what an import now stores, as far as it can still be known, and return its claim."""
    stored = settings(model)
    members = [each for each in model.all_objects if settings(each).source == stored.source]
    materials = [slot.material for each in members for slot in each.material_slots if slot.material]
    # Once it has been exported, the order in its file is the one to keep.
    if not (stored.pins or stored.order_from or exporters(model)):
        pin(model, imported_order(materials))
    if is_file(source):
        with suppress(OSError):
            stored.comments = opening_comments(Content(lambda: source.open("rb"), 0))
    textures = {}
    for image in filter(None, (settings(material).image for material in materials)):
        if is_own_texture(file := path_of(image.filepath, image.library), source):
            # Blender reads an image that is not packed from its file as that is now.
            digest = None
            if not image.packed_file:
                digest = digest_on_disk(file)
            textures[Path(os.path.relpath(file, source.parent)).as_posix()] = digest or UNKNOWN
    return Claim(stored.source, UNKNOWN, textures)
