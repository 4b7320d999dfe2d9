"""Tables with a literal `mesh`, found by reading a mod's Lua without running it."""

import re
from bisect import bisect
from pathlib import Path

from ..lua.table_parser import COMPUTED, Table, read_tables
from ..options import Target
from .definitions import Definition, Fields, definition_of

# How many uses of a table's variable to look through for one that changes it.
_USES_TO_FOLLOW = 200
_VARIABLE = re.compile(rb"""(?<![\w.:"'])[A-Za-z_]\w*+(?!["'])""")
# As in `register_model("hero.b3d", {`. Such a table is read as if it named the model itself.
_PASSED_WITH_MODEL = re.compile(rb"""\(\s*+["']([\w.-]+\.(?:b3d|glb|gltf|x))["']\s*+,\s*+\{""")
_CHANGE = re.compile(
    rb"""(?:\.initial_properties)?(?:\.|\[["'])(\w++)(?:["']\])?"""
    rb"(?:\s*+\[[^\]]*+\]|\.\w++)*+\s*+(?:=(?!=)|(?P<argument>,))"
)


def read_definitions(source: bytes, file: Path) -> list[Definition]:
    """Return the definitions in Lua source, in the order in which they stand.

    It raises `LuaError`.
    """
    source = _PASSED_WITH_MODEL.sub(
        rb'\g<0> mesh = "\1", visual = "mesh", is_passed = true,', source
    )
    tables = [table for table in read_tables(source) if isinstance(table.fields.get("mesh"), str)]
    uses = _uses_of({table.variable for table in tables}, source)
    definitions = []
    line = 1
    counted = 0
    for table in sorted(tables, key=lambda table: table.offsets["mesh"]):
        field_start = max(source.rfind(b"mesh", counted, table.offsets["mesh"]), counted)
        line = line + source.count(b"\n", counted, field_start)
        counted = field_start
        fields = table.fields | dict.fromkeys(
            _changed_later(table, uses[table.variable], source), COMPUTED
        )
        definition = definition_of(fields, _target(fields), file, line)
        if definition.mesh and (definition.animations or "is_passed" not in fields):
            definitions.append(definition)
    return definitions


def _target(fields: Fields) -> Target | None:
    # Mob libraries have a `drawtype` of their own, and nodes sometimes a stray `visual`.
    if "tiles" in fields:
        return Target.NODE
    if "visual" in fields or ("textures" in fields and "drawtype" not in fields):
        return Target.ENTITY
    if "drawtype" in fields:
        return Target.NODE
    return None


def _uses_of(variables: set[bytes | None], source: bytes) -> dict[bytes | None, list[int]]:
    """Return where each of the variables is named."""
    uses: dict[bytes | None, list[int]] = {variable: [] for variable in variables}
    if not any(variables):
        return uses
    for name in _VARIABLE.finditer(source):
        if name[0] in uses:
            uses[name[0]].append(name.start())
    return uses


def _changed_later(table: Table, uses: list[int], source: bytes) -> list[str]:
    """Return the fields that statements change before the table's variable is first passed on."""
    changed = []
    first = bisect(uses, table.end - 1)
    for start in uses[first : first + _USES_TO_FOLLOW]:
        end = start + len(table.variable or b"")
        if source[end : end + 1] not in b".:[":
            break
        change = _CHANGE.match(source, end)
        if change and (not change["argument"] or source.endswith(b"insert(", 0, start)):
            changed.append(change[1].decode())
    return changed
