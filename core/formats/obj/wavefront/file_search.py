"""The search for files that a model or a library names. A network path is never touched."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ....files import is_file
from ....mod_boundary import enclosing_mod, leaves
from ....mtl_entry import Map
from ..line_parser import strip_comment

_REMOTE = re.compile(r"//|[A-Za-z][A-Za-z0-9+.-]+://")
_ABSOLUTE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:/")
_MAX_TAIL_PARTS = 4


class FileSearch:
    """A search for the files that one model names.

    It lists each folder once, so it should not outlive one reading.
    """

    def __init__(self, model: Path) -> None:
        """Start a search. For a model in a mod, it finds only the files of that mod."""
        self.outside: dict[bytes, Path] = {}
        """The files that were found only outside the mod, by their name as it is written."""
        self._mod = enclosing_mod(model)
        self._listing = cache(_names_by_lower_case)
        self.image = cache(self._image)

    def find(self, written: bytes, folders: Sequence[Path]) -> Path | None:
        """Return the file that a written path means in one of the folders, or None."""
        text = _as_text(written)
        # A path from the author's own machine still finds the file if it travelled with the model.
        directory, _, file_name = text.rpartition("/")
        is_remote = _REMOTE.match(text)
        names = [file_name]
        if not is_remote:
            names = [text, *_tails(text), file_name]
        names += [name.replace("_", " ") for name in names]
        if "/" in text and not is_remote:
            names.append(f"{directory}/{file_name.replace('_', ' ')}")
        outside = None
        for name in dict.fromkeys(names):
            for folder in folders:
                # Windows and macOS pay no heed to case, so their users do not either.
                for path in map(Path, filter(is_file, self._spellings(str(folder), name))):
                    if not leaves(path, self._mod):
                        return path
                    outside = path
        if outside:
            self.outside[written] = outside
        return None

    def _image(self, folders: tuple[Path, ...], written: bytes) -> Map:
        name = strip_comment(written)
        file = self.find(written, folders)
        if not file and name != written:
            file = self.find(name, folders)
        if file:
            return Map(file)
        if file := self.outside.get(written) or self.outside.get(name):
            return Map(file, is_found=False)
        text = _as_text(name)
        if _ABSOLUTE.match(text):
            return Map(folders[0] / text.rpartition("/")[2], is_found=False, foreign_path=text)
        return Map(folders[0] / text, is_found=False)

    def _spellings(self, folder: str, name: str) -> Iterator[str]:
        """Yield the path as it is written, and then in the case that it has on disk."""
        yield os.path.join(folder, name)  # noqa: PTH118
        if _ABSOLUTE.match(name):
            return
        for part in name.split("/"):
            if part not in ("", ".", "..") and part.lower() not in self._listing(folder):
                return
            folder = f"{folder}/{self._listing(folder).get(part.lower(), part)}"
        yield folder


def _tails(text: str) -> list[str]:
    """Return an absolute path's last few folders with its file name, the longest first."""
    if not _ABSOLUTE.match(text):
        return []
    parts = [part for part in text.split("/")[1:] if part][-_MAX_TAIL_PARTS:]
    tails = (parts[start:] for start in range(len(parts) - 1))
    return ["/".join(tail) for tail in tails if ".." not in tail]


def _as_text(written: bytes) -> str:
    return written.replace(b'"', b"").decode(errors="surrogateescape").replace("\\", "/")


def _names_by_lower_case(folder: str) -> dict[str, str]:
    with suppress(OSError):
        return {name.lower(): name for name in sorted(os.listdir(folder))}  # noqa: PTH208
    return {}
