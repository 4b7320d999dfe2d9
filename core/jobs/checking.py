"""Checking a file, or a mod or game with all its models."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..codes import Code, Severity
from ..findings import Finding, Findings, ObjError
from ..luanti import checks
from ..model import Model
from ..mods import layout
from ..mods.definitions import Definition
from ..mods.lookup import Lookup
from ..options import Dialect, Space, Target
from ..text import listed, plural, quoted
from .reading import Source, findings_about, read_for_use

_MODEL_SUFFIXES = (".obj", ".b3d", ".x", ".gltf", ".glb")


def check_obj(
    path: Source, dialect: Dialect | str = Dialect.LUANTI, *, target: Target | str | None = None
) -> list[Finding]:
    """All that is wrong with a file, the gravest first. A bad file is a finding, not an exception.

    Without a `target`, the surrounding mod's Lua says what the model is. Where that is not known
    either, a node's limits are warnings.
    """
    return check_file(path, Dialect(dialect), Target(target) if target else None, Lookup())


@np.errstate(all="ignore")
def check_file(
    source: Source, dialect: Dialect, target: Target | None, lookup: Lookup
) -> list[Finding]:
    findings = findings_about(source)
    with suppress(ObjError):
        model = read_for_use(source, dialect, findings)
        if dialect is Dialect.LUANTI:
            in_lua = (
                [] if isinstance(source, bytes) else lookup.definitions_of(Path(source), findings)
            )
            check_geometry(model, findings)
            _check_uses(model, target, in_lua, findings)
    return list(findings)


def check_geometry(model: Model, findings: Findings) -> None:
    """The checks of a Luanti file that do not depend on what it is used as."""
    checks.check_vertex_counts(model, findings)
    checks.check_folds(model, findings)
    checks.check_normals(model, findings)
    checks.check_uvs(model, findings)
    checks.check_winding(model, findings)


def check_tile_count(model: Model, definition: Definition, findings: Findings) -> None:
    tiles, slots = len(definition.tiles), len(model.slots)
    if not definition.tiles_counted or tiles == slots:
        return
    effect = "the rest are never shown" if tiles > slots else "the last one repeats"
    # One texture for a whole node, or the same one listed again, is the author's intent.
    harmless = (tiles == 1 and definition.target is Target.NODE) or (
        tiles > slots and all(tile in definition.tiles[:slots] for tile in definition.tiles[slots:])
    )
    findings.add(
        Code.TILE_COUNT,
        f"{definition.mesh} has {plural(slots, 'slot')} and is given {plural(tiles, 'texture')}, "
        f"so {effect}.",
        definition.line,
        file=str(definition.file),
        severity=Severity.NOTE if harmless else None,
        topic=(harmless, tiles),
    )


def models_under(folder: Path) -> list[Path]:
    return layout.files_under(folder, ".obj")


def check_mesh_names(folder: Path, lookup: Lookup) -> Iterator[Finding]:
    """Each `mesh` that names no file, in the mods under a folder."""
    for mod in layout.mods_under(layout.absolute(folder)):
        findings = Findings()
        for definition in lookup.definitions_in(mod, findings):
            # `mesh` is also a word for wire netting, in a table of crafting materials.
            names_a_model = definition.target or definition.mesh.lower().endswith(_MODEL_SUFFIXES)
            if not names_a_model or lookup.media_file(definition.mesh, mod):
                continue
            message = (
                f"No file is named {quoted(definition.mesh)}, so the game has no model to show"
            )
            absent = sorted(lookup.absent_dependencies(mod))
            findings.add(
                Code.MISSING_MESH,
                message + (f", unless {listed(absent)} has it." if absent else "."),
                definition.line,
                file=str(definition.file),
                severity=Severity.WARNING if absent else None,
                topic=definition.mesh,
            )
        yield from findings


def _check_uses(
    model: Model, target: Target | None, definitions: Sequence[Definition], findings: Findings
) -> None:
    uses = [use for use in definitions if use.target and target in (None, Target.BOTH, use.target)]
    for definition in uses:
        check_tile_count(model, definition, findings)
    targets = {target} if target else {use.target for use in uses} or {None}
    checks.check_slot_count(model, Target.NODE if len(targets) > 1 else targets.pop(), findings)
    if not uses:
        checks.check_size(model, Space(target) if target else None, findings)
    for space in dict.fromkeys(use.space for use in uses if use.space):
        checks.check_size(model, space, findings)
