"""What a set of mods registers when it is run."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..finding_codes import Code
from ..findings import Findings
from ..limits import MAX_MOD_MEMORY, MAX_MOD_SECONDS
from ..lua.table_parser import COMPUTED, Table, Value
from ..lua_sandbox.runner import UNKNOWN, Problem, run_mods
from ..options import Target
from ..text import quoted
from .definitions import Definition, Fields, definition_of
from .dependencies import ModSet
from .entity_skins import skins_of

_MESH_KEY = b'"mesh":"'
_KIND_KEY = b'"kind":"'
_FILE_KEY = b'"file":"/mods/'
_STOPS = {
    "time": f"ran for over {MAX_MOD_SECONDS} seconds",
    "memory": f"took over {MAX_MOD_MEMORY >> 20} MiB of memory",
    "crash": "crashed Lua",
}


class Registry:
    def __init__(self, mod_set: ModSet, only_meshes: bool) -> None:
        """Run the mods, and describe only what has a mesh if `only_meshes` is set.

        Most nodes have no mesh, and describing them takes as long as running the mods.
        """
        self._mods = {name: mod.folder for name, mod in mod_set.mods.items()}
        game = ""
        if mod_set.game:
            game = mod_set.game.name
        self._run = run_mods(self._mods, mod_set.settings, game, only_meshes)
        self._parsed = cache(self._parse)
        self._index = cache(self._lines_by)
        self._failed = {problem.mod for problem in self._run.problems if problem.kind != "outside"}

    def using(self, mesh: str) -> list[Definition]:
        """Return the definitions that are drawn with a mesh, with one for each skin."""
        name = mesh.encode(errors="replace")
        nodes = self._index(_MESH_KEY, b'"').get(name, [])
        # An entity may name several meshes.
        entities = self._index(_KIND_KEY, b'"').get(b"entity", [])
        lines = dict.fromkeys([*nodes, *(line for line in entities if name in line)])
        found = [each for line in lines for each in self._parsed(line) if each.mesh == mesh]
        # A table that only names the model, as for a player, must at least say how it moves.
        found = [each for each in found if each.name or each.animations]
        # What moves is the creature itself, and not something that is attached to it.
        return sorted(found, key=lambda each: (not each.animations, bool(each.name)))

    def of_mod(self, name: str, *, with_mesh: bool = False) -> list[Definition]:
        """Return the definitions that a mod's code registers, in that order."""
        lines = self._index(_FILE_KEY, b"/").get(name.encode(errors="replace"), [])
        return list(self._definitions([each for each in lines if not with_mesh or b"mesh" in each]))

    def named(self, name: str) -> list[Definition]:
        return list(
            self._definitions(
                self._index(b'{"name":"', b'"').get(name.encode(errors="replace"), [])
            )
        )

    def ran_whole(self, mod: str) -> bool:
        return self._failed.isdisjoint(("", mod))

    def report(self, mod: str, findings: Findings) -> None:
        """Report the mod's own problems, and those of any mod that had to be stopped."""
        for problem in self._run.problems:
            if problem.kind != "error" or problem.mod == mod:
                self._report(problem, findings)

    def _report(self, problem: Problem, findings: Findings) -> None:
        name = f"The mod {quoted(problem.mod)}"
        text = problem.text.replace(UNKNOWN, "?")
        file = None
        if problem.mod in self._mods:
            file = str(self._mods[problem.mod] / "init.lua")
        if problem.kind == "error":
            message = (
                f"{name} met an error here, though the game may not: {text.replace('/mods/', '')}."
            )
            findings.add(Code.MOD_FAILED, message, file=file)
            return
        if not problem.mod:
            message = f"The mods could not be run ({text or problem.kind}), so they are only read."
        elif problem.kind == "outside":
            message = f"{name} tried to {text}, which is outside the mods and was not allowed."
        else:
            message = f"{name} {_STOPS[problem.kind]}, and was stopped."
        findings.add(Code.MOD_STOPPED, message, file=file, topic=problem.kind)

    def _lines_by(self, key: bytes, end: bytes) -> dict[bytes, list[bytes]]:
        """Index the lines by the text that follows a key.

        That is far quicker than parsing them all.
        """
        index: dict[bytes, list[bytes]] = {}
        for line in self._run.lines:
            if (start := line.find(key)) >= 0:
                start += len(key)
                index.setdefault(line[start : line.find(end, start)], []).append(line)
        return index

    def _definitions(self, lines: list[bytes]) -> Iterator[Definition]:
        """Yield what is registered under a name, in its usual skin."""
        return (each for line in lines for each in self._parsed(line)[:1] if each.name)

    def _parse(self, line: bytes) -> list[Definition]:
        """Return a node's definition, or an entity's for each of its skins."""
        with suppress(ValueError, LookupError):  # a mod can give its code any name
            fields = json.loads(line.decode(errors="replace"), parse_int=float)
            _, _, mod, *inner = fields["file"].replace("\\", "/").split("/")
            place = Path(self._mods[mod], *inner), int(fields["line"])
            looks = [_fields(look) for look in fields.pop("looks", ())]
            target = Target(fields["kind"])
            if "is_assumed" in fields:
                fields.setdefault("visual", "mesh")
            skins = [_fields(fields)]
            if target is Target.ENTITY:
                skins = skins_of(skins[0], looks)
            name = fields["name"].replace(UNKNOWN, "?")
            found = [definition_of(skin, target, *place, name, self._mods[mod]) for skin in skins]
            return [found[0], *(each.as_skin(n) for n, each in enumerate(found[1:], 2))]
        return []


def _fields(parsed: dict[str, Any]) -> Fields:
    return {key: _value(item) for key, item in parsed.items()}


def _value(parsed: Any) -> Value:
    if not isinstance(parsed, dict):
        if isinstance(parsed, str) and UNKNOWN in parsed:
            return COMPUTED
        return parsed
    table = Table()
    for key, item in parsed.items():
        table.fields[float(key) if key.isdecimal() else key] = _value(item)
    # The engine closes up the holes in a list, in an order that cannot be relied on.
    table.open_ended = sum(map(str.isdecimal, parsed)) > len(table.items())
    return table
