"""Writing a model back to the file that it was imported from, which stays if nobody edited it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..animation.skinning import posed
from ..arrays import rows_or
from ..checks.model_checks import check_normals
from ..engine.computed_normals import with_computed_normals
from ..files import read_limited
from ..finding_codes import Code
from ..findings import Findings, ObjError
from ..formats.mesh_formats import OBJ, format_of
from ..formats.obj.luanti.game_look import as_in_the_game, is_for_the_game
from ..formats.obj.luanti.writer import one_word
from ..formats.rounding import round_to
from ..geometry.coordinate_spaces import stretched
from ..geometry.normals import face_area_vectors, fill_normals
from ..geometry.triangles import folded_faces
from ..geometry.vectors import dot, is_zero, unit
from ..limits import MAX_FILE_BYTES
from ..model import Model, Slot, locate, only_triangles
from ..options import ExportOptions, Groups, Output
from ..text import is_meaningless
from .mesh_file import is_only_a_node
from .model_comparison import is_same_model

# The game gets such a file wrong, and writing it anew mends that.
_MENDED_BY_WRITING = (Code.GAME_REFUSES, Code.GAME_MISREADS, Code.SLOT_VANISHES)
_FLAT_COSINE = 0.9999
# An import may shorten a longer name, to fit it into Blender.
_UNSHORTENED_BYTES = 50


class PresentFile(NamedTuple):
    """What a model's source holds now."""

    path: Path
    model: Model
    is_misread: bool


def read_present(path: Path) -> PresentFile | None:
    """Return what a file holds, or None if it cannot be read."""
    findings = Findings()
    try:
        model = format_of(path).read(path, findings)
        findings.stop_on_error()
    except ObjError:
        return None
    return PresentFile(path, model, any(findings.warns_of(code) for code in _MENDED_BY_WRITING))


def shaded_as_before(model: Model, file: PresentFile) -> Model:
    """Return a flat model with the game's normals, if its file has none and was imported flat."""
    if is_for_the_game(file.model, file.path) or len(file.model.normals):
        return model
    flat = unit(face_area_vectors(model)).repeat(model.face_sizes, axis=0)
    normals = rows_or(model.normals, model.corner_normals, (0, 0, 0))
    if (~is_zero(flat) & (dot(flat, unit(normals)) < _FLAT_COSINE)).any():
        return model
    without = replace(model, corner_normals=np.full_like(model.corner_normals, -1))
    return with_computed_normals(without)


def content_if_unedited(
    planned: Model, file: PresentFile, options: ExportOptions, findings: Findings
) -> tuple[bytes] | None:
    """Return a file's content if it holds the planned model, or None if it must be written."""
    mesh_format, present = format_of(file.path), file.model
    if mesh_format is OBJ:
        if file.is_misread or _asks_for_other_text(options.output, present):
            return None
        if any(map(_is_renamed, planned.slots, present.slots)):
            return None
    if is_for_the_game(present, file.path):
        present = as_in_the_game(present, file.path)
    elif not len(present.normals):
        present = with_computed_normals(present)
    if is_only_a_node({options.space.target}):
        present = stretched(posed(present), [1 / mesh_format.node_units] * 3)
    if not is_same_model(planned, fill_normals(present), by_seconds=mesh_format.counts_seconds):
        return None
    try:
        content = read_limited(file.path, MAX_FILE_BYTES)
    except OSError:
        return None
    if mesh_format is OBJ:
        _report_kept_faults(file.model, findings)
    return (content,)


def _report_kept_faults(present: Model, findings: Findings) -> None:
    """Report the faults that stay in an OBJ file, and that the planned model does not have."""
    check_normals(present, findings)
    if len(folded := np.flatnonzero(folded_faces(present))):
        message = "The file is left as it is, so a face still folds over in the game."
        findings.add(Code.FOLDED_FACE, message, locate(present, folded), count=len(folded))


def _is_renamed(planned: Slot, present: Slot) -> bool:
    """Return whether a slot has another name than an import gives it."""
    names = [name for name in (present.name, present.material) if not is_meaningless(name)]
    if not names or any(len(name.encode(errors="replace")) > _UNSHORTENED_BYTES for name in names):
        return False
    return _stem(planned.name) not in map(_stem, names)


def _stem(name: str) -> str:
    """Return a name as it is written, without the number that makes it unique."""
    return re.sub(r"[._\d]+$", "", one_word(name))


def _asks_for_other_text(output: Output, present: Model) -> bool:
    """Return whether the options ask for something that an OBJ file does not have."""
    if output.triangulate and not only_triangles(present):
        return True
    if output.groups is Groups.G_USEMTL and not all(slot.material for slot in present.slots):
        return True
    if output.precision >= Output().precision:
        return False
    tables = (present.positions, present.uvs)
    return any((round_to(table, output.precision) != table).any() for table in tables)
