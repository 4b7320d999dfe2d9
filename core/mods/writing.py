"""The files that make a model a working mod, and which of them may be written."""

from pathlib import Path

from ..codes import Code, Severity
from ..files import is_file
from ..findings import Findings
from ..luanti.limits import MAX_MEDIA_BYTES
from ..options import Target
from ..text import listed, quoted
from . import layout
from .folder import MOD_NAME, ModFolder
from .visuals import Visuals, generated_file, loading, registration


def plan_mod_files(
    mod: ModFolder, visuals: Visuals, findings: Findings
) -> tuple[dict[Path, bytes], list[Path]]:
    """All that is to be written beside the model, and which of it the ledger is to record."""
    generated = _generated_files(mod, visuals, findings)
    return generated | _starting_files(mod, visuals, findings), list(generated)


def _generated_files(mod: ModFolder, visuals: Visuals, findings: Findings) -> dict[Path, bytes]:
    """Textures and Lua, but for those that are there already or that someone else has changed."""
    wanted = {**visuals.textures.files, mod.root / mod.lua: generated_file(visuals).encode()}
    files = {}
    for path, content in wanted.items():
        name = path.relative_to(mod.root).as_posix()
        if len(content) > MAX_MEDIA_BYTES:
            message = f"{name} would have over {MAX_MEDIA_BYTES:,} bytes, and not be sent."
            findings.add(Code.FILE_TOO_LARGE, message, remedy="Scale the image down.")
        elif mod.ledger.is_up_to_date(path, content, mod.model.name):
            continue
        elif mod.ledger.may_write(path, content):
            files[path] = content
        else:
            message = f"{name} was made or changed outside this add-on, so it is kept as it is."
            findings.add(Code.FILE_KEPT, message, topic=path)
    return files


def _starting_files(mod: ModFolder, visuals: Visuals, findings: Findings) -> dict[Path, bytes]:
    """mod.conf and init.lua, where they are absent. Once written, they are the author's."""
    files, target = {}, visuals.space.target
    lenders = _lenders(mod, visuals)
    listed_already = layout.dependencies(mod.root)
    if not is_file(mod.root / "mod.conf"):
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

    if is_file(mod.root / "init.lua"):
        _check_registration(mod, target, findings)
    else:
        statements = registration(mod.name, mod.item, target, loading(mod.lua))
        files[mod.root / "init.lua"] = statements.encode()
    return files


def _check_registration(mod: ModFolder, target: Target, findings: Findings) -> None:
    statements = {
        use: registration(mod.name, mod.item, use, loading(mod.lua)).splitlines() for use in Target
    }
    code = mod.mods.code_by_hand(mod.root)
    wanted = "; ".join(statements[target])
    registered_as = [use for use in Target if statements[use][-1].encode() in code]
    if registered_as and target not in registered_as:
        message = f"The mod registers the model as {registered_as[0].lower()}, and now needs: "
        remedy = "Replace its lines for this model with those."
        findings.add(Code.ADD_TO_INIT, message + wanted, severity=Severity.WARNING, remedy=remedy)
    elif mod.lua.encode() not in code:
        findings.add(
            Code.ADD_TO_INIT, f"To register {mod.name}:{mod.item}, init.lua needs: {wanted}"
        )


def _lenders(mod: ModFolder, visuals: Visuals) -> dict[str, list[str]]:
    """The other mods whose textures are referred to, with those textures."""
    lenders: dict[str, list[str]] = {}
    for texture, owner in visuals.textures.borrowed.items():
        if layout.is_mod(owner) and layout.name_of(owner) != mod.name:
            lenders.setdefault(layout.name_of(owner), []).append(texture)
    return lenders
