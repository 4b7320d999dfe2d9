"""The record of what the add-on wrote into a mod, so that it overwrites nothing else."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from ..codes import Code
from ..files import digest_of, digest_on_disk, is_file, read_limited, same_file
from ..limits import MAX_FILE_BYTES
from ..memo import memo

FILE_NAME = ".luanti_obj.json"
FORMAT = 1
_INDEXED = ("models", "aliases", "former_entities")
_ESCAPES = re.compile(r"^/|\.\./|[\\:]")
# Git's markers around our side, the common base in its diff3 style, and their side.
_CONFLICT = re.compile(
    rb"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*",
    re.DOTALL | re.MULTILINE,
)


class Ledger:
    """`{"format": 1, "files": {path: {"sha256": ..., "model": ...}}}`, and the index's data.

    A texture also has "users", with what each model that shows it calls its image.
    """

    def __init__(self, mod: Path) -> None:
        self.path = mod / FILE_NAME
        self.problem: tuple[Code, str] | None = None
        """Why it cannot be used. Writing it anew would then erase other models' records."""
        self.models: dict[str, dict[str, Any]] = {}
        """By file name: its "sha256", and its "entries" in the index."""
        self.aliases: dict[str, str] = {}
        self.former_entities: dict[str, str] = {}
        self.just_recorded: set[Path] = set()
        self._by_user: dict[str, dict[str, None]] = {}
        self._by_digest: dict[str, dict[str, None]] = {}
        self._files: dict[str, dict[str, Any]] = {}
        self._spellings: dict[str, str] = {}
        # Each texture asks after all the others, and pathlib is slow to join and part a path.
        self._name: Callable[[Path], str] = memo(lambda path: path.relative_to(mod).as_posix())
        self._path: Callable[[str], Path] = memo(mod.joinpath)
        try:
            raw = read_limited(self.path, MAX_FILE_BYTES) if is_file(self.path) else b""
            for side in dict.fromkeys(
                _CONFLICT.sub(s, raw) for s in (rb"\g<ours>", rb"\g<theirs>")
            ):
                if side.strip():
                    self._take(json.loads(side))
        except OSError as error:
            self.problem = Code.BAD_LEDGER, f"Cannot read {self.path}: {error.strerror}."
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.problem = Code.BAD_LEDGER, f"{self.path} is damaged."

    def users_of(self, path: Path) -> dict[str, str]:
        """The models that need the file, in lower case, each with what it calls the content."""
        return _users(self._entry(path))

    def labelled(self, model: str, label: str) -> list[Path]:
        paths = self._paths(self._by_user.get(model.lower(), ()))
        return [path for path in paths if self.users_of(path).get(model.lower()) == label]

    def holding(self, digest: str) -> list[Path]:
        return self._paths(self._by_digest.get(digest, ()))

    def may_write(self, path: Path, content: bytes) -> bool:
        """Whether the file is absent, or is as the add-on left it, or holds this already."""
        recorded = self._entry(path).get("sha256")
        return digest_on_disk(path) in (None, recorded, digest_of([content], path))

    def wants(self, path: Path, content: bytes) -> bool:
        """Whether it may be written, and either it or its record would change."""
        present, recorded = digest_on_disk(path), self._entry(path).get("sha256")
        digest = digest_of([content], path)
        return present in (None, recorded, digest) and not present == recorded == digest

    def record(self, path: Path, digest: str | None, model: str, label: str = "") -> None:
        """Without a digest, the file was left as it was."""
        self.just_recorded.add(path)
        old = self._files.pop(self._recorded_name(path), {})
        if digest or old:
            entry = {"sha256": digest or old.get("sha256"), "model": model}
            users = {"users": _users(old) | {model.lower(): label}} if label else {}
            self._set(self._name(path), entry | users)

    def release(self, model: str, keeping: Collection[Path]) -> dict[Path, str]:
        """Note that a model needs no other files than these. Gives those that nothing needs now."""
        unneeded: dict[Path, str] = {}
        kept = {self._recorded_name(p) for p in keeping if p.is_relative_to(self.path.parent)}
        for path in self._paths(self._by_user.get(model.lower(), {}).keys() - kept):
            entry, users = self._entry(path), self.users_of(path)
            if users.pop(model.lower(), None) is not None:
                entry.update(model=next(iter(users), ""), users=users)
                unneeded |= {} if users else {path: entry.get("sha256", "")}
        return unneeded

    def forget(self, path: Path) -> None:
        self._files.pop(self._recorded_name(path), None)

    def content(self) -> bytes:
        more = {name: getattr(self, name) for name in _INDEXED if getattr(self, name)}
        record = {"format": FORMAT, "files": self._files, **more}
        return json.dumps(record, indent=1, sort_keys=True).encode() + b"\n"

    def _take(self, record: dict[str, Any]) -> None:
        if record.get("format", FORMAT) > FORMAT:
            self.problem = Code.NEWER_FORMAT, f"A later Luanti OBJ wrote {self.path}."
            return
        for name in _INDEXED:
            getattr(self, name).update(record.get(name, {}))
        _check_index(self)
        for name, entry in record["files"].items():
            # Where the sides of a merge disagree, the file that the merge left decides.
            is_disputed = self._files.get(name, entry) != entry
            if not is_disputed or entry["sha256"] == digest_on_disk(self.path.parent / name):
                self._set(name, dict(entry))

    def _set(self, name: str, entry: dict[str, Any]) -> None:
        self._files[name], self._spellings[name.lower()] = entry, name
        self._by_digest.setdefault(entry.get("sha256", ""), {})[name] = None
        for user in _users(entry):
            self._by_user.setdefault(user, {})[name] = None

    def _paths(self, names: Iterable[str]) -> list[Path]:
        """Only those within the mod, whatever the file says."""
        inside = (name for name in names if name in self._files and not _ESCAPES.search(name))
        return [self._path(name) for name in inside]

    def _entry(self, path: Path) -> dict[str, Any]:
        return self._files.get(self._recorded_name(path), {})

    def _recorded_name(self, path: Path) -> str:
        """On Windows and macOS, a name in another letter case is the same file."""
        name = self._name(path)
        other = self._spellings.get(name.lower(), name)
        is_respelt = name not in self._files and other != name
        return other if is_respelt and same_file(self.path.parent / other, path) else name


def _users(entry: dict[str, Any]) -> dict[str, str]:
    only = {str(entry["model"]).lower(): ""} if entry.get("model") else {}
    return dict(entry.get("users") or only)


def _check_index(ledger: Ledger) -> None:
    """Raises `TypeError` or `LookupError` unless what goes into Lua is text."""
    entries = [
        entry
        for model in ledger.models.values()
        for entry in (model["entries"][0], *model["entries"])
    ]
    "".join([entry[key] for entry in entries for key in ("name", "kind", "file")])
    "".join([*ledger.aliases.values(), *ledger.former_entities.values()])
