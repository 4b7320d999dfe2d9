"""Where mods, their neighbours and their media are on disk."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..files import is_file, read_limited
from ..limits import MAX_LUA_BYTES
from ..text import decode

MEDIA_FOLDERS = ("textures", "models", "media")
_PACK_FILES = ("modpack.conf", "modpack.txt")


def is_mod(folder: Path) -> bool:
    return is_file(folder / "init.lua") or is_file(folder / "mod.conf")


def is_game(folder: Path) -> bool:
    return is_file(folder / "game.conf")


def is_pack(folder: Path) -> bool:
    return any(is_file(folder / name) for name in _PACK_FILES)


def owner_of_media(path: Path) -> Path | None:
    """The mod or game in whose media folders a file lies."""
    folders = (folder for folder in absolute(path).parents if folder.name in MEDIA_FOLDERS)
    return next((f.parent for f in folders if is_mod(f.parent) or is_game(f.parent)), None)


def mod_around(model: Path) -> Path | None:
    """The mod that a model belongs to, or lies loose in."""
    folder = absolute(model).parent
    return owner_of_media(model) or (folder if is_mod(folder) else None)


def is_own_texture(image: Path, model: Path) -> bool:
    """Whether it is a PNG file in the model's own mod, or like the model in none."""
    is_on_its_drive = absolute(image).anchor == absolute(model).anchor
    is_png = image.suffix.lower() == ".png"
    return is_png and is_on_its_drive and mod_around(image) == mod_around(model)


def neighbours(mod: Path) -> list[Path]:
    """The other mods of the same modpack, game or mods folder; and last, the game itself."""
    top = mod
    while top.parent != top and _holds_mods(top.parent):
        top = top.parent
    others = [other for other in mods_under(top) if other != mod]
    return [*others, top.parent] if top != mod and is_game(top.parent) else others


def mods_under(folder: Path) -> Iterator[Path]:
    for root, folders, files in _walk(folder):
        if "init.lua" in files or "mod.conf" in files:
            folders.clear()
            yield root


def files_under(folder: Path, suffix: str = "") -> list[Path]:
    """In order of name, leaving out hidden folders."""
    found = (root / name for root, _, files in _walk(folder) for name in files)
    return sorted(path for path in found if path.name.lower().endswith(suffix))


def media_of(mod: Path) -> dict[str, Path]:
    """A mod's media by name. The game skips the subfolders that start with an underscore."""
    media: dict[str, Path] = {}
    for folder in MEDIA_FOLDERS:
        for root, folders, files in _walk(mod / folder):
            folders[:] = [name for name in folders if not name.startswith("_")]
            for name in files:
                media.setdefault(name, root / name)
    return media


def name_of(mod: Path) -> str:
    return _setting(mod, "name") or mod.name


def dependencies(mod: Path) -> set[str]:
    listing = f"{_setting(mod, 'depends')} {_setting(mod, 'optional_depends')}".strip()
    return set(re.findall(r"\w+", listing or _text(mod / "depends.txt")))


def absolute(path: Path) -> Path:
    """Without `..`, but with links as they are: a mod is often linked into a game."""
    is_already = path.is_absolute() and ".." not in path.parts
    return path if is_already else Path(os.path.abspath(path))  # noqa: PTH100


def _setting(mod: Path, key: str) -> str:
    match = re.search(rf"^\ufeff?[ \t]*{key}[ \t]*=(.*)", _text(mod / "mod.conf"), re.MULTILINE)
    return match[1].strip() if match else ""


def _text(file: Path) -> str:
    try:
        return decode(read_limited(file, MAX_LUA_BYTES))
    except OSError:
        return ""


def _holds_mods(folder: Path) -> bool:
    return folder.name in ("mods", "worldmods") or is_pack(folder)


def _walk(folder: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Follows links, as the game does, but enters no folder twice."""
    seen = set()
    for root, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(root)
        folders[:] = [] if real in seen else sorted(n for n in folders if not n.startswith("."))
        if real not in seen:
            seen.add(real)
            yield Path(root), folders, files
