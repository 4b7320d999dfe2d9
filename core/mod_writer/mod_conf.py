"""A mod's mod.conf. Once written it is the author's, and only its least release is ever raised."""

import re
from collections.abc import Mapping
from pathlib import Path

from .. import mod_folders
from ..files import digest_of
from ..finding_codes import Code
from ..findings import Findings
from ..text import listed, quoted
from .open_mod import MOD_NAME, Mod

_LEAST_RELEASE = re.compile(rb"^[ \t]*min_minetest_version[ \t]*=([^\r\n]*)", re.MULTILINE)


def plan_conf(
    mod: Mod, borrowed: Mapping[str, Path], least_release: str, findings: Findings
) -> dict[Path, bytes]:
    """Return mod.conf, if it is absent or lets in a release that is too old for the model."""
    path = mod.root / "mod.conf"
    files = _new_conf(mod, borrowed, findings)
    if not least_release:
        return files
    before = files.get(path) or mod.read(path)
    is_readable = path in files or mod.digest(path) == digest_of([before], path)
    if is_readable and (after := _with_least_release(before, least_release)) != before:
        files[path] = after
        message = f"The model needs Luanti {least_release} or later, and mod.conf now says so."
        findings.add(Code.NEEDS_LATER_GAME, message)
    return files


def _with_least_release(conf: bytes, release: str) -> bytes:
    line = f"min_minetest_version = {release}".encode()
    if stated := _LEAST_RELEASE.findall(conf):
        if _numbers(stated[-1]) >= _numbers(release.encode()):
            return conf
        return _LEAST_RELEASE.sub(line, conf)
    line_end = b"\r\n" if b"\r\n" in conf else b"\n"
    if conf and not conf.endswith(b"\n"):
        conf += line_end
    return conf + line + line_end


def _numbers(release: bytes) -> list[int]:
    return [int(number) for number in re.findall(rb"\d{1,4}", release)]


def _new_conf(mod: Mod, borrowed: Mapping[str, Path], findings: Findings) -> dict[Path, bytes]:
    """Return mod.conf, if it is absent."""
    files, lenders = {}, _lenders(mod, borrowed)
    listed_already = set()
    if lenders:
        listed_already = mod_folders.dependencies(mod.root)
    if mod.lacks(mod.root / "mod.conf"):
        settings = f"name = {mod.name}\n"
        # A `depends` in mod.conf would replace those in an older mod's depends.txt.
        if lenders and mod.lacks(mod.root / "depends.txt"):
            listed_already = set(filter(MOD_NAME.fullmatch, lenders))
            settings += f"depends = {', '.join(sorted(listed_already))}\n"
        files[mod.root / "mod.conf"] = settings.encode()
    for name, textures in lenders.items():
        message = f"The mod {quoted(name)} has {listed(textures)}, so that is used, not copied."
        remedy = None
        if name in listed_already:
            remedy = "Your mod depends on it already."
        findings.add(Code.DEPENDS_ON_MOD, message, topic=name, remedy=remedy)
    return files


def _lenders(mod: Mod, borrowed: Mapping[str, Path]) -> dict[str, list[str]]:
    """Return the other mods whose textures are referred to, each with those textures."""
    lenders: dict[str, list[str]] = {}
    for texture, owner in borrowed.items():
        if mod_folders.is_mod(owner) and mod_folders.name_of(owner) != mod.name:
            lenders.setdefault(mod_folders.name_of(owner), []).append(texture)
    return lenders
