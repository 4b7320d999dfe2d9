"""The rules by which the 5.18 loader puts each face in a slot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....arrays import Ints
from ....engine.limits import MAX_WORD_BYTES
from ..line_parser import Naming
from ..model_builder import counts_after


class Opening(NamedTuple):
    """The names in force when a slot got its first face, and the line that last set one."""

    group: bytes
    material: bytes
    line: int | None


def loader_name(naming: Naming) -> bytes:
    """Return the name as the loader keeps it, which is only the first word."""
    if naming.name:
        return naming.name.split(None, 1)[0][:MAX_WORD_BYTES]
    if naming.keyword == b"g":
        return b"default"
    return b""


def assign_slots(namings: Sequence[Naming], face_lines: Ints) -> tuple[list[Opening], Ints]:
    """Return the slots in tile order, and each face's slot, from the `g` and `usemtl` lines."""
    counts = counts_after(namings, face_lines)
    openings: list[Opening] = []
    first_slot_of_group: dict[bytes, int] = {}
    run_slots = []
    group = material = b""
    for naming, face_count in zip([None, *namings], counts.tolist(), strict=True):
        if naming and naming.keyword == b"g":
            group = loader_name(naming)
        elif naming:
            material = loader_name(naming)
        if not face_count:
            continue
        # The loader looks slots up by material name but never stores one, so it finds a slot again
        # only under the empty name. Before the first `g` it keeps to the slot that it has.
        if group not in first_slot_of_group or (group and material):
            first_slot_of_group.setdefault(group, len(openings))
            run_slots.append(len(openings))
            openings.append(Opening(group, material, naming.line if naming else None))
        else:
            run_slots.append(first_slot_of_group[group])
    return openings, np.repeat(np.array(run_slots, np.int32), counts[counts > 0])
