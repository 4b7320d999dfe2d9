"""Which mod a path lies in, and whether it stays there once links are resolved.

A mod may come from a stranger, so its files are only those inside its folder. The folder itself
may be a link.
"""

import os
from pathlib import Path

from .files import is_file, lies_within

_PACK_FILES = ("modpack.conf", "modpack.txt")


def is_game(folder: Path) -> bool:
    return is_file(folder / "game.conf")


def is_pack(folder: Path | str) -> bool:
    return any(is_file(f"{folder}/{name}") for name in _PACK_FILES)


def holds_mods(folder: Path) -> bool:
    return folder.name in ("mods", "worldmods") or is_pack(folder)


def is_mod(folder: Path | str) -> bool:
    """Return whether a folder is a mod.

    To the engine a modpack is never one, whatever else it holds. Mods often split their code into
    folders that each have an `init.lua`, so that file makes a mod only outside other mods.
    """
    if is_file(f"{folder}/mod.conf"):
        return not is_pack(folder)
    if not is_file(f"{folder}/init.lua") or is_pack(folder):
        return False
    for parent in absolute(Path(folder)).parents:
        if holds_mods(parent) or is_game(parent):
            break
        if is_file(parent / "mod.conf") or is_file(parent / "init.lua"):
            return False
    return True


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
