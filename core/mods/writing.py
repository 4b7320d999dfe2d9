"""The files that make a model a working mod, and which of them may be written."""

from contextlib import suppress
from pathlib import Path

from ..codes import Code
from ..files import is_file, read_limited
from ..findings import Findings
from ..limits import MAX_LUA_BYTES
from ..luanti.limits import MAX_MEDIA_BYTES
from ..text import listed, quoted
from . import layout
from .folder import MOD_NAME, ModFolder
from .ledger import FILE_NAME
from .visuals import Visuals, generated_file, loading, registration


def mod_files(mod: ModFolder, visuals: Visuals, findings: Findings) -> dict[Path, bytes]:
    """All that is to be written beside the model. The author's files are left out."""
    lua_in_mod = f"generated/{mod.model.stem}.lua"
    lua, target = mod.root / lua_in_mod, visuals.space.target
    target_before = mod.ledger.entry(lua).get("target", target)
    files = {}
    for path, content in (*visuals.textures.files.items(), (lua, generated_file(visuals).encode())):
        name = path.relative_to(mod.root).as_posix()
        if len(content) > MAX_MEDIA_BYTES:
            message = f"{name} would have over {MAX_MEDIA_BYTES:,} bytes, and not be sent."
            findings.add(Code.FILE_TOO_LARGE, message, remedy="Scale the image down.")
        elif mod.ledger.may_write(path, content):
            files[path] = content
            mod.ledger.record(path, content, model=mod.model.name, target=target)
        else:
            message = f"{name} was made or changed outside this add-on, so it is kept as it is."
            findings.add(Code.FILE_KEPT, message, topic=path)

    lenders = _lenders(mod, visuals)
    listed_already = layout.dependencies(mod.root)
    if not (mod.root / "mod.conf").exists():
        settings = f"name = {mod.name}\n"
        # A `depends` in mod.conf would replace those in an older mod's depends.txt.
        if lenders and not is_file(mod.root / "depends.txt"):
            listed_already = set(filter(MOD_NAME.fullmatch, lenders))
            settings += f"depends = {', '.join(sorted(listed_already))}\n"
        files[mod.root / "mod.conf"] = settings.encode()
    for name, borrowed in lenders.items():
        message = f"The mod {quoted(name)} has {listed(borrowed)}, so that is used, not copied."
        remedy = "Your mod depends on it already." if name in listed_already else None
        findings.add(Code.DEPENDS_ON_MOD, message, topic=name, remedy=remedy)

    statements = registration(mod.name, mod.item, target, loading(lua_in_mod))
    if not (mod.root / "init.lua").exists():
        files[mod.root / "init.lua"] = statements.encode()
    elif target_before != target or not _mentions(mod.root, lua_in_mod):
        message = f"To register {mod.name}:{mod.item}, init.lua needs: "
        findings.add(Code.ADD_TO_INIT, message + "; ".join(statements.splitlines()))
    return {**files, mod.root / FILE_NAME: mod.ledger.content()}


def _lenders(mod: ModFolder, visuals: Visuals) -> dict[str, list[str]]:
    """The other mods whose textures are referred to, with those textures."""
    lenders: dict[str, list[str]] = {}
    for texture, owner in visuals.textures.borrowed.items():
        if layout.is_mod(owner) and layout.name_of(owner) != mod.name:
            lenders.setdefault(layout.name_of(owner), []).append(texture)
    return lenders


def _mentions(root: Path, text: str) -> bool:
    for file in layout.files_under(root, ".lua"):
        with suppress(OSError):
            if text.encode() in read_limited(file, MAX_LUA_BYTES):
                return True
    return False
