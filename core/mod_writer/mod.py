"""The mod that a model is exported into, which need not exist yet."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ..files import read_limited
from ..findings import Findings
from ..limits import MAX_LUA_BYTES
from ..memo import memo
from ..mods import layout
from ..mods.definitions import Definition
from ..mods.lookup import Lookup
from ..text import identifier
from .ledger import Ledger

MOD_NAME = re.compile(r"[a-z0-9_]+")
GENERATED = "generated"
INDEX = f"{GENERATED}/index.lua"


class Mods:
    """What the mods hold that one batch of exports writes to. Each part is read only once."""

    def __init__(self, staying: Collection[str] = (), leaving: Collection[str] = ()) -> None:
        self.staying = staying
        self.is_whole_mod = bool(staying)
        """Whether the batch is a scene's every model, which then share equal textures."""
        self.leaving = leaving
        """The files of the models that such a batch takes out of the mod."""
        self.ledger = memo(Ledger)
        self.media = memo(layout.media_of)
        self.code_by_hand = cache(_code_by_hand)

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(run=False)

    def definitions_by_hand(self, model: Path) -> list[Definition]:
        """The definitions that name a model in its own mod's Lua, other than those we write."""
        mod, name = layout.mod_around(model), model.name.encode(errors="replace")
        if not mod or name not in self.code_by_hand(mod):
            return []
        found = self._lookup.definitions_of(model, Findings())
        return [each for each in found if not each.file.is_relative_to(mod / GENERATED)]


def _code_by_hand(mod: Path) -> bytes:
    sources = []
    for file in layout.files_under(mod, ".lua"):
        if not file.is_relative_to(mod / GENERATED):
            with suppress(OSError):
                sources.append(read_limited(file, MAX_LUA_BYTES))
    return b"".join(sources)


class ModFolder:
    """For `study/models/study_seat.obj`: the folder `study`, and the names `study` and `seat`."""

    def __init__(self, model: Path, mods: Mods) -> None:
        self.mods = mods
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
        self.lua = self.lua_for(model.stem)
        """The generated file's path within the mod."""
        self.ledger = mods.ledger(self.root)

    def lua_for(self, stem: str) -> str:
        name = f"{GENERATED}/{stem}.lua"
        return f"{GENERATED}/{stem}_model.lua" if name.lower() == INDEX else name
