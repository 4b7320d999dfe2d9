"""The Lua that registers all of a mod's exported models, and the init.lua that calls it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..lua.writer import to_lua
from ..options import Target
from .ledger import Ledger
from .mod import GENERATED, INDEX
from .visuals import loading, registration

CALL = f"{loading(INDEX)}()"
"""The one line that an author's own init.lua needs."""

_LOADS_ONE = re.compile(rf'"/({GENERATED}/[^"]+)"')
_REGISTERS = re.compile(r'core\.register_\w+\("(\w+):(\w+)"')
_LIBRARIES = Path(__file__).with_name("lua")
_ABOUT = ("description", "icon", "on_wall", "is_fixed")


def starting_lua(example: str) -> str:
    return f"""-- This file is yours: exports leave it alone.
local register_models = {loading(INDEX)}

register_models(function(name, def)
\t-- Change any node or entity here, before it is registered. For example:
\t-- if name == {to_lua(example)} then def.description = "Something Better" end
end)
"""


def entry_of_release_1_0(init: str) -> dict[str, Any] | None:
    """What an init.lua registers, if it is still exactly as release 1.0 wrote it."""
    file, named = _LOADS_ONE.search(init), _REGISTERS.search(init)
    for target in (Target.NODE, Target.ENTITY, Target.BOTH) if file and named else ():
        assert file and named
        if init.replace("\r", "") == registration(named[1], named[2], target, loading(file[1])):
            description = named[2].replace("_", " ").title()
            return {
                "name": f"{named[1]}:{named[2]}",
                "kind": target.lower(),
                "file": file[1],
                "description": description,
            }
    return None


def index_files(root: Path, ledger: Ledger, code_by_hand: bytes) -> dict[Path, bytes]:
    """A model whose file the author's own code loads is theirs to register."""
    entries = [entry for _, model in sorted(ledger.models.items()) for entry in model["entries"]]
    entries = [entry for entry in entries if entry["file"].encode() not in code_by_hand]
    names = ["register", *["structure"] * any(entry["kind"] == "structure" for entry in entries)]
    files = {root / GENERATED / "lib" / f"{name}.lua": library(name) for name in names}
    lines = "".join(f"\t{line}\n" for line in _statements(entries, ledger, "structure" in names))
    text = (
        "-- Written by Luanti OBJ at each export. Put your own code in init.lua.\n"
        f"return function(change)\n{lines}end\n"
    )
    return files | {root / INDEX: text.encode()}


def library(name: str) -> bytes:
    return (_LIBRARIES / f"{name}.lua").read_bytes()


def _statements(
    entries: list[dict[str, Any]], ledger: Ledger, has_structures: bool
) -> Iterator[str]:
    yield f'local folder = core.get_modpath(core.get_current_modname()) .. "/{GENERATED}/"'
    yield 'local register = dofile(folder .. "lib/register.lua")(change or function() end)'
    if has_structures:
        yield 'local register_structure = dofile(folder .. "lib/structure.lua")'
    for entry in entries:
        call = (
            "register_structure(register, "
            if entry["kind"] == "structure"
            else f"register.{_kind(entry)}("
        )
        table = f"dofile(folder .. {to_lua(entry['file'].removeprefix(GENERATED + '/'))})"
        about = to_lua({key: entry[key] for key in _ABOUT if entry.get(key)}, depth=1)
        yield f"{call}{to_lua(entry['name'])}, {table}, {about})"
    if ledger.aliases or ledger.former_entities:
        yield "-- Names that worlds may still hold."
    for old, new in sorted(ledger.aliases.items()):
        yield f"core.register_alias({to_lua(old)}, {to_lua(new)})"
    for old, new in sorted(ledger.former_entities.items()):
        yield f"register.former_entity({to_lua(old)}, {to_lua(new) if new else 'nil'})"


def _kind(entry: dict[str, Any]) -> str:
    # The ledger may have come with someone else's mod, so its words never become code.
    return entry["kind"] if entry["kind"] in ("entity", "both") else "node"
