"""Leaving the file that a model was imported from as it is, if nobody has edited the model."""

from pathlib import Path

import numpy as np

from ..animation.skinning import posed
from ..checks.model_checks import check_normals
from ..files import read_limited
from ..finding_codes import Code
from ..findings import Findings, ObjError
from ..formats.mesh_formats import OBJ, format_of
from ..formats.obj.luanti.game_look import as_in_the_game
from ..formats.rounding import round_to
from ..geometry.coordinate_spaces import stretched
from ..geometry.normals import fill_normals
from ..geometry.triangles import folded_faces
from ..limits import MAX_FILE_BYTES
from ..model import Model, locate, only_triangles
from ..options import ExportOptions, Groups, Output
from .mesh_file import is_only_a_node
from .model_comparison import is_same_model

# The game gets such a file wrong, and writing it anew mends that.
_MENDED_BY_WRITING = (Code.GAME_REFUSES, Code.GAME_MISREADS, Code.SLOT_VANISHES, Code.ODD_NORMALS)


def content_if_unedited(
    planned: Model, path: Path, options: ExportOptions, findings: Findings
) -> tuple[bytes] | None:
    """Return a file's present content if it holds the planned model, or None if it does not."""
    mesh_format, of_file = format_of(path), Findings()
    try:
        present = mesh_format.read(path, of_file)
        of_file.stop_on_error()
        if mesh_format is OBJ:
            check_normals(present, of_file)
            is_faulty = any(of_file.warns_of(code) for code in _MENDED_BY_WRITING)
            if is_faulty or _asks_for_other_text(options.output, present):
                return None
            present = as_in_the_game(present, path)
        if is_only_a_node({options.space.target}):
            present = stretched(posed(present), [1 / mesh_format.node_units] * 3)
        if not is_same_model(planned, fill_normals(present), by_seconds=mesh_format.counts_seconds):
            return None
        content = read_limited(path, MAX_FILE_BYTES)
    except (ObjError, OSError):
        return None
    if len(folded := np.flatnonzero(folded_faces(present))):
        message = "The file is left as it is, so a face still folds over in the game."
        remedy = "Export it with Triangulate on."
        findings.add(
            Code.FOLDED_FACE, message, locate(present, folded), count=len(folded), remedy=remedy
        )
    return (content,)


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
