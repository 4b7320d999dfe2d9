"""What a model last read from each of its files, or wrote to it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from bpy.types import Collection, Object

from ..settings.blend_data import FORMAT, settings
from ..settings.blend_paths import path_of
from ..settings.collection_exporters import file_of, game_exporters, has_empty_exporter

UNKNOWN = "trusted"
"""This stands for a digest that was never kept, as in release 1.0. It matches no file."""
LOST = "lost"
"""This stands for the digest of a file that another model has since been exported to."""


@dataclass(frozen=True)
class Claim:
    """What a model last read from one file, or wrote to it."""

    path: str
    """The file's path, as the .blend file stores it."""
    digest: str
    textures: dict[str, str] = field(default_factory=dict)
    """The digests of the textures that came with an import, by path from the model's folder."""
    parts: list[str] = field(default_factory=list)
    """The names of the objects that were in it, and of their meshes, which outlast a rename."""
    included: list[str] = field(default_factory=list)
    """The file names of the models inside this one that were exported as part of it."""
    shape: str = ""
    """A digest of the geometry, whatever the options."""
    superseded: bool = False
    """Whether the model was since exported with the same options under another name."""

    def parts_by_name(self) -> dict[str, str]:
        """Return the name of each part's mesh, by the part's own name."""
        parts, name = {}, ""
        for kind, _, text in (each.partition(" ") for each in self.parts):
            if kind == "object":
                name = text
            parts[name] = text if kind == "data" else ""
        return parts


def claims_of(model: Collection) -> dict[Path, Claim]:
    """Return a model's claims, in the order in which the user chose their paths."""
    stored = settings(model)
    if not stored.claims or stored.format > FORMAT:
        return {}
    return {path_of(claim.path, model.library): claim for claim in _parsed(stored.claims)}


@lru_cache(maxsize=16)
def _parsed(text: str) -> list[Claim]:
    known = [each.name for each in fields(Claim)]
    return [Claim(**{k: each[k] for k in known if k in each}) for each in json.loads(text)]


def store_claims(model: Collection, claims: Iterable[Claim]) -> None:
    settings(model).claims = json.dumps([vars(claim) for claim in claims])
    settings(model).format = FORMAT


def part_names(part: Object) -> list[str]:
    """Return the entries that stand for an object and its mesh in `Claim.parts`."""
    names = [f"object {part.name}"]
    if part.data:
        names.append(f"data {part.data.name}")
    return names


def stands_alone(collection: Collection) -> bool:
    """Return whether a collection is no part of the one around it."""
    return settings(collection).in_mod != "AUTO" or is_model(collection)


def is_model(collection: Collection) -> bool:
    """Return whether a collection was imported, has a file for the game, or copies one."""
    stored = settings(collection)
    is_a_duplicate = stored.claims and has_empty_exporter(collection)
    return bool(stored.source or game_exporters(collection) or is_a_duplicate)


def latest_exporter(model: Collection) -> Any:
    """Return the model's exporter for the game whose path was chosen last, if it has any."""
    held = game_exporters(model)
    if len(held) < 2:
        return next(iter(held), None)
    ranks = {path: rank for rank, path in enumerate(claims_of(model))}
    return max(held, key=lambda each: ranks.get(file_of(model, each), -1))


def source_of(model: Collection) -> Path | None:
    """Return the file that a model was imported from, or None."""
    source = settings(model).source
    return path_of(source, model.library) if source else None


def file_names(model: Collection) -> list[str]:
    """Return the file names that an outer model knows a model by, since its name may change."""
    return [path.name for path in filter(None, [remembered_path(model), *claims_of(model)])]


def remembered_path(model: Collection) -> Path | None:
    """Return where the model was last exported for the game, or else where it was imported from."""
    held = latest_exporter(model)
    if held:
        return file_of(model, held)
    return source_of(model)
