"""Cutting a model into the parts of a structure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..engine.limits import MAX_NODE_SLOTS
from ..finding_codes import Code
from ..findings import Findings
from ..geometry.grid_slicing import Cell, slice_by_nodes
from ..limits import MAX_STRUCTURE_PARTS, MAX_STRUCTURE_REACH
from ..mod_writer.registrations import suffix_of
from ..model import Model
from ..options import Bake, ExportOptions, Target
from .slot_fitting import fit_slots


class Part(NamedTuple):
    offset: Cell
    """In the game's space."""
    model: Model

    @property
    def suffix(self) -> str:
        return suffix_of(self.offset)


def as_nodes(options: ExportOptions) -> ExportOptions:
    return replace(options, space=replace(options.space, target=Target.NODE))


def cut_into_parts(
    model: Model, options: ExportOptions, findings: Findings
) -> tuple[Model, list[Part]]:
    """Return a model, which is in a file's space, and its parts.

    Its slots are merged if any part would have too many.
    """
    if (
        reach := float(np.abs(model.positions[model.corner_positions]).max())
    ) > MAX_STRUCTURE_REACH:
        message = f"The structure reaches {reach:.0f} nodes; the limit is {MAX_STRUCTURE_REACH}."
        findings.refuse(Code.TOO_MANY_PARTS, message)
    whole = fit_slots(model, as_nodes(options), False, findings, merges=options.bake is Bake.ATLAS)
    parts = _parts(whole, findings)
    if any(len(part.model.slots) > MAX_NODE_SLOTS for part in parts):
        whole = fit_slots(model, as_nodes(options), False, findings)
        parts = _parts(whole, findings)
    return whole, parts


def _parts(model: Model, findings: Findings) -> list[Part]:
    parts = []
    for (x, y, z), part in slice_by_nodes(model):
        parts.append(Part((-x, y, z), part))  # the loader negates X
        if len(parts) > MAX_STRUCTURE_PARTS:
            message = f"The structure has more parts than the limit of {MAX_STRUCTURE_PARTS:,}."
            findings.refuse(Code.TOO_MANY_PARTS, message)
    return parts
