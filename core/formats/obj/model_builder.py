"""The step from a file's statements to a model, which follows indices and reports bad ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...arrays import Floats, Ints, Mask, offsets_of, used_rows
from ...finding_codes import CORRECT_INDEX, CORRECT_POSITION, Code, Severity
from ...findings import Findings
from ...model import Model, model_of_faces, take_faces
from ...text import quoted
from .line_parser import BAD_INDEX, Naming, report_not_imported
from .parser import Document
from .raw_elements import Faces, Vectors, follow

_FOR_FREE_FORM = "The Wavefront dialect reads curves, and makes meshes of surfaces."
_REMEDIES_ONCE_SKIPPED = {Code.BAD_VERTEX_INDEX: CORRECT_INDEX, Code.BAD_POSITION: CORRECT_POSITION}


class ModelBuilder:
    """A builder of a document's geometry. Slots, objects and groups are left to the dialect."""

    def __init__(self, document: Document, findings: Findings, *, skip_invalid: bool) -> None:
        self._document = document
        self._findings = findings
        self._severity = Severity.WARNING if skip_invalid else Severity.ERROR
        self._outcome = " Its face is left out." if skip_invalid else ""

    def valid_faces(self) -> Model:
        """Return a model of faces alone, for a dialect that has nothing else."""
        model = self._faces()
        for line, keyword, _ in self._document.free_form:
            report_not_imported(keyword, line, self._findings, _FOR_FREE_FORM)
        self._stop_unless(model.face_count)
        loose = np.concatenate([self._document.polylines.lines, self._document.points.lines])
        if len(loose):
            message = "Lines and points (l, p) are not drawn in this dialect, and are left out."
            self._findings.add(Code.LOOSE_GEOMETRY, message, loose.min(), count=len(loose))
        return model

    def all_geometry(self) -> Model:
        """Return a model of faces, edges and points.

        In place of an object's number, edges and points still have their line number.
        """
        model = self._faces()
        lines, ends = self._loose(self._document.polylines)
        edges = np.stack([lines[1:], ends[:-1], ends[1:]], axis=1)
        edges = edges[(lines[1:] == lines[:-1]) & (ends[1:] != ends[:-1])]
        points = np.stack(self._loose(self._document.points), axis=1)
        self._stop_unless(model.face_count or not _non_finite_rows(model.positions).all())
        return replace(model, edges=edges, points=points)

    def _stop_unless(self, has_geometry: int) -> None:
        self._findings.stop_on_error()
        if not has_geometry:
            vertices = len(self._document.elements.positions.lines)
            content = "no vertex or face"
            if vertices:
                content = f"{vertices:,} vertices but no usable face"
            self._findings.refuse(Code.NO_GEOMETRY, f"The file has no geometry: {content}.")

    def _faces(self) -> Model:
        """Return a model of the valid faces. Positions that none of them uses may be NaN."""
        elements = self._document.elements
        faces = elements.faces
        positions, uvs, normals = elements.follow(look_ahead=True)
        invalid = self._check_positions(faces, positions)
        tables = (
            elements.positions.values,
            self._drop_bad_vectors(Code.BAD_UV, "UV", elements.uvs, faces.corners[1], uvs),
            self._drop_bad_vectors(
                Code.BAD_NORMAL, "normal", elements.normals, faces.corners[2], normals
            ),
        )
        model = model_of_faces(
            tables=tables, corners=(positions, uvs, normals), offsets=offsets_of(faces.sizes)
        )
        model = replace(model, colors=self._colors(), face_sources=faces.lines)
        if invalid is None:
            return model
        return take_faces(model, np.flatnonzero(~invalid))

    def _loose(self, statements: Faces) -> tuple[Ints, Ints]:
        lines, sizes, corners = statements
        indices = follow(
            corners[0], lines, sizes, self._document.elements.positions, look_ahead=True
        )
        invalid = self._check_positions(statements, indices)
        corner_lines = np.repeat(lines, sizes)
        if invalid is None:
            return corner_lines, indices
        valid = np.repeat(~invalid, sizes)
        return corner_lines[valid], indices[valid]

    def _check_positions(self, statements: Faces, indices: Ints) -> Mask | None:
        """Report and mark the statements that name a position that is absent or bad.

        Return None if there is no such position.
        """
        table = self._document.elements.positions
        if not len(indices) or (indices.min() >= 0 and np.isfinite(table.values).all()):
            return None
        owners = np.repeat(np.arange(len(statements.lines)), statements.sizes)
        absent = np.flatnonzero(indices < 0)
        if len(absent):
            line = statements.lines[owners[absent[0]]]
            written = statements.corners[0][absent[0]]
            problem = f"vertex {written}, which does not exist (the file has {len(table.lines):,})"
            if written == BAD_INDEX:
                problem = "a vertex index that is not a whole number counted from 1"
            message = f"{quoted(self._document.line(line))} names {problem}."
            self._report(Code.BAD_VERTEX_INDEX, message, line, len(np.unique(owners[absent])))
        broken = _non_finite_rows(table.values)
        in_use = table.lines[broken & used_rows(indices, len(broken))]
        if len(in_use):
            message = f"{quoted(self._document.line(in_use[0]))} is not three finite numbers."
            self._report(Code.BAD_POSITION, message, in_use[0], len(in_use))
        at_fault = owners[np.append(broken, True)[indices]]
        return np.bincount(at_fault, minlength=len(statements.lines)) > 0

    def _report(self, code: Code, message: str, line: int, count: int) -> None:
        remedy = None
        if self._outcome:
            remedy = f"{_REMEDIES_ONCE_SKIPPED[code]}."
        self._findings.add(
            code, message + self._outcome, line, count=count, severity=self._severity, remedy=remedy
        )

    def _drop_bad_vectors(
        self, code: Code, noun: str, table: Vectors, written: Ints, indices: Ints
    ) -> Floats:
        """Mark bad UVs or normals as missing in `indices`, and return the table, all finite."""
        faces = self._document.elements.faces
        absent = np.flatnonzero((indices < 0) & (written != 0))
        if len(absent):
            line = faces.lines[np.searchsorted(np.cumsum(faces.sizes), absent[0], side="right")]
            message = f"A corner names a {noun} that does not exist, and so has none."
            self._findings.add(code, message, line, count=len(absent), topic="index")
        if np.isfinite(table.values).all():
            return table.values
        broken = _non_finite_rows(table.values)
        in_use = table.lines[broken & used_rows(indices, len(broken))]
        if len(in_use):
            message = (
                f"{quoted(self._document.line(in_use[0]))} is no {noun}; it counts as missing."
            )
            self._findings.add(code, message, in_use[0], count=len(in_use), topic="value")
        indices[np.append(broken, False)[indices]] = -1
        return np.where(broken[:, None], np.float32(0), table.values)

    def _colors(self) -> Floats | None:
        positions, colors = self._document.elements.positions, self._document.elements.colors
        if self._document.polypaint:
            return _polypaint_colors(positions, self._document.polypaint)
        if not len(colors.lines):
            return None
        if len(colors.lines) == len(positions.lines) and np.isfinite(colors.values).all():
            return colors.values
        sound = ~_non_finite_rows(colors.values)
        values = np.full_like(positions.values, np.nan)
        values[np.searchsorted(positions.lines, colors.lines[sound])] = colors.values[sound]
        return values


