"""A model is a collection. Its path and options live in a collection exporter of Blender's own."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Context, Object

from ..core.mods.layout import absolute
from .stored import settings

FILE_HANDLER = "IO_FH_luanti_obj"
_EXPORT_OPERATOR = "EXPORT_SCENE_OT_luanti_obj"


def exporters(model: Collection) -> list[Any]:
    """The export operator's properties, as each of the model's exporters holds them."""
    found: list[Any] = [exporter.export_properties for exporter in model.exporters]
    return [held for held in found if held and held.bl_rna.identifier == _EXPORT_OPERATOR]


def game_exporter(model: Collection) -> Any:
    return next((h for h in exporters(model) if h.filepath and h.dialect == "LUANTI"), None)


def remembered_path(model: Collection) -> Path | None:
    """Where the model was last exported for the game, or else where it was imported from."""
    held = game_exporter(model)
    written = held.filepath if held else settings(model).source
    return path_of(written) if written else None


def exporter_for(context: Context, model: Collection, path: Path) -> Any:
    """The exporter that writes this path; else the model's own for the game, pointed there."""
    usable = [held for held in exporters(model) if held.dialect == "LUANTI"]
    for held in usable:
        if path_of(held.filepath) == absolute(path):
            return held
    if not usable:
        with context.temp_override(collection=model):
            bpy.ops.collection.exporter_add(name=FILE_HANDLER)
        usable = exporters(model)[-1:]
    _release(context, path, model)
    usable[0].filepath = as_stored(path)
    return usable[0]


def _release(context: Context, path: Path, heir: Collection) -> None:
    """A file has one model. An earlier one would otherwise overwrite what the new one wrote."""
    for model in all_collections(context):
        if model != heir and not model.library and remembered_path(model) == absolute(path):
            settings(model).source = ""
            if held := game_exporter(model):
                held.filepath = ""


def path_of(stored: str) -> Path:
    return absolute(Path(bpy.path.abspath(stored)))


def as_stored(path: Path) -> str:
    """Relative if the .blend file is near it, so that the two can be moved or copied together."""
    folder = Path(bpy.data.filepath).parent
    in_the_same_mod = folder.parent == absolute(path).parent.parent
    is_near = bpy.data.filepath and (absolute(path).is_relative_to(folder) or in_the_same_mod)
    return bpy.path.relpath(str(path)) if is_near else str(path)


def all_collections(context: Context) -> list[Collection]:
    root = context.scene.collection
    return list(dict.fromkeys([root, *root.children_recursive]))


def collections_around(context: Context, objects: Iterable[Object]) -> list[Collection]:
    """The collections that hold any of the objects: inner ones first, then by name."""
    objects = set(objects)

    def walk(collection: Collection) -> list[Collection]:
        children = sorted(collection.children, key=lambda child: child.name)
        inner = [found for child in children for found in walk(child)]
        return [*inner, collection] if inner or not objects.isdisjoint(collection.objects) else []

    return list(dict.fromkeys(walk(context.scene.collection)))


def model_at_hand(context: Context) -> Collection:
    """The nearest collection around the active object that has a file; else the object's own."""
    around = collections_around(context, filter(None, [context.active_object]))
    around = around or [context.collection or context.scene.collection]
    return next(filter(remembered_path, around), around[0])
