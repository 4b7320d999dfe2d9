"""The parts of a shape that the game draws without a mesh file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from ..finding_codes import Code
from ..findings import Findings
from ..geometry.join_and_split import drop_unused, join
from ..mod_reader.definitions import Definition
from ..model import Model, Slot
from ..slot_appearance import Tile


class Part(NamedTuple):
    model: Model
    """It is in a file's space, with one unit to a node."""
    tiles: Sequence[Tile | None]
    """There is one for each slot."""

    @classmethod
    def of(cls, name: str, model: Model, tile: Tile | None) -> Self:
        """Return a part that has one tile on all its faces."""
        face_slots = np.zeros_like(model.face_slots)
        return cls(replace(model, slots=(Slot(name),), face_slots=face_slots), [tile])


def model_of_parts(parts: Sequence[Part]) -> Model:
    """Return one model with the slots of all the parts, in their order."""
    slots = tuple(slot for part in parts for slot in part.model.slots)
    models, start = [], 0
    for model, _ in parts:
        models.append(replace(model, slots=slots, face_slots=model.face_slots + start))
        start += len(model.slots)
    whole = join(models)
    return drop_unused(replace(whole, groups=((),), face_groups=np.zeros_like(whole.face_groups)))


def with_culling(tile: Tile | None, culls: bool) -> Tile | None:
    return tile and replace(tile, backface_culling=culls)


def size_of(definition: Definition, findings: Findings) -> tuple[float, ...]:
    """Return `visual_scale` or `visual_size` along the three axes, or 1 where it is not known."""
    if definition.size:
        return definition.size
    message = "The model's scale is zero or is not known, so it is not applied."
    findings.add(Code.COMPUTED_IN_LUA, message, topic="scale", remedy="Scale it by hand.")
    return 1, 1, 1
