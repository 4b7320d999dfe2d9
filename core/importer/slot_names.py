"""Naming the slots of an imported model, whose names become those of its materials."""

from dataclasses import replace
from pathlib import PurePath

from ..model import Model, Slot, appearance_of
from ..text import is_meaningless, unique_names


def with_slot_names(model: Model, fallback: str) -> Model:
    """Return the model with a unique name for each slot.

    Slots are named by group, as `info` names them, or by material where groups alone do not tell
    them apart. Where neither says anything, the slot is named for its texture.
    """
    names = [_best_of(slot.name, slot.material, _texture(slot)) or fallback for slot in model.slots]
    if len(set(names)) < len(names):
        pairs = zip(model.slots, names, strict=True)
        names = [_best_of(slot.material) or name for slot, name in pairs]
    named = zip(model.slots, unique_names(names), strict=True)
    return replace(model, slots=tuple(replace(slot, name=name) for slot, name in named))


def _best_of(*names: str) -> str:
    return next((name for name in names if not is_meaningless(name)), "")


def _texture(slot: Slot) -> str:
    tile = appearance_of(slot).tile
    return PurePath((tile and tile.base_image) or slot.image or "").stem
