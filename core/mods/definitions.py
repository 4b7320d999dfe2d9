"""Node and entity definitions, found by reading a mod's Lua and never by running it."""

import math
import re
from bisect import bisect
from dataclasses import dataclass
from pathlib import Path

from ..looks import Tile
from ..lua.tables import COMPUTED, Table, Value, read_tables
from ..options import Space, Target
from .tiles import tile_of

# How many uses of a table's variable to look through for one that changes it.
_USES_TO_FOLLOW = 200
_VARIABLE = re.compile(rb"""(?<![\w.:"'])[A-Za-z_]\w*+(?!["'])""")
_CHANGE = re.compile(
    rb"""(?:\.initial_properties)?(?:\.|\[["'])(\w++)(?:["']\])?"""
    rb"(?:\s*+\[[^\]]*+\]|\.\w++)*+\s*+(?:=(?!=)|(?P<argument>,))"
)


@dataclass(frozen=True)
class Definition:
    """A table with a literal `mesh`."""

    file: Path
    line: int
    mesh: str
    target: Target | None
    """None if the table does not say whether it is a node or an entity."""
    tiles: tuple[Tile | None, ...]
    """None for each that is computed at run time."""
    tiles_counted: bool
    """Whether `tiles` is known to have as many items as the game will see."""
    scale: float | None
    """`visual_scale` or `visual_size`; None if that is computed or differs between the axes."""
    backface_culling: bool
    is_partial: bool
    """Whether it leaves an entity's look to another table, as a `set_properties` call does."""
    alpha: str
    """A node's `use_texture_alpha`, if that is a string; else empty."""

    @property
    def space(self) -> Space | None:
        """How large the game shows the model, if that is known."""
        if not self.target or not self.scale:
            return None
        if self.target is Target.NODE and math.isclose(self.scale, 0.1):
            return Space(Target.BOTH)
        return Space(self.target, visual_scale=self.scale)


def read_definitions(source: bytes, file: Path) -> list[Definition]:
    """In the order in which they stand. Raises `LuaError`."""
    tables = [table for table in read_tables(source) if isinstance(table.fields.get("mesh"), str)]
    uses = _uses_of({table.variable for table in tables}, source)
    definitions = []
    line, counted = 1, 0
    for table in sorted(tables, key=lambda table: table.offsets["mesh"]):
        field_start = max(source.rfind(b"mesh", counted, table.offsets["mesh"]), counted)
        line, counted = line + source.count(b"\n", counted, field_start), field_start
        fields = table.fields | dict.fromkeys(
            _changed_later(table, uses[table.variable], source), COMPUTED
        )
        drawn_as = fields.get("visual", fields.get("drawtype"))
        is_drawn = drawn_as == "mesh" or not isinstance(drawn_as, str)
        if isinstance(mesh := fields["mesh"], str) and mesh and is_drawn:
            definitions.append(_definition(fields, file, line, mesh))
    return definitions


def _definition(fields: dict[str | float, Value], file: Path, line: int, mesh: str) -> Definition:
    target = None
    # Mob libraries have a `drawtype` of their own, so `visual` is asked first.
    if "visual" in fields or ("textures" in fields and not {"tiles", "drawtype"} & fields.keys()):
        target = Target.ENTITY
    elif "drawtype" in fields or "tiles" in fields:
        target = Target.NODE
    is_entity = target is Target.ENTITY
    listed = fields.get("textures" if is_entity else "tiles")
    culling = fields.get("backface_culling")
    items = listed.items() if isinstance(listed, Table) else []
    # Mob libraries take a list of lists, and pick one at run time.
    nested = any(isinstance(item, Table) and item.items() for item in items)
    return Definition(
        file,
        line,
        mesh,
        target,
        tiles=tuple(map(tile_of, items)),
        tiles_counted=bool(items)
        and isinstance(listed, Table)
        and not (listed.open_ended or nested),
        scale=_uniform_scale(fields.get("visual_size" if is_entity else "visual_scale", 1.0)),
        backface_culling=is_entity and culling is not False,
        is_partial=is_entity and not {"visual", "visual_size"} & fields.keys(),
        alpha=alpha if isinstance(alpha := fields.get("use_texture_alpha"), str) else "",
    )


def _uniform_scale(value: Value) -> float | None:
    if isinstance(value, Table):
        x = value.fields.get("x", COMPUTED)
        value = x if value.fields.get("y") == x == value.fields.get("z", x) else COMPUTED
    return value if isinstance(value, float) and 1e-6 < value < 1e6 else None


def _uses_of(variables: set[bytes | None], source: bytes) -> dict[bytes | None, list[int]]:
    """Where each of the variables is named."""
    uses: dict[bytes | None, list[int]] = {variable: [] for variable in variables}
    for name in _VARIABLE.finditer(source) if any(variables) else []:
        if name[0] in uses:
            uses[name[0]].append(name.start())
    return uses


def _changed_later(table: Table, uses: list[int], source: bytes) -> list[str]:
    """The fields that statements change before the table's variable is first passed on."""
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
