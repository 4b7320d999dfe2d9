"""A model is a collection. Its path and options live in a collection exporter of Blender's own."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection, Context, Object

from ..core.files import same_file

FILE_HANDLER = "IO_FH_luanti_obj"
_EXPORT_OPERATOR = "EXPORT_SCENE_OT_luanti_obj"


def exporters(model: Collection) -> list[Any]:
    """The export operator's properties, as each of the model's exporters holds them."""
    found: list[Any] = [exporter.export_properties for exporter in model.exporters]
    return [held for held in found if held and held.bl_rna.identifier == _EXPORT_OPERATOR]


def exporter_for(context: Context, model: Collection, path: Path) -> Any:
    """The exporter that writes this path; else the model's first, or a new one, pointed there."""
    for held in exporters(model):
        if same_file(path_of(held), path):
            return held
    if not exporters(model):
        with context.temp_override(collection=model):
            bpy.ops.collection.exporter_add(name=FILE_HANDLER)
    held = exporters(model)[0]
    held.filepath = str(path)
    return held


def path_of(properties: Any) -> Path:
    return Path(bpy.path.abspath(properties.filepath))


def all_collections(context: Context) -> list[Collection]:
    root = context.scene.collection
    return list(dict.fromkeys([root, *root.children_recursive]))


def collections_around(context: Context, objects: Iterable[Object]) -> Iterator[Collection]:
    """The collections that hold any of the objects: inner ones first, then by name."""
    objects = set(objects)

    def walk(collection: Collection) -> list[Collection]:
        children = sorted(collection.children, key=lambda child: child.name)
        inner = [found for child in children for found in walk(child)]
        return [*inner, collection] if inner or not objects.isdisjoint(collection.objects) else []

    return iter(dict.fromkeys(walk(context.scene.collection)))


def model_at_hand(context: Context) -> Collection:
    """The nearest collection around the active object that has been exported; else its own."""
    around = list(
        collections_around(context, [context.active_object] if context.active_object else [])
    )
    around = around or [context.collection or context.scene.collection]
    return next(filter(exporters, around), around[0])


def model_holding(context: Context, objects: Iterable[Object]) -> Collection:
    """The nearest model that holds all the objects. The scene's own collection always does."""
    objects = set(objects)
    models = filter(exporters, collections_around(context, objects))
    return next((m for m in models if objects.issubset(m.all_objects)), context.scene.collection)
