"""Writing a model in a dialect."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from .. import corona
from ..arrays import Mask, used_rows
from ..codes import Code
from ..files import replace_files
from ..findings import Finding, Findings
from ..geometry.concave import triangulate
from ..geometry.triangles import Triangles, cut, drawn_as_fan, evenly_mapped, folded_faces
from ..luanti import writing as luanti
from ..luanti.checks import check_file_name, check_file_size
from ..luanti.limits import MAX_SLOT_VERTICES
from ..model import Model, faces_of, keep_slots, locate, only_triangles
from ..obj.mtl import is_foreign_library, write_library
from ..obj.writer import round_to
from ..options import Dialect, Groups, Output, Target
from ..wavefront import writing as wavefront


@dataclass(frozen=True, eq=False)
class Rendering:
    """What is to be written. Text that no check needs is produced as it is written."""

    model: Model
    """As it will read back, with its slots in the file's order."""
    origins: Sequence[int]
    """For each of those slots, the one that it came from."""
    files: dict[Path, Iterable[bytes]]


@np.errstate(all="ignore")
def write_obj(
    model: Model,
    path: str | os.PathLike[str],
    dialect: Dialect | str = Dialect.LUANTI,
    *,
    target: Target | str | None = None,
    groups: Groups | str = Groups.G,
    triangulate: bool = True,
    precision: int = 6,
) -> list[Finding]:
    """Write a model as it is, without scaling or turning it, and return the warnings.

    Raises `ObjError`, and leaves any earlier file as it was, if the result would break the game or
    cannot be written. `target` only chooses the limits; without it a node's are warnings.
    """
    findings = Findings(os.fspath(path))
    output = Output(Dialect(dialect), Groups(groups), triangulate, precision)
    check_writable(model, output, findings)
    model = cut_outside_blender(model, output)
    rendering = render(model, Path(path), output, Target(target) if target else None, findings)
    findings.stop_on_error()
    replace_files(rendering.files, findings)
    return list(findings)


def check_writable(model: Model, output: Output, findings: Findings) -> None:
    loose = len(model.edges) + len(model.points)
    if not model.face_count and not (loose and output.dialect is Dialect.WAVEFRONT):
        findings.refuse(Code.NOTHING_TO_EXPORT, "There is nothing to export: no faces were found.")
    if loose and output.dialect is not Dialect.WAVEFRONT:
        message = "This dialect has no loose edges or vertices, so they are left out."
        findings.add(Code.LOOSE_GEOMETRY, message)
    for noun, table, corners in (
        ("position", model.positions, model.corner_positions),
        ("UV", model.uvs, model.corner_uvs),
        ("normal", model.normals, model.corner_normals),
    ):
        if np.isfinite(table).all():
            continue
        broken = np.append(~np.isfinite(table).all(axis=1), False)
        message = f"A {noun} is not a finite number, which would break the model."
        if len(faces := faces_of(model, np.flatnonzero(broken[corners]))):
            findings.refuse(Code.NOT_FINITE, message, locate(model, faces))
        if (
            table is model.positions
            and broken[[*model.edges[:, 1:].flat, *model.points[:, 1]]].any()
        ):
            findings.refuse(Code.NOT_FINITE, message)


def cut_for(model: Model, triangles: Triangles, output: Output) -> Model:
    """Replace faces by the given triangles: all, or those that the dialect would draw wrongly."""
    return cut(model, triangles, None if output.triangulate else _kept(model, triangles, output))


def cut_outside_blender(model: Model, output: Output) -> Model:
    if only_triangles(model) or (output.dialect is Dialect.WAVEFRONT and not output.triangulate):
        return model
    # Judging folds as they will be written keeps a second conversion from finding new ones.
    rounded = replace(model, positions=round_to(model.positions, output.precision))
    triangles = triangulate(rounded)
    return cut(model, triangles, None if output.triangulate else _kept(rounded, triangles, output))


def render(
    model: Model,
    path: Path,
    output: Output,
    target: Target | None,
    findings: Findings,
    libraries: Sequence[str] | None = None,
) -> Rendering:
    """The files for a model whose faces are cut. Errors are left in `findings`.

    A Wavefront file refers to `libraries` if they are given, and gets a new one otherwise.
    """
    if output.dialect is Dialect.WAVEFRONT:
        return _render_wavefront(wavefront.arrange(model, output), path, output, libraries)
    model = replace(model, colors=None, edges=model.edges[:0], points=model.points[:0])
    if output.dialect is Dialect.CORONA:
        model = corona.arrange(model, output)
        return Rendering(model, range(len(model.slots)), {path: corona.lines(model, output)})

    used = np.flatnonzero(used_rows(model.face_slots, len(model.slots))).tolist()
    if len(used) < len(model.slots):
        model = keep_slots(model, used)
    check_file_name(path.name, findings)
    model, origins = luanti.arrange(model, output, target, findings)
    blocks = list(luanti.lines(model, output))
    check_file_size(sum(map(len, blocks)), findings)
    return Rendering(model, [used[origin] for origin in origins], {path: blocks})


def library_beside(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(".obj") + ".mtl")


def _free_library(path: Path) -> Path:
    """Another program's library holds more than we write, so it is never replaced."""
    usual = library_beside(path)
    numbered = (usual.with_stem(f"{usual.stem}_{number}") for number in count(2))
    return next(each for each in chain([usual], numbered) if not is_foreign_library(each))


def _render_wavefront(
    model: Model, path: Path, output: Output, libraries: Sequence[str] | None
) -> Rendering:
    files: dict[Path, Iterable[bytes]] = {}
    named = [(slot.name, slot) for slot in model.slots if slot.name]
    if libraries is None and named:
        library = _free_library(path)
        files[library], libraries = [write_library(named, path.parent)], [library.name]
    files[path] = wavefront.lines(model, output, libraries or [])
    return Rendering(model, range(len(model.slots)), files)


def _kept(model: Model, triangles: Triangles, output: Output) -> Mask:
    if output.dialect is Dialect.LUANTI:
        # A slot can be split between faces but not within one.
        return drawn_as_fan(model, triangles) & (model.face_sizes <= MAX_SLOT_VERTICES)
    if output.dialect is Dialect.CORONA:
        # Corona does not say along which diagonal it cuts a quad, so both must do.
        either_way = evenly_mapped(model, with_uvs=False) & ~folded_faces(model)
        return either_way & (model.face_sizes <= corona.MAX_CORNERS)
    return np.ones(model.face_count, bool)