def counts_after(namings: Sequence[Naming], lines: Ints) -> Ints:
    """Count how many of the sorted `lines` come before the first naming, and after each."""
    bounds = np.searchsorted(lines, np.array([naming.line for naming in namings], np.int32))
    edges = np.concatenate([[0], bounds, [len(lines)]])
    counts: Ints = edges[1:] - edges[:-1]
    return counts


def label_by_name(namings: Sequence[Naming], lines: Ints) -> tuple[list[bytes], Ints]:
    """Return the names in force at these lines, and the number of each line's name.

    The names are in order of first use.
    """
    counts = counts_after(namings, lines)
    names = [b"", *(naming.name for naming in namings)]
    used = np.flatnonzero(counts)
    numbers: dict[bytes, int] = {}
    labels = [numbers.setdefault(names[run], len(numbers)) for run in used.tolist()]
    return list(numbers) or [b""], np.repeat(np.array(labels, np.int32), counts[used])


def _polypaint_colors(positions: Vectors, polypaint: Sequence[tuple[int, bytes]]) -> Floats:
    """Return the vertex colours that #MRGB lines give.

    Each block of such lines colours the vertices that come last before it.
    """
    values = np.full_like(positions.values, np.nan)
    for end, lines in groupby(polypaint, lambda own: np.searchsorted(positions.lines, own[0])):
        rows = np.frombuffer(b"".join(paint for _, paint in lines), np.uint8).reshape(-1, 4)[:end]
        values[end - len(rows) : end] = rows[:, 1:] / 255
    return values


def _non_finite_rows(values: Floats) -> Mask:
    return np.asarray(~np.isfinite(values).all(axis=1))
