"""Whether an export undoes the scale, axes and turn of an import.

It does on the way back to where the model came from, whose Lua or program expects them. Anywhere
else, the game gets what Blender shows.
"""

from dataclasses import replace
from pathlib import Path

from ...core.geometry.node_turns import FLOOR
from ...core.mod_folders import mod_around
from ...core.options import Dialect, ExportOptions, Space, assemble, flatten
from ..scene.export_scope import Scope

TRANSFORM = ("global_scale", "forward_axis", "up_axis", "flip_x", "flip_v")
"""The options by which a user scales, turns and mirrors a file."""
_SIZE_IN_LUA = ("visual_scale", "stretch_x", "stretch_y", "stretch_z")


def goes_back(scope: Scope, path: Path | None, *, write_mod: bool) -> bool:
    """Return whether a file is for the mod or the program that its objects were imported from."""
    if not (scope.imports and path):
        return False
    if scope.choice.dialect is not Dialect.LUANTI:
        return True
    record = scope.imports[0]
    source, mod = record.source, mod_around(path)
    if source.with_suffix("") == path.with_suffix(""):
        return True
    if not record.is_from_a_mod:
        return False
    if (source.stem, source.parent.parts[-2:]) == (path.stem, path.parent.parts[-2:]):
        return True  # it is in a copy of its mod
    if write_mod:
        return False
    # A file in no mod has no other Lua than that which the model came with.
    return mod is None or mod == mod_around(source)


def space_for(scope: Scope, path: Path | None, *, write_mod: bool) -> Space:
    """Return the space in which to write a file, where the user has chosen none."""
    if not scope.imports:
        return Space()
    record = scope.imports[0]
    if goes_back(scope, path, write_mod=write_mod):
        return record.space
    as_shown = Space(record.space.target, record.space.origin)
    if record.keeps_size_in_lua:
        return _with_fields(as_shown, record.space, _SIZE_IN_LUA)
    return as_shown


def in_another_mod(options: ExportOptions, scope: Scope, old: Path, new: Path) -> ExportOptions:
    """Return the options of the file `old`, made fit for writing a mod around the file `new`."""
    if goes_back(scope, old, write_mod=options.write_mod) == goes_back(scope, new, write_mod=True):
        return options
    wanted = space_for(scope, new, write_mod=True)
    return replace(options, space=_with_fields(options.space, wanted, TRANSFORM + _SIZE_IN_LUA))


def with_mounting(options: ExportOptions, scope: Scope, path: Path) -> ExportOptions:
    """Return the options with the turn that the game will give the file at a path.

    The Lua that a `wallmounted` node came with turns it. Other Lua does not, and nor does another
    program.
    """
    direction = FLOOR
    if options.output.is_luanti:
        direction = space_for(scope, path, write_mod=options.write_mod).wallmounted
    if direction == options.space.wallmounted:
        return options
    return replace(options, space=replace(options.space, wallmounted=direction))


def _with_fields(space: Space, other: Space, names: tuple[str, ...]) -> Space:
    return assemble(Space, flatten(space) | {name: getattr(other, name) for name in names})
