"""Whether an export undoes the turn that stood an imported `wallmounted` node upright."""

from dataclasses import replace
from pathlib import Path

from ...core.geometry.node_turns import FLOOR
from ...core.options import ExportOptions
from ..ownership.file_claims import source_of
from ..scene.export_scope import Scope


def with_mounting(options: ExportOptions, scope: Scope, path: Path) -> ExportOptions:
    """Return the options with the turn that the game will give the file at a path.

    The Lua that a model came with turns it. The Lua that is generated for a new node does not,
    and nor does another program, so those get the model as Blender shows it.
    """
    direction = FLOOR
    if scope.imports and options.output.is_luanti:
        direction = scope.imports[0].space.wallmounted
    if direction != FLOOR and options.write_mod and not _is_own_file(scope, path):
        direction = FLOOR
    if direction == options.space.wallmounted:
        return options
    return replace(options, space=replace(options.space, wallmounted=direction))


def _is_own_file(scope: Scope, path: Path) -> bool:
    """Return whether a path is the model's source in any format, in its mod or in a copy of it."""
    source = source_of(scope.model)
    if not source:
        return False
    return (source.stem, source.parent.parts[-2:]) == (path.stem, path.parent.parts[-2:])
