"""The writer of files that are strictly inside Luanti's specification, and load as intended."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....arrays import Ints, Mask, is_sorted, offsets_of, used_rows
from ....engine.limits import MAX_SLOT_VERTICES, MAX_WORD_BYTES, MISSING_UV
from ....engine.slot_vertices import faces_in_slot, merge_corners, oversized_slots, vanishing_slots
from ....finding_codes import Code
from ....findings import Findings
from ....geometry.normals import fill_normals
from ....geometry.triangles import Triangles, drawn_as_fan
from ....model import Model, keep_slots, locate, take_faces
from ....options import Groups, Output
from ....text import listed, quoted, to_ascii, unique_names
from ..line_writer import HEADER, FaceWriter, complete_uvs, round_values, uv_precision, vector_lines

_ROOM_FOR_A_NUMBER = 8


def whole_faces(model: Model, triangles: Triangles) -> Mask:
    """Mark the faces that can be written without being triangulated."""
    # A slot can be split between faces but not within one.
    return drawn_as_fan(model, triangles) & (model.face_sizes <= MAX_SLOT_VERTICES)


def arrange(model: Model, output: Output, findings: Findings) -> Model:
    """Return the model as the game will load it."""
    used = used_rows(model.face_slots, len(model.slots))
    if not used.all():
        model = keep_slots(model, np.flatnonzero(used).tolist())
    model = complete_uvs(fill_normals(model), MISSING_UV)
    model = round_values(model, output, weld=True)
    model = _split_oversized(model, findings)
    for slot in vanishing_slots(model):
        message = (
            f"At {output.precision} decimals, every face of {quoted(model.slots[slot].name)} has "
            "equal corners. The game would drop its slot, and later tiles would shift down."
        )
        findings.refuse(Code.SLOT_VANISHES, message, locate(model, faces_in_slot(model, slot)))
    if not is_sorted(model.face_slots):
        model = take_faces(model, np.argsort(model.face_slots, kind="stable"))
    return model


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


def _split_oversized(model: Model, findings: Findings) -> Model:
    """Split each slot that has more vertices than the game can index.

    Extra parts go after the last slot, so that no tile changes its number.
    """
    slots = list(model.slots)
    oversized = oversized_slots(model)
    if not oversized:
        return model
    face_slots = model.face_slots.copy()
    for slot, count in oversized.items():
        faces = faces_in_slot(model, slot)
        tiles = []
        for part in list(_fitting_parts(model, faces))[1:]:
            face_slots[part] = len(slots)
            slots.append(model.slots[slot])
            tiles.append(str(len(slots)))
        message = (
            f"{quoted(model.slots[slot].name)} has {count:,} vertices, over a slot's limit of "
            f"{MAX_SLOT_VERTICES:,}, so it is split: tile {listed(tiles, 100)} must repeat tile "
            f"{slot + 1}."
        )
        findings.add(Code.SLOT_OVERFLOW, message, locate(model, faces), topic=slot)
    return replace(model, face_slots=face_slots, slots=tuple(slots))


def _fitting_parts(model: Model, faces: Ints) -> Iterator[Ints]:
    """Yield runs of faces, each as long as the vertex limit allows."""
    window = 4 * MAX_SLOT_VERTICES  # a closed mesh has about two triangles for each vertex
    while len(faces):
        merged = merge_corners(model, faces[:window])
        # Vertices are numbered by first use, so the first corner past the limit ends the part.
        over = np.flatnonzero(merged.numbers >= MAX_SLOT_VERTICES)
        if not len(over) and window < len(faces):
            window *= 2
            continue
        count = len(faces)
        if len(over):
            count = int(np.searchsorted(merged.offsets, over[0], "right")) - 1
        yield faces[:count]
        faces = faces[count:]
