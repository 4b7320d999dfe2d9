"""Telling a model from its copies, which have all the same settings, and so its id too.

Blender gives each data-block a number that lasts while the file is open, through renames and undo,
and that no copy shares. Those that were loaded, imported or exported are the owners.
"""

import hashlib
import secrets
from typing import Any

import bpy
from bpy.types import Collection

from ..settings.blend_data import FORMAT, is_editable, settings
from ..settings.collection_exporters import exporters

_ID_DIGITS = 16
_owners: set[int] = set()


def local_collections() -> list[Collection]:
    """Return every editable collection, including each scene's own."""
    every = [*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)]
    return list(filter(is_editable, every))


def key_of(model: Collection) -> int:
    """Return a number that identifies a model for as long as the file is open."""
    # A scene's own collection has no lasting number.
    if model.is_embedded_data:
        for scene in bpy.data.scenes:
            if scene.collection == model:
                return scene.session_uid
    return model.session_uid


def is_owner(model: Collection) -> bool:
    return key_of(model) in _owners


def id_of(model: Collection) -> str:
    """Return the id that ledgers know a model by. A copy, or one never put in a mod, has none."""
    if not is_editable(model):  # it can store none, and is known by where it comes from
        origin: bpy.types.ID = model
        if model.override_library:
            origin = model.override_library.reference
        place = f"{bpy.path.basename(origin.library.filepath)} {model.name}"
        return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:_ID_DIGITS]
    if is_copy(model):
        return ""
    return settings(model).model_id


def new_id() -> str:
    return secrets.token_hex(_ID_DIGITS // 2)


def make_owner(model: Collection) -> None:
    """Make a model the owner of its paths, so that it no longer counts as a copy."""
    _owners.add(key_of(model))
    if settings(model).is_copy:
        settings(model).is_copy = False


def forget_owners() -> None:
    _owners.clear()


def is_copy(model: Collection) -> bool:
    """Return whether a model came by its paths through being duplicated, appended or linked."""
    stored = settings(model)
    if stored.is_copy or not is_editable(model):
        return True
    if is_owner(model):
        return False
    has_our_paths = stored.format >= FORMAT or stored.source
    return bool(has_our_paths or any(map(is_filled_in, exporters(model))))


def is_filled_in(held: Any) -> bool:
    """Return whether an export has filled in this exporter.

    An export sets every option in its exporter. One that a person adds has few of them set.
    """
    return all(map(held.is_property_set, ("flip_v", "groups", "max_boxes", "precision")))
