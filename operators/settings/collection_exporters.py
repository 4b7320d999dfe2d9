"""A model's paths and options, which live in collection exporters of Blender's own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Collection

from ...core.formats.obj.dialects import RULES
from ...core.options import Dialect
from .blend_paths import model_path_of

FILE_HANDLER = "IO_FH_luanti_obj"
_EXPORT_OPERATOR = "EXPORT_SCENE_OT_luanti_obj"


def exporters(model: Collection) -> list[Any]:
    """Return the export operator's properties from each of the model's exporters with a path."""
    return [held for held in _ours(model).values() if held.filepath]


def game_exporters(model: Collection) -> list[Any]:
    """Return those of the model's exporters that write for Luanti."""
    return [held for held in exporters(model) if RULES[Dialect(held.dialect)].is_luanti]


def has_empty_exporter(model: Collection) -> bool:
    """Return whether one of the model's exporters has no path.

    Blender empties the path in each exporter of a collection that it duplicates.
    """
    return not all(held.filepath for held in _ours(model).values())


def file_of(model: Collection, held: Any) -> Path:
    """Return the full path of the file that one of the model's exporters writes."""
    return model_path_of(held.filepath, model.library)


def exporter_at(model: Collection, path: Path) -> Any:
    """Return the model's exporter that writes to this path, or None."""
    return next((held for held in exporters(model) if file_of(model, held) == path), None)


def add_exporter(model: Collection) -> Any:
    """Return an exporter without a path, which is added if the model has none."""
    if not has_empty_exporter(model):
        with bpy.context.temp_override(collection=model):
            bpy.ops.collection.exporter_add(name=FILE_HANDLER)
    return next(held for held in _ours(model).values() if not held.filepath)


def remove_exporter(model: Collection, held: Any) -> None:
    [index] = (index for index, other in _ours(model).items() if other == held)
    with bpy.context.temp_override(collection=model):
        bpy.ops.collection.exporter_remove(index=index)


def values_in(properties: Any) -> dict[str, Any]:
    """Return the properties that were given a value."""
    names = properties.bl_rna.properties.keys()[1:]
    return {name: getattr(properties, name) for name in names if properties.is_property_set(name)}


def set_values(properties: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        setattr(properties, name, value)


def _ours(model: Collection) -> dict[int, Any]:
    found: list[Any] = [exporter.export_properties for exporter in model.exporters]
    return {
        index: held
        for index, held in enumerate(found)
        if held and held.bl_rna.identifier == _EXPORT_OPERATOR
    }
