"""Keeping a model's identity true when its .blend file is loaded or saved, and through undo."""

from dataclasses import replace
from typing import Any, NamedTuple

import bpy
from bpy.app.handlers import persistent
from bpy.types import Collection

from ..settings.blend_data import FORMAT, settings
from ..settings.blend_paths import as_stored, path_of
from ..settings.collection_exporters import (
    add_exporter,
    exporters,
    remove_exporter,
    set_values,
    values_in,
)
from .file_claims import claims_of, remembered_path, store_claims
from .migration import (
    guard_stored_paths,
    migrate,
    needs_migration,
    record_missing_layout,
    recover_scene_settings,
)
from .model_ids import forget_owners, is_copy, is_owner, key_of, local_collections, make_owner
from .unsaved_exports import clear_journal

_FIELDS = ("format", "claims", "source", "is_copy", "model_id", "named_as")
_KEPT = ("claims", "model_id")


class _Files(NamedTuple):
    """All that a model knows about its files."""

    fields: dict[str, Any]
    exporters: list[dict[str, Any]]


_is_started = False
_latest: dict[int, _Files] = {}
_before_saving: dict[int, _Files] = {}


def start() -> None:
    """Take stock of the open file, if the add-on was enabled after it was loaded."""
    if not _is_started:
        _after_loading()


def protect_from_undo(model: Collection) -> None:
    """Keep what a model knows of its files through undo, which does not bring a file back."""
    _latest[key_of(model)] = _files_of(model)


@persistent
def _after_loading(*_arguments: Any) -> None:
    global _is_started
    forget()
    _is_started = True
    recover_scene_settings()
    taken = set()
    # Release 1.0 saved a copy just like its original, whose name sorts first.
    for model in sorted(local_collections(), key=lambda each: each.name):
        use = remembered_path(model), bool(exporters(model))
        if needs_migration(model):
            migrate(model)
            settings(model).is_copy = bool(use[0] and use in taken)
        guard_stored_paths(model)
        record_missing_layout(model)
        if not settings(model).is_copy:
            make_owner(model)
            taken.add(use)


@persistent
def _after_undo(*_arguments: Any) -> None:
    recover_scene_settings()
    for model in local_collections():
        if is_owner(model) and needs_migration(model):
            migrate(model)
        latest = _latest.get(key_of(model))
        if latest and any(latest.fields[name] != getattr(settings(model), name) for name in _KEPT):
            _restore(model, latest)


@persistent
def _before_save(blend: str, *_arguments: Any) -> None:
    start()
    for model in local_collections():
        stored = settings(model)
        if stored.format <= FORMAT and is_copy(model):
            if needs_migration(model):
                migrate(model)
            stored.is_copy = True
        if stored.layout and not stored.exported_from:
            stored.exported_from = bpy.path.basename(blend)
        if stored.format == FORMAT:
            _before_saving[key_of(model)] = _files_of(model)
            _make_relative(model, blend)


@persistent
def _after_save(blend: str, *_arguments: Any) -> None:
    # After Save Copy or a failure, the open file is still where it was.
    stayed = path_of(bpy.data.filepath) != path_of(blend)
    for model in local_collections():
        before = _before_saving.pop(key_of(model), None)
        if before and before != _files_of(model):
            if stayed:
                _restore(model, before)
            else:
                protect_from_undo(model)


@persistent
def _after_good_save(blend: str, *_arguments: Any) -> None:
    _after_save(blend)
    clear_journal(blend)


def _make_relative(model: Collection, blend: str) -> None:
    """Make a model's paths relative, so that a mod copied with its .blend exports into the copy."""

    def relative(stored: str) -> str:
        if stored[:2] in ("", "//"):
            return stored
        return as_stored(path_of(stored), blend)

    claims = claims_of(model).values()
    store_claims(model, (replace(claim, path=relative(claim.path)) for claim in claims))
    settings(model).source = relative(settings(model).source)
    for held in exporters(model):
        held.filepath = relative(held.filepath)


def _files_of(model: Collection) -> _Files:
    fields = {name: getattr(settings(model), name) for name in _FIELDS}
    return _Files(fields, [values_in(held) for held in exporters(model)])


def _restore(model: Collection, files: _Files) -> None:
    set_values(settings(model), files.fields)
    for held in reversed(exporters(model)):
        remove_exporter(model, held)
    for values in files.exporters:
        set_values(add_exporter(model), values)


def forget() -> None:
    """Forget all that is known of the open file's models."""
    global _is_started
    _is_started = False
    forget_owners()
    _latest.clear()
    _before_saving.clear()


HANDLERS = {
    "load_post": _after_loading,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "save_pre": _before_save,
    "save_post": _after_good_save,
    "save_post_fail": _after_save,
}
