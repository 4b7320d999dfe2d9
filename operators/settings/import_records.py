"""How an object or a collection was imported, which an export back to its source undoes."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from bpy.types import Collection, Object

from ...core.importer.from_file import Imported
from ...core.mod_folders import mod_around
from ...core.model import appearance_of
from ...core.options import Dialect, Space
from .blend_data import settings
from .blend_paths import path_of
from .collection_exporters import set_values
from .option_properties import options_from, values_for


class ImportRecord(NamedTuple):
    name: str
    dialect: Dialect
    space: Space
    tile_count: int
    comments: str
    source: Path
    keeps_size_in_lua: bool
    """Whether all its files leave its size to the Lua, as those that release 1.1 wrote do."""

    @property
    def is_from_a_mod(self) -> bool:
        return bool(self.tile_count or mod_around(self.source))


def record_import(owner: Object | Collection, source: str, imported: Imported) -> None:
    """Store on an object or a collection where it was imported from, and how."""
    stored = settings(owner)
    stored.source = source
    stored.dialect = imported.dialect
    stored.comments = imported.comments
    stored.is_shown_size_kept = True
    slots = imported.model.slots
    has_tiles = any(appearance_of(slot).tile for slot in slots)
    stored.tile_count = len(slots) if has_tiles else 0
    set_values(stored, values_for(stored, imported.space))


def import_records(owners: Iterable[Object | Collection]) -> list[ImportRecord]:
    """Return a record for each file that any of the owners came from, in their order."""
    records: dict[tuple[str, Space], ImportRecord] = {}
    for owner in owners:
        if (stored := settings(owner)).source:
            space = options_from(Space, stored)
            # By name, since one path may be stored both as relative and as absolute.
            key = PureWindowsPath(stored.source.lstrip("/")).name, space
            if key not in records:
                records[key] = ImportRecord(
                    owner.name,
                    Dialect(stored.dialect),
                    space,
                    stored.tile_count,
                    stored.comments,
                    path_of(stored.source, owner.library),
                    keeps_size_in_lua=not stored.is_shown_size_kept,
                )
    return list(records.values())


def has_no_mesh_file(model: Collection) -> bool:
    """Return whether a model was imported by name from a shape that the game builds itself."""
    return bool(settings(model).definition and not settings(model).source)
