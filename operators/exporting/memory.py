"""Requests from the operator's properties, from a model's exporter, or from its import."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
from bpy.types import Collection, Context

from ...core.jobs.exporting import ExportOptions
from ...core.options import Boxes, Dialect, Groups, OptionError, Output, Space
from ...core.text import identifier
from ..models import exporter_for, exporters, game_exporter, path_of, remembered_path
from ..properties import SPACE_OPTIONS, set_space, space_from
from .request import Request
from .scope import Scope, scope_of


def request_from(properties: Any, scope: Scope) -> Request:
    """`properties` are the export operator's, as it is called or as an exporter holds them."""
    path = path_of(properties.filepath)
    if not properties.filepath or not path.name or properties.filepath.endswith(("/", "\\")):
        raise OptionError("No file name is chosen")
    options = ExportOptions(
        space=_space(properties, scope),
        output=Output(
            Dialect(properties.dialect),
            Groups(properties.groups),
            properties.triangulate,
            properties.precision,
        ),
        write_mod=properties.write_mod,
        boxes=Boxes(properties.boxes),
        max_boxes=properties.max_boxes,
    )
    path = Path(bpy.path.ensure_ext(str(path), ".obj")).absolute()
    return Request(scope, path, options, properties.apply_modifiers)


def request_for(context: Context, model: Collection) -> Request:
    """As the model was last exported; else as it was imported; else with the defaults."""
    scope = scope_of(context, model)
    if held := game_exporter(model):
        return request_from(held, scope)
    unnamed = Path("mymod", "models", f"mymod_{identifier(model.name) or 'model'}.obj")
    space = scope.imports[0].space if scope.imports else Space()
    return Request(scope, remembered_path(model) or unnamed, ExportOptions(space))


def exported_requests(context: Context, model: Collection) -> Iterator[Request]:
    held = (properties for properties in exporters(model) if properties.filepath)
    return (request_from(properties, scope_of(context, model)) for properties in held)


def remember(context: Context, request: Request) -> None:
    """Keep a Luanti export's path and options with its model, for Export Again.

    A selection is not a model, and a copy for another program must not replace the game's path.
    """
    model = request.scope.model
    if request.scope.selected_only or request.options.output.dialect is not Dialect.LUANTI:
        return
    if not (model.library or model.override_library):
        held = exporter_for(context, model, request.path)
        for name, value in _as_properties(request).items():
            setattr(held, name, value)


def recall(context: Context, properties: Any, scope: Scope) -> None:
    """Start a dialog with the model's own path and options, where the caller gave none."""
    if path := remembered_path(scope.model):
        values = {"filepath": str(path), **_as_properties(request_for(context, scope.model))}
        for name, value in values.items():
            if not properties.is_property_set(name):
                setattr(properties, name, value)
    if scope.imports:
        set_space(properties, _space(properties, scope))


def _as_properties(request: Request) -> dict[str, Any]:
    options = request.options
    return {
        **{name: getattr(options.space, name) for name in SPACE_OPTIONS},
        **vars(options.output),
        "write_mod": options.write_mod,
        "boxes": options.boxes,
        "max_boxes": options.max_boxes,
        "apply_modifiers": request.apply_modifiers,
    }


def _space(properties: Any, scope: Scope) -> Space:
    """The options that the caller set, and otherwise those that the model was imported with."""
    if not scope.imports:
        return space_from(properties)
    imported = scope.imports[0].space
    sources = {n: properties if properties.is_property_set(n) else imported for n in SPACE_OPTIONS}
    space = space_from(SimpleNamespace(**{n: getattr(source, n) for n, source in sources.items()}))
    same_use = space.target is imported.target
    return replace(space, visual_scale=imported.visual_scale) if same_use else space
