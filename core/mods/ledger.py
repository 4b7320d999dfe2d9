"""The record of what the add-on wrote into a mod, so that it overwrites nothing else."""

import json
import re
from pathlib import Path
from typing import Any

from ..codes import Code
from ..files import digest_of, digest_on_disk, is_file, read_limited, same_file
from ..limits import MAX_FILE_BYTES

FILE_NAME = ".luanti_obj.json"
FORMAT = 1
# Git's markers around our side, the common base in its diff3 style, and their side.
_CONFLICT = re.compile(
    rb"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*",
    re.DOTALL | re.MULTILINE,
)


class Ledger:
    """`{"format": 1, "files": {path: {"sha256": ..., "model": ...}}}`."""

    def __init__(self, mod: Path) -> None:
        self.path = mod / FILE_NAME
        self.problem: tuple[Code, str] | None = None
        """Why it cannot be used. Writing it anew would then erase other models' records."""
        self.has_conflict = False
        self._files: dict[str, dict[str, Any]] = {}
        self._spellings: dict[str, str] = {}
        try:
            raw = read_limited(self.path, MAX_FILE_BYTES) if is_file(self.path) else b""
            for side in dict.fromkeys(
                _CONFLICT.sub(s, raw) for s in (rb"\g<ours>", rb"\g<theirs>")
            ):
                if side.strip():
                    self._take(json.loads(side))
            self.has_conflict = b"\n=======" in raw
        except OSError as error:
            self.problem = Code.BAD_LEDGER, f"Cannot read {self.path}: {error.strerror}."
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.problem = Code.BAD_LEDGER, f"{self.path} is damaged."

    def writer_of(self, path: Path) -> str:
        """The name of the model whose export wrote the file, in lower case; else empty."""
        return str(self._entry(path).get("model", "")).lower()

    def may_write(self, path: Path, content: bytes) -> bool:
        """Whether the file is absent, or is as the add-on left it, or holds this already."""
        recorded = self._entry(path).get("sha256")
        return digest_on_disk(path) in (None, recorded, digest_of([content], path))

    def is_up_to_date(self, path: Path, content: bytes, model: str) -> bool:
        digest = digest_of([content], path)
        is_recorded = self._files.get(self._name(path)) == {"sha256": digest, "model": model}
        return is_recorded and digest_on_disk(path) == digest

    def record(self, path: Path, digest: str, model: str) -> None:
        self._files.pop(self._recorded_name(path), None)
        self._set(self._name(path), {"sha256": digest, "model": model})

    def content(self) -> bytes:
        record = {"format": FORMAT, "files": self._files}
        return json.dumps(record, indent=1, sort_keys=True).encode() + b"\n"

    def _take(self, record: dict[str, Any]) -> None:
        if record.get("format", FORMAT) > FORMAT:
            self.problem = Code.NEWER_FORMAT, f"A later Luanti OBJ wrote {self.path}."
            return
        for name, entry in record["files"].items():
            # Where the sides of a merge disagree, the file that the merge left decides.
            is_disputed = self._files.get(name, entry) != entry
            if not is_disputed or entry["sha256"] == digest_on_disk(self.path.parent / name):
                self._set(name, dict(entry))

    def _set(self, name: str, entry: dict[str, Any]) -> None:
        self._files[name], self._spellings[name.lower()] = entry, name

    def _entry(self, path: Path) -> dict[str, Any]:
        return self._files.get(self._recorded_name(path), {})

    def _recorded_name(self, path: Path) -> str:
        """On Windows and macOS, a name in another letter case is the same file."""
        name = self._name(path)
        other = self._spellings.get(name.lower(), name)
        is_respelt = name not in self._files and other != name
        return other if is_respelt and same_file(self.path.parent / other, path) else name

    def _name(self, path: Path) -> str:
        return path.relative_to(self.path.parent).as_posix()
