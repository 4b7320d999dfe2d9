"""A project's habits: which paths are meant, and what its `luanti-obj.toml` says."""

import glob
import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..core.codes import Code
from ..core.files import is_file
from ..core.findings import Finding
from ..core.memo import memo
from ..core.mods import layout
from ..core.options import OptionError

_FILE_NAME = "luanti-obj.toml"
_KEYS = {"ignore": list, "strict": bool, "notes": bool, "game": str, "per-file-ignores": dict}


@dataclass(frozen=True)
class Settings:
    folder: Path = Path()
    ignore: frozenset[str] = frozenset()
    by_path: dict[str, frozenset[str]] = field(default_factory=dict)
    strict: bool = False
    notes: bool = False
    game: Path | None = None


class Project:
    def __init__(self, paths: Sequence[Path], ignore: Iterable[str] = ()) -> None:
        self.paths = list(dict.fromkeys(found for path in paths for found in _expanded(path)))
        self._ignore = _codes(ignore, "--ignore")
        self._settings_in = memo(self._read)
        self.settings = self._settings_in(layout.absolute(self.paths[0]))
        """Those of the first path, for what holds for a whole run."""

    def models(self) -> list[Path]:
        listings = (layout.files_under(p, ".obj") if p.is_dir() else [p] for p in self.paths)
        return list({layout.absolute(file): file for each in listings for file in each}.values())

    def mods(self) -> list[Path]:
        folders = (layout.absolute(path) for path in self.paths if path.is_dir())
        return list(dict.fromkeys(mod for folder in folders for mod in layout.mods_under(folder)))

    def wants(self, finding: Finding) -> bool:
        file = layout.absolute(Path(finding.file or self.paths[0]))
        settings = self._settings_in(file.parent)
        inner = file.relative_to(settings.folder).as_posix() if settings.by_path else ""
        own = (codes for pattern, codes in settings.by_path.items() if _matches(inner, pattern))
        return not any(finding.code in codes for codes in (self._ignore, settings.ignore, *own))

    def _read(self, folder: Path) -> Settings:
        """The nearest at or above it."""
        if not is_file(file := folder / _FILE_NAME):
            return Settings() if folder.parent == folder else self._settings_in(folder.parent)
        try:
            values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise OptionError(f"{file}: {error}") from None
        for key, value in values.items():
            if not isinstance(value, _KEYS.get(key, ())):
                raise OptionError(
                    f"{file}: {key} is unknown or of the wrong type; it takes {', '.join(_KEYS)}"
                )
        by_path = values.get("per-file-ignores", {})
        return Settings(
            folder,
            _codes(values.get("ignore", ()), file),
            {pattern: _codes(codes, file) for pattern, codes in by_path.items()},
            strict=values.get("strict", False),
            notes=values.get("notes", False),
            game=folder / values["game"] if "game" in values else None,
        )


def _expanded(path: Path) -> list[Path]:
    """Windows leaves patterns to the program. A mod's own file stands for the mod."""
    matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207
    return [_mod_of(Path(each)) for each in matches or [str(path)]]


def _mod_of(path: Path) -> Path:
    if path.suffix not in (".lua", ".conf") or not is_file(path):
        return path
    return next(filter(layout.is_mod, (*path.parents, *layout.absolute(path).parents)), path)


def _codes(given: Any, place: object) -> frozenset[str]:
    texts = given if isinstance(given, list | tuple) else [given]
    codes = frozenset(code for text in texts for code in re.findall(r"[^,\s]+", str(text)))
    if unknown := codes - set(map(str, Code)):
        raise OptionError(f"{place}: there is no finding named {min(unknown)!r}")
    return codes


def _matches(path: str, pattern: str) -> bool:
    """A folder's pattern takes all that is in it, and a bare name's matches at any depth."""
    pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
    return any(fnmatchcase(path, form) for form in (pattern, f"{pattern}/*", f"*/{pattern}"))
