"""The mod that a model is exported into, which need not exist yet."""

import re
from pathlib import Path

from ..text import identifier
from . import layout
from .ledger import Ledger

MOD_NAME = re.compile(r"[a-z0-9_]+")


class ModFolder:
    """For `study/models/study_seat.obj`: the folder `study`, and the names `study` and `seat`."""

    def __init__(self, model: Path) -> None:
        self.model = model = layout.absolute(model)
        in_models = model.parent.name == "models"
        existing = None if in_models else layout.owner_of_media(model)
        self.root = existing or (model.parent.parent if in_models else model.parent)
        holds_other_mods = layout.is_pack(self.root) or layout.is_game(self.root)
        self.holds_model = (in_models and not holds_other_mods) or bool(
            existing
            and layout.is_mod(existing)
            and not any(part[0] in "._" for part in model.parent.relative_to(existing).parts)
        )
        """Whether the game would find the model there."""
        written = layout.name_of(self.root)
        self.name = written if MOD_NAME.fullmatch(written) else identifier(written) or "mymod"
        self.item = identifier(model.stem).removeprefix(self.name + "_") or "model"
        self.lua = f"generated/{model.stem}.lua"
        """The generated file's path within the mod."""
        self.ledger = Ledger(self.root)
