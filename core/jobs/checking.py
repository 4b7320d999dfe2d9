"""Checking a file, or a mod or game with all its models."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..codes import Code, Severity
from ..dialects import RULES
from ..files import read_limited
from ..findings import Finding, Findings, ObjError
from ..looks import Look, Tile
from ..model import Model
from ..mods import layout
from ..mods.definitions import Definition
from ..mods.lookup import Lookup
from ..obj.document import Document
from ..options import Dialect, Space, Target
from ..text import listed, quoted
from ..textures.png import is_one_color
from .checklist import check_appearance, check_limits, check_what_writing_mends, targets_of, uses_as
from .reading import Source, build, findings_about, open_document

_MODEL_SUFFIXES = (".obj", ".b3d", ".x", ".gltf", ".glb")
_MAX_COLOR_BYTES = 1 << 12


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
        document = open_document(source, findings)
        model = build(document, source, dialect, findings, skip_invalid=False)
        if RULES[dialect].for_the_game:
            path = None if isinstance(source, bytes) else Path(source)
            definitions = lookup.definitions_of(path, findings) if path else []
            stated = Space(target) if target else None
            check_as_read(model, document, path, stated, definitions, lookup, findings)
    return list(findings)


def check_as_read(
    model: Model,
    document: Document,
    path: Path | None,
    stated: Space | None,
    definitions: Sequence[Definition],
    lookup: Lookup,
    findings: Findings,
) -> None:
    """The whole checklist, for a file that anyone may have written."""
    uses = uses_as(stated, definitions)
    check_limits(model, path, document.content.size, targets_of(stated, uses), findings)
    check_what_writing_mends(model, findings)
    if path and uses and model.corner_uvs.min() < 0:
        model = _with_plain_colors(model, path, uses, lookup)
    check_appearance(model, stated, uses, findings)


def models_under(folder: Path) -> list[Path]:
    return layout.files_under(folder, ".obj")


def check_mesh_names(folder: Path, lookup: Lookup) -> Iterator[Finding]:
    """Each `mesh` that names no file, in the mods under a folder."""
    for mod in layout.mods_under(layout.absolute(folder)):
        findings = Findings()
        for definition in lookup.tables_in(mod, findings):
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


def _with_plain_colors(
    model: Model, path: Path, uses: Sequence[Definition], lookup: Lookup
) -> Model:
    """Marks the slots that every use gives the texture which an export writes for one colour."""

    def is_plain(tile: Tile | None) -> bool:
        file = tile and lookup.texture(tile.expression, path)
        with suppress(OSError):
            return bool(file and is_one_color(read_limited(file, _MAX_COLOR_BYTES)))
        return False

    slots = (
        replace(slot, _look=Look())
        if all(number < len(use.tiles) and is_plain(use.tiles[number]) for use in uses)
        else slot
        for number, slot in enumerate(model.slots)
    )
    return replace(model, slots=tuple(slots))
