"""The results of Check, kept as plain data so that drawing the sidebar does no work."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Collection, Context

from ...core.arrays import group_by
from ...core.findings import Finding, Findings, ObjError
from ...core.geometry.space import units_per_node
from ...core.geometry.vectors import bounds
from ...core.luanti.vertices import merge_corners
from ...core.model import triangles_per_slot
from ..exporting.memory import request_for
from ..exporting.order import name_of
from ..exporting.request import prepare


@dataclass(frozen=True)
class SlotRow:
    name: str
    image: str
    triangles: int
    vertices: int
    is_overflow: bool
    """Whether it is the extra part of a split slot, whose place cannot be chosen."""


@dataclass
class Analysis:
    slots: list[SlotRow] = field(default_factory=list)
    size: tuple[float, ...] = ()
    """Width, height and depth in the game, in nodes."""
    findings: list[Finding] = field(default_factory=list)
    stale: bool = False


_analyses: dict[int, Analysis] = {}


def last_analysis(model: Collection) -> Analysis | None:
    return _analyses.get(model.session_uid)


def analyse(context: Context, model: Collection) -> Analysis:
    """Go through the model's export without writing it. Raises `OptionError`."""
    analysis, findings = Analysis(), Findings()
    request = request_for(context, model)
    with suppress(ObjError):
        export, surfaces = prepare(context, request, findings)
        written, origins = export.rendering.model, export.rendering.origins
        triangles = triangles_per_slot(written)
        for slot, faces in enumerate(group_by(written.face_slots, len(written.slots))):
            image = surfaces[slot].image
            row = SlotRow(
                name_of(surfaces[slot].material),
                image.name if image else "",
                triangles[slot],
                len(merge_corners(written, faces).vertices),
                is_overflow=origins.index(origins[slot]) != slot,
            )
            analysis.slots.append(row)
        low, high = bounds(written.positions) / units_per_node(request.options.space)
        analysis.size = tuple((high - low).tolist())
        export.files()
    analysis.findings = list(findings)
    context.view_layer.update()  # so that nothing which the check itself touched counts as a change
    _analyses[model.session_uid] = analysis
    return analysis


@persistent
def _mark_stale(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if all(analysis.stale for analysis in _analyses.values()):
        return
    if any(
        update.is_updated_geometry
        or update.is_updated_transform
        or isinstance(update.id, bpy.types.Material | bpy.types.Collection)
        for update in depsgraph.updates
    ):
        for analysis in _analyses.values():
            analysis.stale = True


@persistent
def _forget(*_arguments: Any) -> None:
    _analyses.clear()


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [(handlers.depsgraph_update_post, _mark_stale), (handlers.load_post, _forget)]


def start_watching() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def stop_watching() -> None:
    for handlers, handler in _handlers():
        handlers.remove(handler)
    _forget()
