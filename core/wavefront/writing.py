"""General OBJ text, object by object, as other programs expect it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import changes, group_by, is_sorted, offsets_of
from ..findings import Findings
from ..geometry.normals import fill_normals
from ..model import Model, take_faces
from ..obj.writer import HEADER, FaceWriter, complete_uvs, round_values, vector_lines
from ..options import Output
from ..text import printable, unique_names


def arrange(model: Model, output: Output, _findings: Findings) -> Model:
    """The model as it will read back, with a name of its own for each material."""
    if not is_sorted(model.face_objects):
        model = take_faces(model, np.argsort(model.face_objects, kind="stable"))
    missing = model.corner_normals < 0
    if missing.any() and _any_face_is_mixed(model):
        model = fill_normals(model)
    names = unique_names((slot.name for slot in model.slots), _rest_of_line)
    slots = tuple(replace(slot, name=name) for slot, name in zip(model.slots, names, strict=True))
    return round_values(complete_uvs(replace(model, slots=slots), (0, 0)), output, weld=False)


def lines(model: Model, output: Output, libraries: Sequence[str]) -> Iterator[bytes]:
    """The text of a model that `arrange` has made."""
    yield HEADER
    yield from (f"mtllib {printable(library)}\n".encode() for library in libraries)
    count = len(model.objects)
    face_bounds = offsets_of(np.bincount(model.face_objects, minlength=count)).tolist()
    edges, points = group_by(model.edges[:, 0], count), group_by(model.points[:, 0], count)
    positions = (
        model.positions if model.colors is None else np.hstack([model.positions, model.colors])
    )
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
            yield f"o {_rest_of_line(name) or 'Object'}\n".encode()
        for table, (keyword, rows, precision) in enumerate(tables):
            needed = max(int(indices.max(initial=-1)) + 1 for indices in uses[table])
            yield from vector_lines(keyword, rows[written[table] : needed], precision)
            written[table] = max(written[table], needed)
        yield from faces.lines(start, end, _headings(model, start, end))
        yield b"l %d %d\n" * len(own_edges) % tuple((own_edges + 1).ravel().tolist())
        yield b"p %d\n" * len(own_points) % tuple((own_points + 1).ravel().tolist())


def _headings(model: Model, start: int, end: int) -> dict[int, bytes]:
    """The statements that go before faces of one object. Each object restates what it needs."""
    headings: dict[int, bytes] = {}

    def add(face: int, text: str) -> None:
        headings[face] = headings.get(face, b"") + text.rstrip().encode() + b"\n"

    regrouped = (start + np.flatnonzero(changes(model.face_groups[start:end]))).tolist()
    memberships = [model.groups[model.face_groups[face]] for face in regrouped]
    # Blender 4.5's importer crashes on an object that has faces before its first `g`.
    for face, names in zip(regrouped, memberships, strict=True) if any(memberships) else []:
        words = (_rest_of_line(name).replace(" ", "_") for name in names)
        add(face, "g " + (" ".join(words) or "default"))
    for face in (start + np.flatnonzero(changes(model.face_slots[start:end]))).tolist():
        name = model.slots[model.face_slots[face]].name
        if name or face:
            add(face, f"usemtl {name}")
    for face in (start + np.flatnonzero(changes(model.face_smoothing[start:end]))).tolist():
        add(face, f"s {model.face_smoothing[face] or 'off'}")
    return headings


def _rest_of_line(name: str) -> str:
    """A name that stays on its line and reads back whole: no comment, no continuation."""
    one_line = "".join(c if c.isprintable() else "_" for c in name).strip()
    return re.sub(r"^#(?!\S)|(?<=\s)#(?!\d)|\\$", "_", one_line)


def _any_face_is_mixed(model: Model) -> bool:
    missing = np.add.reduceat(model.corner_normals < 0, model.face_offsets[:-1], dtype=np.int32)
    return bool(((missing > 0) & (missing < model.face_sizes)).any())
