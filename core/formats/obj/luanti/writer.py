"""The writer of files that are strictly inside Luanti's specification, and load as intended."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ....arrays import Mask, offsets_of
from ....engine.limits import MAX_SLOT_VERTICES, MAX_WORD_BYTES
from ....geometry.triangles import Triangles, drawn_as_fan
from ....model import Model
from ....options import Groups, Output
from ....text import to_ascii, unique_names
from ...rounding import uv_precision
from ..line_writer import HEADER, FaceWriter, vector_lines

_ROOM_FOR_A_NUMBER = 8


def whole_faces(model: Model, triangles: Triangles) -> Mask:
    """Mark the faces that can be written without being triangulated."""
    # A slot can be split between faces but not within one.
    return drawn_as_fan(model, triangles) & (model.face_sizes <= MAX_SLOT_VERTICES)


def lines(model: Model, output: Output, _libraries: Sequence[str]) -> Iterator[bytes]:
    """Yield the text of a model that `arrange` has made."""
    yield HEADER
    yield from vector_lines("v", model.positions, output.precision)
    yield from vector_lines("vt", model.uvs, uv_precision(model, output))
    yield from vector_lines("vn", model.normals, output.normal_precision)
    starts = offsets_of(np.bincount(model.face_slots))[:-1].tolist()
    names = unique_names((slot.name or slot.material for slot in model.slots), one_word)
    headings = {}
    for start, name, slot in zip(starts, names, model.slots, strict=True):
        heading = f"g {name}\n"
        if output.groups is Groups.G_USEMTL:
            heading += f"usemtl {one_word(slot.material or name)}\n"
        headings[start] = heading.encode("ascii")
    yield from FaceWriter(model).lines(0, model.face_count, headings)


def one_word(name: str) -> str:
    """Return a name that every reader takes whole: no space, comment or line continuation."""
    word = re.sub(r"[^!-~]+|[#\\]", "_", to_ascii(name.strip()))
    # A name that was numbered to fit must not be cut when the file is converted again.
    fits = len(word) <= MAX_WORD_BYTES and re.search(r"_\d+$", word)
    if not fits:
        word = word[: MAX_WORD_BYTES - _ROOM_FOR_A_NUMBER]
    return word or "default"
