"""The record of what the add-on wrote into a mod, so that it overwrites nothing else."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..files import read_limited
from ..limits import MAX_FILE_BYTES

FILE_NAME = ".luanti_obj.json"
FORMAT = 1


class Ledger:
    """`{"format": 1, "files": {path: {"sha256": ..., "model": ...}}}`."""

    def __init__(self, mod: Path) -> None:
        self._mod = mod
        self._files: dict[str, dict[str, Any]] = {}
        try:
            files = json.loads(read_limited(mod / FILE_NAME, MAX_FILE_BYTES))["files"]
            self._files = {name: dict(entry) for name, entry in files.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            pass  # With no usable record, every file counts as the author's, which loses nothing.

    def entry(self, path: Path) -> dict[str, Any]:
        return self._files.get(self._key(path), {})

    def may_write(self, path: Path, content: bytes) -> bool:
        """Whether the file is absent, or is as the add-on left it, or holds this already."""
        if not path.exists():
            return True
        try:
            present = _digest(path, read_limited(path, MAX_FILE_BYTES))
        except OSError:
            return False
        return present in (self.entry(path).get("sha256"), _digest(path, content))

    def record(self, path: Path, content: bytes, model: str) -> None:
        self._files[self._key(path)] = {"sha256": _digest(path, content), "model": model}

    def content(self) -> bytes:
        record = {"format": FORMAT, "files": self._files}
        return json.dumps(record, indent=1, sort_keys=True).encode() + b"\n"

    def _key(self, path: Path) -> str:
        return path.relative_to(self._mod).as_posix()


def _digest(path: Path, content: bytes) -> str:
    # Git converts line ends on Windows, and that is nobody's edit.
    return hashlib.sha256(
        content.replace(b"\r\n", b"\n") if path.suffix == ".lua" else content
    ).hexdigest()
