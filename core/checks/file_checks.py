"""Checking a file, or a mod or game with all its models."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import mod_folders
from ..engine.limits import MEDIA_NAME
from ..files import is_file, same_file
from ..finding_codes import Code, Severity
from ..findings import Finding, Findings, ObjError, for_blender, offers_fix
from ..formats.any_format import binary_path, node_units_of, shown_as
from ..formats.mesh_formats import B3D, OBJ, SUFFIXES, format_of
from ..formats.obj.dialects import RULES
from ..formats.obj.reader import Source, build, findings_about, open_document
from ..geometry.coordinate_spaces import ENTITY_UNITS_PER_NODE, units_per_node
from ..mod_boundary import enclosing_mod
from ..mod_reader.definitions import Definition
from ..mod_reader.lookup import Lookup
from ..model import Model
from ..options import Dialect, Space, Target
from .checklist import check_appearance, check_limits, check_what_writing_mends, targets_of, uses_as
from .model_checks import check_normals, used_bounds
from .visibility import VisibilityCheck

# Where a mod's author has placed a model, these are what they meant; elsewhere they are guesses.
_OF_ITS_SIZE = (Code.WRONG_SCALE, Code.OVERHANG)
_SURELY_TOO_LARGE = 7.5
_SURELY_TOO_SMALL = 0.15
_OF_ITS_USE = (*_OF_ITS_SIZE, Code.TOO_MANY_SLOTS, Code.MATERIALS_IGNORED, Code.GROUPS_MERGED)


def check_obj(
    path: Source, dialect: Dialect | str = Dialect.LUANTI, *, target: Target | str | None = None
) -> list[Finding]:
    """Return all that is wrong with a file, the gravest first.

    A bad file is a finding, not an exception. The `dialect` is not used for B3D and glTF.

    Without a `target`, the surrounding mod's Lua says what the model is. Where that is not known
    either, a node's limits are warnings.
    """
    if target:
        return check_file(path, Dialect(dialect), Target(target), Lookup())
    return check_file(path, Dialect(dialect), None, Lookup())


@np.errstate(all="ignore")
def check_file(
    source: Source,
    dialect: Dialect,
    target: Target | None,
    lookup: Lookup,
    *,
    was_found: bool = False,
) -> list[Finding]:
    """Return the findings about a file.

    `was_found` says that it turned up in a folder, and so may be a leftover.
    """
    if binary := binary_path(source):
        return _check_binary(binary, target, lookup, was_found=was_found)
    findings = findings_about(source)
    with suppress(ObjError):
        document = open_document(source, findings)
        model = build(document, source, dialect, findings, skip_invalid=False)
        if RULES[dialect].is_luanti:
            path = None
            if not isinstance(source, bytes):
                path = Path(source)
            definitions = []
            if path:
                definitions = lookup.definitions_of(path, findings)
            stated = None
            if target:
                stated = Space(target)
            check_as_read(model, document.content.size, path, stated, definitions, lookup, findings)
            if path and was_found and not stated:
                _check_use(path, definitions, lookup, findings)
    found = list(findings)
    if isinstance(source, bytes) or not any(map(offers_fix, found)):
        return found
    if why_never_loaded(Path(source), lookup):  # `fix` would pass it over
        return [for_blender(each) if offers_fix(each) else each for each in found]
    return found


def _check_binary(
    path: Path, target: Target | None, lookup: Lookup, *, was_found: bool
) -> list[Finding]:
    """Return the findings about a B3D or a glTF file."""
    findings = findings_about(path)
    definitions = lookup.definitions_of(path, findings)
    stated = None
    if target:
        stated = Space(target)
    with suppress(ObjError):
        model = format_of(path).read(path, findings)
        findings.soften(Code.NOT_IMPORTED)
        size, units = path.stat().st_size, node_units_of(model, format_of(path))
        check_as_read(model, size, path, stated, definitions, lookup, findings, node_units=units)
    if any(not each.target and each.size not in (None, (1, 1, 1)) for each in definitions):
        findings.withdraw(Code.WRONG_SCALE)  # a table for a mob library gives it another size
    if was_found and not stated:
        _check_use(path, definitions, lookup, findings)
    # Authors keep such files in their mods as sources, which the game is never asked to load.
    is_a_source = was_found and (findings.has(Code.UNUSED_MODEL) or why_never_loaded(path, lookup))
    found = []
    for each in findings:
        severity = each.severity
        if is_a_source and each.file == findings.file:
            severity = Severity.NOTE
        elif each.code == str(Code.GAME_REFUSES):  # an import only warns, since it mends this
            severity = Severity.ERROR
        graded = replace(each, severity=severity)
        found.append(for_blender(graded) if offers_fix(graded) else graded)
    return sorted(found, key=lambda each: list(Severity).index(each.severity))


def why_never_loaded(path: Path, lookup: Lookup) -> str:
    """Return why the game never loads a model of a mod; nothing if it does, or for a loose file."""
    owner = mod_folders.owner_of_media(path) or enclosing_mod(path)
    if not owner or not is_file(path):
        return ""
    if (
        enclosing_mod(owner)
        and mod_folders.top_of(owner) == owner
        and not mod_folders.is_game(owner)
    ):
        return "the game loads no mod that lies inside another"
    if not (MEDIA_NAME.fullmatch(path.name) and path.name.endswith(SUFFIXES)):
        return "the game cannot load a model of that name"
    loaded = lookup.media(owner).get(path.name)
    if not loaded:
        return "the game loads no model from that folder"
    if not same_file(loaded, path):
        return f"the game loads {loaded.relative_to(owner).as_posix()} by that name"
    return ""


def check_as_read(
    model: Model,
    size: int,
    path: Path | None,
    stated: Space | None,
    definitions: Sequence[Definition],
    lookup: Lookup,
    findings: Findings,
    *,
    node_units: int = 1,
) -> None:
    """Run the whole checklist, for a file that anyone may have written.

    `node_units` is how many of the model's units make one node when it is a node's mesh.
    """
    uses = uses_as(stated, definitions)
    if model._rig and not (stated or uses):
        stated = Space(Target.ENTITY)  # nothing else can move
    targets = targets_of(stated, uses)
    model = shown_as(model, targets)
    check_limits(model, path, size, targets, findings)
    if format_of(path or "") in (OBJ, B3D):
        check_what_writing_mends(model, findings)
    else:  # a slot of glTF may have several buffers, and the reader has counted their vertices
        check_normals(model, findings)
    is_loose = not (path and lookup.mod_around(path))
    check_appearance(
        model, stated, uses, findings, is_loose=is_loose, has_one_scale=node_units != 1
    )
    if path and uses:
        VisibilityCheck(model, path, uses, lookup, findings).review_findings()
        if not any(_is_at_the_wrong_scale(model, use, node_units) for use in uses):
            for code in _OF_ITS_SIZE:
                findings.soften(code)
    elif findings.warns_of(Code.FOLDED_FACE):
        VisibilityCheck(model, path or Path(), (), lookup, findings).review_folds()


def _is_at_the_wrong_scale(model: Model, use: Definition, node_units: int) -> bool:
    """Return whether a definition surely shows the model at the wrong scale.

    An author who sets a scale, or boxes that are as large as the model, has seen its size.
    """
    if not use.space or use.space.visual_scale != 1 or use.space.target is Target.BOTH:
        return False
    size = np.ptp(used_bounds(model), axis=0).max() / units_per_node(use.space)
    boxes = np.reshape([*use.collision_boxes, *use.selection_boxes], (-1, 3))
    if use.target is Target.ENTITY:
        return True
    if node_units == ENTITY_UNITS_PER_NODE:
        size /= node_units
        if size < _SURELY_TOO_SMALL:
            return not (len(boxes) and np.ptp(boxes, axis=0).max() < 4 * size)
    return bool(
        size > _SURELY_TOO_LARGE and not (len(boxes) and np.ptp(boxes, axis=0).max() > size / 4)
    )


def _check_use(
    path: Path, definitions: Sequence[Definition], lookup: Lookup, findings: Findings
) -> None:
    """Soften the findings about a model that no definition is known to use.

    This is for a model that nobody singled out, in a mod that has run.
    """
    mod = mod_folders.mod_around(path)
    if not mod or not lookup.runs or any(each.target for each in definitions):
        return
    if lookup.mods_naming(path.name, mod):
        for code in _OF_ITS_USE:
            findings.soften(code)
    else:
        findings.soften(None)
        findings.add(
            Code.UNUSED_MODEL, "No node or entity is registered with it, and no Lua names it."
        )
