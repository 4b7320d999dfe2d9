"""The process in which mods run. It is a script, and imports nothing of the add-on.

It imports little else either, since every import waits for it to start. It reads a marshalled
request, and prints one JSON object a line, as `lua/host.lua` describes.
Lua can reach only the functions of `Files`, which take and give nothing but bytes.
"""

import marshal
import os
import posixpath
import stat
import sys
from importlib.machinery import PathFinder

_PARTS = ("helpers", "directions", "packing", "objects", "engine", "creatures", "spawning", "host")
_OUTSIDE = b"outside"


class Files:
    """What mods see: `/mods/<name>/...`, to read.

    Each answer is a value and a reason.

    No exception may leave it, since Lua would then hold a Python object.
    """

    def __init__(self, mods: dict[str, str], max_bytes: int) -> None:
        self._mods = {name: os.path.realpath(folder) for name, folder in mods.items()}
        self._max_bytes = max_bytes
        self.seen: dict[str, None] = {}

    def read(self, path: bytes) -> tuple[bytes | None, bytes]:
        try:
            if not (real := self._real(path)):
                return None, _OUTSIDE
            status = os.stat(real)
            if not stat.S_ISREG(status.st_mode) or status.st_size > self._max_bytes:
                return None, b"it is no regular file, or is too large"
            with open(real, "rb") as file:
                return file.read(), b""
        except Exception:
            return None, b"No such file or directory"

    def listing(self, path: bytes) -> tuple[bytes | None, bytes]:
        """Return a folder's entries, one a line.

        A line starts with d for a folder and f for a file.
        """
        try:
            if not (real := self._real(path)):
                return None, _OUTSIDE
            entries = sorted(os.scandir(os.fsencode(real)), key=lambda entry: entry.name)
            lines = []
            for entry in entries:
                kind = b"f"
                if entry.is_dir():
                    kind = b"d"
                lines.append(kind + entry.name + b"\n")
            return b"".join(lines), b""
        except Exception:
            return None, b"No such file or directory"

    def _real(self, path: bytes) -> str | None:
        virtual = posixpath.normpath(os.fsdecode(path).replace("\\", "/"))
        root, top, name, *rest = *virtual.split("/"), "", ""
        # On Windows, a colon would name another drive.
        if (root, top) != ("", "mods") or name not in self._mods or ":" in virtual:
            return None
        real = os.path.realpath(os.path.join(self._mods[name], *rest))
        if not f"{real}{os.sep}".startswith(self._mods[name] + os.sep):
            return None
        self.seen[real] = None
        return real


def main() -> None:
    request = marshal.loads(sys.stdin.buffer.read())
    _limit_resources(request["seconds"])
    spec = PathFinder.find_spec("lupa.lua51", request["lupa"])
    assert spec and spec.loader
    lua51 = spec.loader.create_module(spec)
    assert lua51
    spec.loader.exec_module(lua51)
    lua = lua51.LuaRuntime(
        encoding=None,
        register_eval=False,
        register_builtins=False,
        unpack_returned_tuples=True,
        attribute_filter=_refuse_attribute,
        max_memory=request["memory"],
    )
    files = Files(dict(request["mods"]), request["file_bytes"])
    parts = []
    for name in _PARTS:
        with open(os.path.join(os.path.dirname(__file__), "lua", f"{name}.lua"), "rb") as file:
            parts.append(lua.compile(file.read(), name=f"=({name})"))
    *libraries, host = parts
    given = {
        b"read": files.read,
        b"list": files.listing,
        b"say": _say,
        b"libraries": lua.table(*libraries),
        b"mods": lua.table(*(name.encode() for name, _ in request["mods"])),
        b"skipped": lua.table_from({name.encode(): True for name in request["skipped"]}),
        b"settings": lua.table_from({k.encode(): v.encode() for k, v in request["settings"]}),
        b"game": request["game"].encode(errors="replace"),
        b"only_meshes": request["only_meshes"],
        b"spawns": request["spawns"],
        b"patience": request["patience"],
    }
    host(lua.table_from(given))
    _say(b'{"seen":"%b"}' % b"\0".join(map(os.fsencode, files.seen)).hex().encode())
    # Closing Lua would only take time.
    os._exit(0)


def _say(line: bytes) -> None:
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


def _refuse_attribute(*_arguments: object) -> None:
    raise AttributeError


def _limit_resources(seconds: int) -> None:
    """Limit the processor time, and turn core dumps off.

    The process then ends even if its parent is killed, and leaves no core dump if it crashes.
    """
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


if __name__ == "__main__":
    main()
