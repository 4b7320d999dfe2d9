"""General OBJ text, object by object, as other programs expect it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ....arrays import changes, group_by, is_sorted, offsets_of
from ....findings import Findings
from ....geometry.normals import fill_normals
from ....limits import MAX_PRECISION
from ....model import Model, take_faces
from ....options import Output
from ....splines import Spline
from ....text import printable, unique_names
from ...rounding import complete_uvs, round_values
from ..line_writer import HEADER, FaceWriter, vector_lines
from ..number_formatting import format_number


def arrange(model: Model, output: Output, _findings: Findings) -> Model:
    """Return the model as it will read back, with a name of its own for each material."""
    if not is_sorted(model.face_objects):
        model = take_faces(model, np.argsort(model.face_objects, kind="stable"))
    missing = model.corner_normals < 0
    if missing.any() and _any_face_is_mixed(model):
        model = fill_normals(model)
    names = unique_names((slot.name for slot in model.slots), one_word)
    slots = tuple(replace(slot, name=name) for slot, name in zip(model.slots, names, strict=True))
    return round_values(complete_uvs(replace(model, slots=slots), (0, 0)), output, weld=False)


def lines(model: Model, output: Output, libraries: Sequence[str]) -> Iterator[bytes]:
    """Yield the text of a model that `arrange` has made."""
    yield HEADER
    yield from (f"mtllib {printable(library)}\n".encode() for library in libraries)
    count = len(model.objects)
    face_bounds = offsets_of(np.bincount(model.face_objects, minlength=count)).tolist()
    edges, points = group_by(model.edges[:, 0], count), group_by(model.points[:, 0], count)
    positions = model.positions
    if model.colors is not None:
        positions = np.hstack([positions, model.colors])
    tables = (
        ("v", positions, output.precision),
        ("vt", model.uvs, output.precision),
        ("vn", model.normals, output.normal_precision),
    )
    written = [0, 0, 0]
    faces = FaceWriter(model)
    for number, name in enumerate(model.objects):
        start, end = face_bounds[number : number + 2]
        corners = slice(model.face_offsets[start], model.face_offsets[end])
        own_edges, own_points = model.edges[edges[number], 1:], model.points[points[number], 1:]
        uses = (
            (model.corner_positions[corners], own_edges, own_points),
            (model.corner_uvs[corners],),
            (model.corner_normals[corners],),
        )
        if name or number:
            yield f"o {one_word(name) or 'Object'}\n".encode()
        for table, (keyword, rows, precision) in enumerate(tables):
            needed = max(int(indices.max(initial=-1)) + 1 for indices in uses[table])
            yield from vector_lines(keyword, rows[written[table] : needed], precision)
            written[table] = max(written[table], needed)
        yield from faces.lines(start, end, _headings(model, start, end))
        yield b"l %d %d\n" * len(own_edges) % tuple((own_edges + 1).ravel().tolist())
        yield b"p %d\n" * len(own_points) % tuple((own_points + 1).ravel().tolist())
    for name, curves in groupby(model._curves, lambda curve: one_word(curve.name) or "Curve"):
        yield f"o {name}\n".encode()
        for curve in curves:
            text, count = _curve_text(curve, name, written[0], output.precision)
            written[0] += count
            yield text.encode()


def _curve_text(curve: Spline, name: str, before: int, precision: int) -> tuple[str, int]:
    """Return a curve's text, and how many vertices it adds.

    It is written as a B-spline, since Blender reads no other kind.
    """

    def spelled(values: Iterable[float], decimals: int = MAX_PRECISION) -> str:
        return " ".join(format_number(value, decimals) for value in values)

    rows = [spelled(point, precision) for point in curve.points.tolist()]
    curve_type = "bspline"
    if curve.is_rational:
        curve_type = "rat bspline"
        rows = [f"{row} {spelled([w])}" for row, w in zip(rows, curve.weights, strict=True)]
    numbers = {row: number for number, row in enumerate(dict.fromkeys(rows), before + 1)}
    degree, knots, start, end = curve.basis
    lines = [
        *(f"v {row}" for row in numbers),
        f"g {name}",
        f"cstype {curve_type}",
        f"deg {degree}",
        f"curv {spelled([start, end])} {' '.join(str(numbers[row]) for row in rows)}",
        f"parm u {spelled(knots)}",
        "end\n",
    ]
    return "\n".join(lines), len(numbers)


def _headings(model: Model, start: int, end: int) -> dict[int, bytes]:
    """Return the statements that go before faces of one object, by face.

    Each object restates what it needs.
    """
    headings: dict[int, bytes] = {}

    def add(face: int, text: str) -> None:
        headings[face] = headings.get(face, b"") + text.rstrip().encode() + b"\n"

    regrouped = (start + np.flatnonzero(changes(model.face_groups[start:end]))).tolist()
    memberships = [model.groups[model.face_groups[face]] for face in regrouped]
    # Blender 4.5's importer crashes on an object that has faces before its first `g`.
    if any(memberships):
        for face, names in zip(regrouped, memberships, strict=True):
            add(face, "g " + (" ".join(map(one_word, names)) or "default"))
    for face in (start + np.flatnonzero(changes(model.face_slots[start:end]))).tolist():
        name = model.slots[model.face_slots[face]].name
        if name or face:
            add(face, f"usemtl {name}")
    for face in (start + np.flatnonzero(changes(model.face_smoothing[start:end]))).tolist():
        add(face, f"s {model.face_smoothing[face] or 'off'}")
    return headings


def one_word(name: str) -> str:
    """Return a name that every reader takes whole: no blank, no comment, no continuation."""
    word = "".join(c if c.isprintable() and c != " " else "_" for c in name.strip())
    return re.sub(r"^#$|\\$", "_", word)


def _any_face_is_mixed(model: Model) -> bool:
    missing = np.add.reduceat(model.corner_normals < 0, model.face_offsets[:-1], dtype=np.int32)
    return bool(((missing > 0) & (missing < model.face_sizes)).any())
