"""The Corona renderer's subset of OBJ, after its published syntax."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Ints, Mask, changes
from ...finding_codes import Code, Severity
from ...findings import Findings
from ...geometry.normals import fill_normals
from ...geometry.triangles import Triangles, evenly_mapped, folded_faces
from ...limits import MAX_MATERIALS
from ...model import Model, Slot
from ...options import Output
from ...text import decode, quoted
from ..rounding import complete_uvs, round_values
from .line_writer import FaceWriter, vector_lines
from .model_builder import ModelBuilder, label_by_name
from .parser import Document
from .raw_elements import Faces

MAX_CORNERS = 4


def read(
    document: Document, builder: ModelBuilder, _path: Path | None, findings: Findings
) -> Model:
    """Return the model with Corona's numbered materials as its slots.

    Material N is slot N - 1, so a number that no face uses leaves an empty slot.
    """
    model = builder.valid_faces()
    _check_faces(document.elements.faces, findings)
    _check_syntax(document, findings)
    namings = document.named(b"usemtl")
    for naming in namings:
        if not _material_number(naming.name):
            message = (
                f"Corona knows a material only by a number from 1, not as {quoted(naming.name)}."
            )
            findings.add(Code.CORONA_NAMED_MATERIAL, message, naming.line)

    names, labels = label_by_name(namings, model.face_sources)
    numbers = {name: _material_number(name or b"1") for name in names}
    highest = max(numbers.values())
    named = [name for name in names if not numbers[name]]
    if highest + len(named) > MAX_MATERIALS:
        findings.refuse(Code.OVER_LIMIT, f"The materials go past the limit of {MAX_MATERIALS:,}.")
    numbers.update({name: number for number, name in enumerate(named, start=highest + 1)})
    slots = [Slot(f"Material_{number}") for number in range(1, highest + 1)]
    return replace(
        model,
        slots=(*slots, *(Slot(decode(name)) for name in named)),
        face_slots=np.array([numbers[name] - 1 for name in names], np.int32)[labels],
    )


def whole_faces(model: Model, _triangles: Triangles) -> Mask:
    """Mark the faces that can be written without being triangulated.

    Corona does not say along which diagonal it cuts a quad, so both must give the same result.
    """
    either_way = evenly_mapped(model, with_uvs=False) & ~folded_faces(model)
    return either_way & (model.face_sizes <= MAX_CORNERS)


def arrange(model: Model, output: Output, _findings: Findings) -> Model:
    """Return the model as it will read back, with normals filled in and values rounded."""
    return round_values(complete_uvs(fill_normals(model), (0, 0)), output, weld=False)


def lines(model: Model, output: Output, _libraries: Sequence[str]) -> Iterator[bytes]:
    """Yield the text of a model that `arrange` has made. The syntax has no comments."""
    yield from vector_lines("v", model.positions, output.precision)
    yield from vector_lines("vn", model.normals, output.normal_precision)
    for block in vector_lines("vt", model.uvs, output.precision):
        yield block.replace(b"\n", b" 0\n")
    starts = np.flatnonzero(changes(model.face_slots))
    runs = zip(starts.tolist(), model.face_slots[starts].tolist(), strict=True)
    headings = {start: b"Usemtl %d\n" % (slot + 1) for start, slot in runs}
    yield from FaceWriter(model).lines(0, model.face_count, headings)


def _material_number(name: bytes) -> int:
    """Return the material number that a name spells, or 0 if it is not a number.

    A very long number is cut short, since it need only be over the limit.
    """
    if not name.isdigit():
        return 0
    return int(name.lstrip(b"0")[:9] or b"0")


def _check_syntax(document: Document, findings: Findings) -> None:
    """Report the statements that Corona's syntax page neither lists nor rules out."""
    # A `vt` that is neither lax nor irregular has just two numbers.
    irregular = np.array(document.irregular_lines, np.int32)
    longer = np.concatenate([document.lax_lines, irregular, document.respelled_lines])
    lines = [naming.line for naming in document.named(b"g", b"o", b"s", b"mtllib")]
    lines += np.setdiff1d(document.elements.uvs.lines, longer).tolist()
    if lines:
        message = "Corona's syntax has no g, o, s or mtllib, and no vt of only two numbers."
        command = "So is `luanti-obj convert --to corona`."
        findings.add(
            Code.OUTSIDE_SPECIFICATION, message, min(lines), count=len(lines), command=command
        )


def _check_faces(faces: Faces, findings: Findings) -> None:
    def lines_with(corners: Mask) -> Ints:
        return np.unique(np.repeat(faces.lines, faces.sizes)[corners])

    positions, uvs, normals = faces.corners
    for code, severity, at_fault, message in (
        (
            Code.CORONA_NEGATIVE_INDEX,
            Severity.ERROR,
            lines_with((positions < 0) | (uvs < 0) | (normals < 0)),
            "Corona does not read negative indices.",
        ),
        (
            Code.CORONA_CORNER_FORM,
            Severity.ERROR,
            lines_with((uvs != 0) & (normals == 0)),
            "Corona does not read a corner of two fields, such as v/vn.",
        ),
        (
            Code.CORONA_CORNER_FORM,
            Severity.WARNING,
            lines_with((uvs == 0) & (normals == 0)),
            "Corona's syntax has no face without normals.",
        ),
        (
            Code.CORONA_LARGE_FACE,
            Severity.ERROR,
            faces.lines[faces.sizes > MAX_CORNERS],
            "Corona reads no face larger than a quad.",
        ),
    ):
        if len(at_fault):
            count = len(at_fault)
            findings.add(code, message, at_fault[0], count=count, severity=severity, topic=severity)
