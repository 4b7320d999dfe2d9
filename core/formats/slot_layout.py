"""Laying a model out in the slots that the game will load, whatever the file's format."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Ints, is_sorted, used_rows
from ..engine.limits import MAX_SLOT_VERTICES, MISSING_UV
from ..engine.slot_vertices import faces_in_slot, merge_corners, oversized_slots, vanishing_slots
from ..finding_codes import Code
from ..findings import Findings
from ..geometry.normals import fill_normals
from ..model import Model, keep_slots, locate, take_faces
from ..options import Output
from ..text import listed, quoted
from .rounding import complete_uvs, round_values


def arrange(
    model: Model, output: Output, findings: Findings, limit: int = MAX_SLOT_VERTICES
) -> Model:
    """Return the model as the game will load it, with at most `limit` vertices in a slot."""
    used = used_rows(model.face_slots, len(model.slots))
    if not used.all():
        model = keep_slots(model, np.flatnonzero(used).tolist())
    model = complete_uvs(fill_normals(model), MISSING_UV)
    model = round_values(model, output, weld=True)
    model = _split_oversized(model, limit, findings)
    for slot in vanishing_slots(model):
        message = (
            f"At {output.precision} decimals, every face of {quoted(model.slots[slot].name)} has "
            "equal corners. The game would drop its slot, and later tiles would shift down."
        )
        findings.refuse(Code.SLOT_VANISHES, message, locate(model, faces_in_slot(model, slot)))
    if not is_sorted(model.face_slots):
        model = take_faces(model, np.argsort(model.face_slots, kind="stable"))
    return model


def _split_oversized(model: Model, limit: int, findings: Findings) -> Model:
    """Split each slot that has more vertices than the game can index.

    Extra parts go after the last slot, so that no tile changes its number.
    """
    slots = list(model.slots)
    oversized = oversized_slots(model, limit)
    if not oversized:
        return model
    face_slots = model.face_slots.copy()
    for slot, count in oversized.items():
        faces = faces_in_slot(model, slot)
        tiles = []
        for part in list(_fitting_parts(model, faces, limit))[1:]:
            face_slots[part] = len(slots)
            slots.append(model.slots[slot])
            tiles.append(str(len(slots)))
        message = (
            f"{quoted(model.slots[slot].name)} has {count:,} vertices, over a slot's limit of "
            f"{limit:,}, so it is split: tile {listed(tiles, 100)} must repeat tile "
            f"{slot + 1}."
        )
        findings.add(Code.SLOT_OVERFLOW, message, locate(model, faces), topic=slot)
    return replace(model, face_slots=face_slots, slots=tuple(slots))


def _fitting_parts(model: Model, faces: Ints, limit: int) -> Iterator[Ints]:
    """Yield runs of faces, each as long as the vertex limit allows."""
    window = 4 * limit  # a closed mesh has about two triangles for each vertex
    while len(faces):
        merged = merge_corners(model, faces[:window])
        # Vertices are numbered by first use, so the first corner past the limit ends the part.
        over = np.flatnonzero(merged.numbers >= limit)
        if not len(over) and window < len(faces):
            window *= 2
            continue
        count = len(faces)
        if len(over):
            count = int(np.searchsorted(merged.offsets, over[0], "right")) - 1
        yield faces[:count]
        faces = faces[count:]
