"""Which mod a path lies in, and whether it stays there once links are resolved.

A mod may come from a stranger, so its files are only those inside its folder. The folder itself
may be a link.
"""

import os
from pathlib import Path

from .files import is_file, lies_within

_MOD_FILES = ("init.lua", "mod.conf")


def is_mod(folder: Path | str) -> bool:
    return any(is_file(f"{folder}/{name}") for name in _MOD_FILES)


def absolute(path: Path) -> Path:
    """Return an absolute path without `..`, but with links as they are.

    A mod is often linked into a game.
    """
    is_already = path.is_absolute() and ".." not in path.parts
    if is_already:
        return path
    return Path(os.path.abspath(path))  # noqa: PTH100


def enclosing_mod(path: Path) -> Path | None:
    """Return the nearest mod above a path, whether or not the game would load it from there."""
    return next(filter(is_mod, absolute(path).parents), None)


def leaves(path: Path, mod: Path | None) -> bool:
    """Return whether a path leads out of a mod.

    With no mod, it may lead anywhere.
    """
    if not mod:
        return False
    # After a link, `..` means one folder to the system and another to `absolute`.
    return not all(lies_within(form, mod) for form in {path, absolute(path)})
