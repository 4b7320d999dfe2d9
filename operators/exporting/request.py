"""What to export, where and how: from the operator's properties, or from a model's exporter."""

from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
from bpy.types import Collection, Context

from ...core.codes import Code
from ...core.findings import Findings
from ...core.jobs.exporting import Export, ExportOptions
from ...core.model import Progress, no_progress, triangles_per_slot
from ...core.options import Boxes, Dialect, Groups, OptionError, Output, Space
from ...core.text import identifier, listed, plural, quoted
from ..models import exporter_for, exporters, model_holding, path_of
from ..properties import SPACE_OPTIONS, set_space, space_from
from ..stored import imported_space
from .materials import Surface
from .scope import Scope, scope_of
from .snapshot import take_snapshot

# Besides the path and the space, what a model's exporter remembers.
REMEMBERED = (
    "apply_modifiers",
    "groups",
    "triangulate",
    "precision",
    "write_mod",
    "boxes",
    "max_boxes",
)


@dataclass(frozen=True)
class Request:
    scope: Scope
    path: Path
    options: ExportOptions
    apply_modifiers: bool = True


def request_from(properties: Any, scope: Scope) -> Request:
    path = path_of(properties)
    if not properties.filepath or not path.name or properties.filepath.endswith(("/", "\\")):
        raise OptionError("No file name is chosen")
    options = ExportOptions(
        space=resolve_space(properties, scope),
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
    """As the model was last exported; with the defaults if it never was."""
    scope = scope_of(context, model)
    for held in exporters(model):
        if held.filepath:
            return request_from(held, scope)
    space = next(iter(_imported_spaces(scope)), Space())
    path = Path("mymod", "models", f"mymod_{identifier(model.name) or 'model'}.obj")
    return Request(scope, path, ExportOptions(space))


def resolve_space(properties: Any, scope: Scope) -> Space:
    """The options that the caller set, and otherwise those that the model was imported with."""
    imported = next(iter(_imported_spaces(scope)), None)
    if not imported:
        return space_from(properties)
    given = SimpleNamespace(
        **{
            name: getattr(properties if properties.is_property_set(name) else imported, name)
            for name in SPACE_OPTIONS
        }
    )
    space = space_from(given)
    return (
        replace(space, visual_scale=imported.visual_scale)
        if space.target is imported.target
        else space
    )


def prepare(context: Context, request: Request, findings: Findings) -> tuple[Export, list[Surface]]:
    """Work the export out, and give the surface of each slot that it would write."""
    _check_space(request, findings)
    output = request.options.output
    snapshot, surfaces = take_snapshot(
        context, request.scope, output, request.apply_modifiers, findings
    )
    export = Export(snapshot, request.path, request.options, findings)
    return export, [surfaces[origin] for origin in export.rendering.origins]


def run(
    context: Context, request: Request, findings: Findings, progress: Progress = no_progress
) -> str:
    """Export, and return a summary that lists the slots in order."""
    progress(0.1)
    export, _ = prepare(context, request, findings)
    progress(0.6)
    export.write()
    model = export.rendering.model
    counts = triangles_per_slot(model)
    summary = f"Exported {request.path.name}, {plural(sum(counts), 'triangle')}"
    slots = [
        f"{number} {slot.name or '(no material)'}" for number, slot in enumerate(model.slots, 1)
    ]
    noun = "Tiles" if request.options.output.dialect is Dialect.LUANTI else "Materials"
    return f"{summary}. {noun}: {listed(slots, 100)}" if slots else summary


def remember(context: Context, request: Request, properties: Any) -> None:
    """Keep a Luanti export's path and options with its model, for Export Again.

    A selection is not a model, and a copy for another program must not replace the game's path.
    """
    scope = request.scope
    if scope.selected_only or request.options.output.dialect is not Dialect.LUANTI:
        return
    model = scope.collection or model_holding(context, _with_faces(scope))
    if model.library or model.override_library:
        return
    held = exporter_for(context, model, request.path)
    held.dialect = Dialect.LUANTI
    set_space(held, request.options.space)
    for name in REMEMBERED:
        setattr(held, name, getattr(properties, name))


def recall(context: Context, properties: Any, scope: Scope) -> None:
    """Start a dialog with the model's own path and options, where the caller gave none."""
    model = scope.collection or model_holding(context, _with_faces(scope))
    for held in exporters(model)[:1]:
        for name in ("filepath", "dialect", *SPACE_OPTIONS, *REMEMBERED):
            if held.is_property_set(name) and not properties.is_property_set(name):
                setattr(properties, name, getattr(held, name))
    if _imported_spaces(scope):
        set_space(properties, resolve_space(properties, scope))


def _with_faces(scope: Scope) -> list[bpy.types.Object]:
    """The objects that may add to the model: a scene's lights and cameras do not."""
    return [
        m for m in scope.objects if m.type not in ("LIGHT", "CAMERA") and (m.data or m.is_instancer)
    ]


def _imported_spaces(scope: Scope) -> list[Space]:
    return list(dict.fromkeys(filter(None, map(imported_space, scope.objects))))


def _check_space(request: Request, findings: Findings) -> None:
    space, spaces = request.options.space, _imported_spaces(request.scope)
    for member in request.scope.objects if spaces else []:
        imported = imported_space(member)
        if imported and imported.target is not space.target:
            message = (
                f"{quoted(member.name)} was imported with the target {imported.target.lower()} and "
                f"is exported with {space.target.lower()}, which changes its size in the game."
            )
            findings.add(Code.SPACE_DIFFERS, message, topic="target")
        elif imported and imported != spaces[0]:
            message = (
                f"{quoted(member.name)} was imported with other options than the first object."
            )
            findings.add(Code.SPACE_DIFFERS, message, topic="others")
