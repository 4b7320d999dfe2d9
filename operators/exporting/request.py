"""What to export, where and how; and carrying that out."""

from dataclasses import dataclass
from pathlib import Path

from bpy.types import Context

from ...core.codes import Code
from ...core.findings import Findings
from ...core.jobs.exporting import Export, ExportOptions
from ...core.model import Progress, no_progress, triangles_per_slot
from ...core.options import Dialect, Space
from ...core.text import listed, plural, quoted
from .materials import Surface
from .order import name_of
from .scope import Scope
from .snapshot import take_snapshot


@dataclass(frozen=True)
class Request:
    scope: Scope
    path: Path
    options: ExportOptions
    apply_modifiers: bool = True


def prepare(context: Context, request: Request, findings: Findings) -> tuple[Export, list[Surface]]:
    """Work the export out, and give the surface of each slot that it would write."""
    snapshot, surfaces = take_snapshot(
        context, request.scope, request.options.output, request.apply_modifiers, findings
    )
    export = Export(snapshot, request.path, request.options, findings)
    _compare_with_import(request, len(export.rendering.origins), findings)
    return export, [surfaces[origin] for origin in export.rendering.origins]


def run(
    context: Context, request: Request, findings: Findings, progress: Progress = no_progress
) -> str:
    """Export, and return a summary that lists the slots in order."""
    progress(0.1)
    export, surfaces = prepare(context, request, findings)
    progress(0.6)
    export.write()
    triangles = sum(triangles_per_slot(export.rendering.model))
    summary = f"Exported {request.path.name}, {plural(triangles, 'triangle')}"
    slots = [f"{number} {name_of(surface.material)}" for number, surface in enumerate(surfaces, 1)]
    noun = "Tiles" if request.options.output.dialect is Dialect.LUANTI else "Materials"
    return f"{summary}. {noun}: {listed(slots, 100)}" if slots else summary


def _compare_with_import(request: Request, slot_count: int, findings: Findings) -> None:
    records, space = request.scope.imports, request.options.space
    for_the_game = request.options.output.dialect is Dialect.LUANTI
    for record in records:
        if record.space.target is not space.target:
            difference = (
                f"with the target {record.space.target.lower()} and is exported with "
                f"{space.target.lower()}, which changes its size in the game"
            )
        elif record.space != records[0].space:
            difference = f"with other options than {quoted(records[0].name)}, whose are used"
        elif (
            for_the_game
            and record.dialect is not Dialect.LUANTI
            and space == record.space != Space(space.target, space.origin)
        ):
            difference = "with another program's axes or scale, and the game gets those too"
        else:
            continue
        findings.add(Code.SPACE_DIFFERS, f"{quoted(record.name)} was imported {difference}.")

    lua_is_by_hand = for_the_game and not request.options.write_mod
    if lua_is_by_hand and len(records) == 1 and 0 < records[0].tile_count < slot_count:
        message = (
            f"The model had {plural(records[0].tile_count, 'slot')} in its mod and now has "
            f"{slot_count}, so the mod's Lua needs more tiles."
        )
        findings.add(Code.TILE_COUNT, message)
