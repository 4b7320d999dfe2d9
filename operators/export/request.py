"""What to export, where and how: from the operator's properties, an exporter, or an import."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection

from ...core.formats.mesh_formats import OBJ
from ...core.mod_writer.registrations import kind_of
from ...core.options import (
    FROM_LUA,
    Dialect,
    ExportOptions,
    OptionError,
    Output,
    Space,
    Target,
    assemble,
    flatten,
)
from ...core.text import identifier
from ..ownership.file_claims import latest_exporter, source_of
from ..ownership.overwrite_rules import Destination
from ..scene.collection_tree import CollectionTree
from ..scene.export_scope import Choice, Scope, scope_of
from ..settings.blend_data import settings
from ..settings.blend_paths import model_path_of
from ..settings.collection_exporters import exporters, file_of
from ..settings.option_properties import options_from


@dataclass(frozen=True)
class Request:
    scope: Scope
    path: Path
    options: ExportOptions
    former: Path | None = None
    """The model's file in this mod before it was renamed, which it gives up."""
    is_remade: bool = False
    """Whether the collection now holds another model than the one that it last exported."""
    reads_images: bool = False
    """Whether its textures are needed though no mod is written, as they are for Copy Lua."""

    @property
    def destination(self) -> Destination:
        scope = self.scope
        return Destination(
            scope.model, self.path, scope.choice.is_stored, self.former, self.is_remade
        )

    @property
    def is_path_given(self) -> bool:
        """Return whether the user chose this path just now, so that it may simply be written."""
        return not (self.scope.choice.is_stored or self.scope.choice.is_one_of_many)


def request_from(
    tree: CollectionTree, properties: Any, collection: Collection | None, *, is_stored: bool
) -> Request:
    """Return the request that the export operator's properties describe.

    They may be those of a call, or those that an exporter holds.
    """
    if properties.filepath.replace("\\", "/").rpartition("/")[2] in ("", "."):
        raise OptionError("No file name is chosen")
    library = collection.library if collection and is_stored else None
    path = model_path_of(properties.filepath, library)
    choice = Choice(
        collection,
        path,
        is_stored,
        selected_only=properties.export_selected_objects and not is_stored,
        dialect=Dialect(properties.dialect),
    )
    scope = scope_of(tree, choice)
    return Request(scope, path, options_for(properties, scope))


def options_for(properties: Any, scope: Scope) -> ExportOptions:
    """Return the options that the caller set, and else those that the model was imported with."""
    as_imported, scene = _as_imported(scope), bpy.context.scene
    frames = {"start_frame": scene.frame_start, "end_frame": scene.frame_end}
    unset = {
        name: value
        for name, value in (as_imported | frames).items()
        if name not in FROM_LUA and not properties.is_property_set(name)
    }
    target = unset.get("target", properties.target)
    if kind_of(Target(str(target))).has_parts:  # it is nothing without its Lua
        unset["write_mod"] = True
    if target == as_imported.get("target"):
        unset |= {name: as_imported[name] for name in FROM_LUA}
    return options_from(ExportOptions, properties, **unset)


def request_for(tree: CollectionTree, model: Collection) -> Request:
    """Return a request as the model was last exported, or else imported, or else the default."""
    if held := latest_exporter(model):
        return request_from(tree, held, model, is_stored=True)
    source = source_of(model)
    scope = scope_of(tree, Choice(model, source, is_stored=bool(source)))
    unnamed = Path("mymod", "models", f"mymod_{identifier(model.name) or 'model'}{OBJ.suffix}")
    if scope.imports:
        space = scope.imports[0].space
    else:
        space = Space()
    space = assemble(Space, flatten(space) | chosen_before_export(model))
    options = ExportOptions(
        space, Output(triangulate=not source), write_mod=kind_of(space.target).has_parts
    )
    return Request(scope, source or unnamed, options)


def chosen_before_export(model: Collection) -> dict[str, str]:
    chosen = {"target": settings(model).first_target, "origin": settings(model).first_origin}
    return {name: value for name, value in chosen.items() if value != "AUTO"}


def stored_requests(tree: CollectionTree, model: Collection) -> list[Request]:
    by_file = {file_of(model, held): held for held in exporters(model)}
    return [request_from(tree, held, model, is_stored=True) for held in by_file.values()]


def _as_imported(scope: Scope) -> dict[str, Any]:
    values = {}
    if scope.imports:
        values = flatten(scope.imports[0].space)
    # Written back over its own file, a model keeps its quads.
    is_in_place = scope.choice.dialect is Dialect.LUANTI and scope.choice.path == source_of(
        scope.model
    )
    return values | ({"triangulate": False} if scope.choice.path and is_in_place else {})
