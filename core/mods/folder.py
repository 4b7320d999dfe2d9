"""The files that make a model a working mod, and which of them may be written."""

import re
from pathlib import Path

from ..codes import Code
from ..files import is_file, read_limited
from ..findings import Findings
from ..limits import MAX_LUA_BYTES
from ..luanti.limits import MAX_MEDIA_BYTES
from ..text import identifier, listed, quoted
from . import layout
from .ledger import FILE_NAME, Ledger
from .textures import Textures
from .visuals import Visuals, generated_file, loading, registration

_MOD_NAME = re.compile(r"[a-z0-9_]+")


class ModFolder:
    """The mod around `mod/models/mod_item.obj`, which need not exist yet."""

    def __init__(self, model: Path) -> None:
        self._model = model = layout.absolute(model)
        models = next((folder for folder in model.parents if folder.name == "models"), None)
        self.holds_model = models is not None
        self.root = models.parent if models else model.parent
        written = layout.name_of(self.root)
        self.name = written if _MOD_NAME.fullmatch(written) else identifier(written) or "mymod"
        self.item = identifier(model.stem).removeprefix(self.name + "_") or "model"
        self.prefix = f"{self.name}_{self.item}"
        self.ledger = Ledger(self.root)

    def files(self, visuals: Visuals, textures: Textures, findings: Findings) -> dict[Path, bytes]:
        """All that is to be written beside the model. The author's files are left out."""
        lua = self.root / "generated" / f"{self._model.stem}.lua"
        target = visuals.space.target
        target_before = self.ledger.entry(lua).get("target", target)
        files = {}
        for path, content in (*textures.files.items(), (lua, generated_file(visuals).encode())):
            name = path.relative_to(self.root).as_posix()
            if len(content) > MAX_MEDIA_BYTES:
                message = f"{name} would have over {MAX_MEDIA_BYTES:,} bytes, and not be sent."
                findings.add(Code.FILE_TOO_LARGE, message, remedy="Scale the image down.")
            elif self.ledger.may_write(path, content):
                files[path] = content
                self.ledger.record(path, content, model=self.prefix, target=target)
            else:
                message = f"{name} was made or changed outside this add-on, so it is kept as it is."
                findings.add(Code.FILE_KEPT, message, topic=path)

        depends = self._dependencies(textures, findings)
        if not (self.root / "mod.conf").exists():
            # A `depends` in mod.conf would replace those in an older mod's depends.txt.
            listing = depends and not is_file(self.root / "depends.txt")
            settings = f"name = {self.name}\n" + (
                f"depends = {', '.join(depends)}\n" if listing else ""
            )
            files[self.root / "mod.conf"] = settings.encode()

        path_in_mod = lua.relative_to(self.root).as_posix()
        statements = registration(self.name, self.item, target, loading(path_in_mod))
        if not (self.root / "init.lua").exists():
            files[self.root / "init.lua"] = statements.encode()
        elif target_before != target or not self._mentions(path_in_mod):
            message = f"To register {self.name}:{self.item}, init.lua needs: "
            findings.add(Code.ADD_TO_INIT, message + "; ".join(statements.splitlines()))
        return {**files, self.root / FILE_NAME: self.ledger.content()}

    def _dependencies(self, textures: Textures, findings: Findings) -> list[str]:
        names: dict[str, list[str]] = {}
        for texture, owner in textures.borrowed.items():
            if layout.is_mod(owner) and layout.name_of(owner) != self.name:
                names.setdefault(layout.name_of(owner), []).append(texture)
        for name, borrowed in names.items():
            message = f"The mod {quoted(name)} has {listed(borrowed)}, so that is used, not copied."
            findings.add(Code.DEPENDS_ON_MOD, message, topic=name)
        return sorted(name for name in names if _MOD_NAME.fullmatch(name))

    def _mentions(self, path_in_mod: str) -> bool:
        for file in layout.files_under(self.root, ".lua"):
            try:
                if path_in_mod.encode() in read_limited(file, MAX_LUA_BYTES):
                    return True
            except OSError:
                continue
        return False
