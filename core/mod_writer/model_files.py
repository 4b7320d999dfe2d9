"""The files that make a model a working mod, and which of them may be written."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..codes import Code, Severity
from ..files import is_file, read_limited
from ..findings import Findings
from ..limits import MAX_LUA_BYTES
from ..luanti.limits import MAX_MEDIA_BYTES
from ..mods import layout
from ..options import Target
from ..text import decode, listed, quoted
from . import index
from .aliases import item_names
from .mod import INDEX, MOD_NAME, ModFolder
from .textures import Shelf
from .visuals import loading, registration


@dataclass(frozen=True)
class Record:
    """What the mod's ledger is to know of a model."""

    uses: Mapping[Path, str] = field(default_factory=dict)
    """The generated files, each with what the model calls its content."""
    borrowed: Sequence[Path] = ()
    entries: Sequence[dict[str, Any]] = ()
    upgrades_init: dict[str, Any] | None = None
    """The entry of the model that an untouched init.lua of release 1.0 registered."""


def is_indexed(mod: ModFolder, target: Target, *, is_special: bool) -> bool:
    """A mod without an index gets none until it takes a model that is new to it."""
    if is_special or target is Target.STRUCTURE or mod.mods.is_whole_mod or mod.ledger.models:
        return True
    is_of_release_1_0 = mod.ledger.users_of(mod.root / mod.lua)
    return not (is_of_release_1_0 or mod.model.name.encode() in mod.mods.code_by_hand(mod.root))


def plan_mod_files(
    mod: ModFolder,
    own: Mapping[Path, bytes],
    entries: Sequence[dict[str, Any]],
    shelf: Shelf,
    target: Target,
    findings: Findings,
) -> tuple[dict[Path, bytes], Record]:
    """All that is to be written for a model. `own` are its meshes and its Lua."""
    wanted = {
        path: content for path, content in {**shelf.files, **own}.items() if path != mod.model
    }
    files = _changed_files(mod, wanted, findings)
    _check_names(mod, entries, findings)
    files |= _conf(mod, shelf.borrowed, findings)
    init, upgraded = mod.root / "init.lua", None
    if entries:
        upgraded = index.entry_of_release_1_0(_text(init))
        if not mod.ledger.may_write(mod.root / INDEX, b""):
            _report_kept(mod, mod.root / INDEX, findings)
    if upgraded or not is_file(init):
        first = upgraded or next(iter(entries), None)
        statements = (
            index.starting_lua(first["name"])
            if first
            else registration(mod.name, mod.item, target, loading(mod.lua))
        )
        files[init] = statements.encode()
    else:
        _check_registration(mod, target, bool(entries), findings)
    uses = {path: shelf.labels.get(path, "") for path in wanted}
    return files, Record(uses, shelf.sources, entries, upgraded)


def _changed_files(
    mod: ModFolder, wanted: Mapping[Path, bytes], findings: Findings
) -> dict[Path, bytes]:
    """All but those that are there already, and those that someone else has changed."""
    files = {}
    for path, content in wanted.items():
        if len(content) > MAX_MEDIA_BYTES:
            message = f"{path.name} would have over {MAX_MEDIA_BYTES:,} bytes, and not be sent."
            findings.add(Code.FILE_TOO_LARGE, message, remedy="Scale the image down.")
        elif mod.ledger.wants(path, content):
            files[path] = content
        elif not mod.ledger.may_write(path, content):
            _report_kept(mod, path, findings)
    return files


def _report_kept(mod: ModFolder, path: Path, findings: Findings) -> None:
    name = path.relative_to(mod.root).as_posix()
    message = f"{name} was made or changed outside this add-on, so it is kept as it is."
    findings.add(Code.FILE_KEPT, message, topic=path)


def _check_names(mod: ModFolder, entries: Sequence[dict[str, Any]], findings: Findings) -> None:
    """A variant or a part may come to the name of another model."""
    own, stem = item_names(entries), f"{mod.name}:{mod.item}"
    taken = [name for name in set(own) if own.count(name) > 1] if len(set(own)) < len(own) else []
    for model, record in mod.ledger.models.items():
        other = record["entries"][0]["name"]
        is_alike = other.startswith(stem) or stem.startswith(other)
        if is_alike and model.lower() != mod.model.name.lower() and model not in mod.mods.leaving:
            taken += set(own) & set(item_names(record["entries"]))
    if taken:
        findings.add(Code.SAME_NAME, f"Two things in the mod would be named {min(taken)}.")


def _conf(mod: ModFolder, borrowed: Mapping[str, Path], findings: Findings) -> dict[Path, bytes]:
    """mod.conf, if it is absent. Once written, it is the author's."""
    files, lenders = {}, _lenders(mod, borrowed)
    listed_already = layout.dependencies(mod.root) if lenders else set()
    if not is_file(mod.root / "mod.conf"):
        settings = f"name = {mod.name}\n"
        # A `depends` in mod.conf would replace those in an older mod's depends.txt.
        if lenders and not is_file(mod.root / "depends.txt"):
            listed_already = set(filter(MOD_NAME.fullmatch, lenders))
            settings += f"depends = {', '.join(sorted(listed_already))}\n"
        files[mod.root / "mod.conf"] = settings.encode()
    for name, textures in lenders.items():
        message = f"The mod {quoted(name)} has {listed(textures)}, so that is used, not copied."
        remedy = "Your mod depends on it already." if name in listed_already else None
        findings.add(Code.DEPENDS_ON_MOD, message, topic=name, remedy=remedy)
    return files


def _check_registration(
    mod: ModFolder, target: Target, is_in_index: bool, findings: Findings
) -> None:
    code = mod.mods.code_by_hand(mod.root)
    if mod.lua.encode() not in code:
        if not is_in_index:
            findings.add(Code.ADD_TO_INIT, f"Nothing registers {mod.name}:{mod.item} yet.")
        elif INDEX.encode() not in code:
            message = "To register this model and all later ones, init.lua needs one more line."
            findings.add(Code.ADD_TO_INIT, message, command=f"It is: {index.CALL}")
        return
    uses = (Target.NODE, Target.ENTITY, Target.BOTH)
    last_lines = {use: registration(mod.name, mod.item, use, "").splitlines()[-1] for use in uses}
    registered_as = [use for use, line in last_lines.items() if line.encode() in code]
    if registered_as and target not in registered_as:
        message = (
            f"The mod registers the model as {registered_as[0].lower()}, which it no longer is."
        )
        remedy = "Replace its lines in init.lua with those that Copy Lua in the sidebar copies."
        findings.add(Code.ADD_TO_INIT, message, severity=Severity.WARNING, remedy=remedy)


def _lenders(mod: ModFolder, borrowed: Mapping[str, Path]) -> dict[str, list[str]]:
    """The other mods whose textures are referred to, with those textures."""
    lenders: dict[str, list[str]] = {}
    for texture, owner in borrowed.items():
        if layout.is_mod(owner) and layout.name_of(owner) != mod.name:
            lenders.setdefault(layout.name_of(owner), []).append(texture)
    return lenders


def _text(file: Path) -> str:
    with suppress(OSError):
        return decode(read_limited(file, MAX_LUA_BYTES))
    return ""
