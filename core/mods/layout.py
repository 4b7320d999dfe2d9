"""Where mods, their neighbours and their media are on disk."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..files import is_file, read_limited
from ..limits import MAX_LUA_BYTES
from ..text import decode

MEDIA_FOLDERS = ("textures", "models", "media")
_MOD_FILES = ("init.lua", "mod.conf")
_PACK_FILES = ("modpack.conf", "modpack.txt")
_SETTING = re.compile(
    r'^\ufeff?[ \t]*+([^\s#=]++)[ \t]*+=[ \t]*+(?:"""(.*?)"""|([^\n]*+))', re.MULTILINE | re.DOTALL
)
# Making a hundred mods' paths anew, with their texts and hashes, is a tenth of an import.
_kept_path = lru_cache(maxsize=4096)(Path)


def is_mod(folder: Path | str) -> bool:
    return any(is_file(f"{folder}/{name}") for name in _MOD_FILES)


def is_game(folder: Path) -> bool:
    return is_file(folder / "game.conf")


def is_pack(folder: Path | str) -> bool:
    return any(is_file(f"{folder}/{name}") for name in _PACK_FILES)


def owner_of_media(path: Path) -> Path | None:
    """The mod or game in whose media folders a file lies."""
    path = absolute(path)
    if set(path.parts).isdisjoint(MEDIA_FOLDERS):
        return None
    folders = (folder for folder in path.parents if folder.name in MEDIA_FOLDERS)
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


def top_of(folder: Path) -> Path:
    """The outermost modpack or folder of mods around it; else itself."""
    while folder.parent != folder and _holds_mods(folder.parent):
        folder = folder.parent
    return folder


def mods_under(folder: Path) -> Iterator[Path]:
    """Follows links, as the game does, but enters no folder twice."""
    pending, seen = [str(folder)], set()
    while pending:
        with suppress(OSError):
            status = os.stat(name := pending.pop())  # noqa: PTH116
            if (identity := (status.st_dev, status.st_ino or name)) in seen:
                continue
            seen.add(identity)
            if is_mod(name):
                yield _kept_path(name)
            else:
                inner = (each for each in os.scandir(name) if each.name[0] != "." and each.is_dir())
                pending += sorted((each.path for each in inner), reverse=True)


def files_under(folder: Path, suffix: str = "") -> list[Path]:
    """In order of name, leaving out hidden folders."""
    found = (root / name for root, _, files in _walk(folder) for name in files)
    return sorted(path for path in found if path.name.lower().endswith(suffix))


class Media(Mapping[str, Path]):
    """Files by name. A game has thousands, so only those that are asked for get a path."""

    def __init__(self, folders: dict[str, Path]) -> None:
        self.folders = folders

    def __getitem__(self, name: str) -> Path:
        return self.folders[name] / name

    def __iter__(self) -> Iterator[str]:
        return iter(self.folders)

    def __len__(self) -> int:
        return len(self.folders)


def media_of(mod: Path) -> Media:
    """The game skips the subfolders that start with an underscore."""
    media: dict[str, Path] = {}
    for folder in MEDIA_FOLDERS:
        for root, folders, files in _walk(mod / folder):
            folders[:] = [name for name in folders if not name.startswith("_")]
            for name in files:
                media.setdefault(name, root)
    return Media(media)


class ModInfo(NamedTuple):
    name: str
    folder: Path
    depends: frozenset[str]
    optional: frozenset[str]


def info_of(mod: Path) -> ModInfo:
    conf = read_conf(mod / "mod.conf")
    lists = [conf.get("depends", ""), conf.get("optional_depends", "")]
    if not conf.keys() & {"depends", "optional_depends"}:
        lines = _text(mod / "depends.txt").split()
        lists = [" ".join(n for n in lines if n.endswith("?") == way) for way in (False, True)]
    depends, optional = (frozenset(re.findall(r"\w+", names)) for names in lists)
    return ModInfo(conf.get("name") or mod.name, mod, depends, optional)


def name_of(mod: Path) -> str:
    return info_of(mod).name


def dependencies(mod: Path) -> set[str]:
    info = info_of(mod)
    return set(info.depends | info.optional)


def read_conf(file: Path) -> dict[str, str]:
    return {key: (long or short).strip() for key, long, short in _SETTING.findall(_text(file))}


def absolute(path: Path) -> Path:
    """Without `..`, but with links as they are: a mod is often linked into a game."""
    is_already = path.is_absolute() and ".." not in path.parts
    return path if is_already else Path(os.path.abspath(path))  # noqa: PTH100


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
