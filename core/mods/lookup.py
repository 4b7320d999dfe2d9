"""Looking a model's definitions and textures up in its mod and that mod's neighbours."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..codes import Code
from ..files import is_file, read_limited
from ..findings import Findings
from ..limits import MAX_LUA_BYTES
from ..lua.tables import LuaError
from ..options import Target
from . import layout
from .definitions import Definition, read_definitions


class Lookup:
    """Reads each folder and file once, so it should not outlive one import or one check."""

    def __init__(self) -> None:
        self._neighbours = cache(layout.neighbours)
        self._media = cache(layout.media_of)
        self._sources = cache(_sources_with_meshes)
        self._definitions = cache(_definitions_or_problem)

    def definitions_of(self, model: Path, findings: Findings) -> list[Definition]:
        """The definitions that name a model: its own mod's, or failing that its neighbours'."""
        mod = layout.mod_around(model)
        if not mod:
            return []

        def naming_it(mod: Path) -> list[Definition]:
            found = self.definitions_in(mod, findings, model.name.encode(errors="replace"))
            return [definition for definition in found if definition.mesh == model.name]

        found = naming_it(mod) or [
            definition
            for other in self._neighbours(mod)
            if layout.is_mod(other) and model.name not in self._media(other)
            for definition in naming_it(other)
        ]
        whole = next((d for d in found if d.target is Target.ENTITY and not d.is_partial), None)
        return [replace(d, scale=whole.scale) if whole and d.is_partial else d for d in found]

    def definitions_in(
        self, mod: Path, findings: Findings, word: bytes = b""
    ) -> Iterator[Definition]:
        """The definitions in those of a mod's files that contain `word`, in order of file name."""
        for file, source in self._sources(mod):
            if isinstance(source, bytes) and word not in source:
                continue
            result = self._definitions(source, file) if isinstance(source, bytes) else source
            if isinstance(result, str):
                message = f"No definition is taken from this file: {result}."
                findings.add(Code.LUA_UNREADABLE, message, file=str(file))
            else:
                yield from result

    def media_file(self, name: str, mod: Path) -> Path | None:
        """A game's own textures override those of its mods."""
        others = self._neighbours(mod)
        owners = [*filter(layout.is_game, others[-1:]), mod, *others]
        found = (self._media(owner).get(name) for owner in owners)
        return next(filter(None, found), None)

    def texture(self, name: str, model: Path) -> Path | None:
        """A texture as the game would find it or, for a model outside any mod, near the model."""
        if Path(name).name != name or "\\" in name:
            return None
        mod = layout.mod_around(model)
        folder = layout.absolute(model).parent
        nearby = (
            place / name for place in (folder, folder / "textures", folder.parent / "textures")
        )
        return (mod and self.media_file(name, mod)) or next(filter(is_file, nearby), None)

    def absent_dependencies(self, mod: Path) -> set[str]:
        return layout.dependencies(mod) - set(map(layout.name_of, self._neighbours(mod)))


def _sources_with_meshes(mod: Path) -> list[tuple[Path, bytes | str]]:
    """Each file's content, or why it cannot be read."""
    sources: list[tuple[Path, bytes | str]] = []
    for file in layout.files_under(mod, ".lua"):
        try:
            if b"mesh" in (source := read_limited(file, MAX_LUA_BYTES)):
                sources.append((file, source))
        except OSError as error:
            sources.append((file, str(error.strerror)))
    return sources


def _definitions_or_problem(source: bytes, file: Path) -> list[Definition] | str:
    try:
        return read_definitions(source, file)
    except LuaError as error:
        return str(error)
