"""Finding the files that a model or a library names. A network path is never touched."""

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


class FileSearch:
    """It lists each folder once, so it should not outlive one reading."""

    def __init__(self, model: Path) -> None:
        """For a model in a mod, it finds only the files of that mod."""
        self.outside: dict[bytes, Path] = {}
        """By the name as it is written, the files that were found only outside the mod."""
        self._mod = enclosing_mod(model)
        self._listing = cache(_names_by_lower_case)
        self.image = cache(self._image)

    def find(self, written: bytes, folders: Sequence[Path]) -> Path | None:
        text = _as_text(written)
        # A path from the author's own machine still finds the file if it travelled with the model.
        names = [*[text] * (not _REMOTE.match(text)), text.rpartition("/")[2]]
        names += [name.replace("_", " ") for name in names]
        names += [f"{text.rpartition('/')[0]}/{names[-1]}"] * ("/" in text and len(names) > 2)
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
        if file := self.find(written, folders) or (name != written and self.find(name, folders)):
            return Map(file)
        if file := self.outside.get(written) or self.outside.get(name):
            return Map(file, is_found=False)
        if _ABSOLUTE.match(text := _as_text(name)):
            return Map(folders[0] / text.rpartition("/")[2], is_found=False, foreign_path=text)
        return Map(folders[0] / text, is_found=False)

    def _spellings(self, folder: str, name: str) -> Iterator[str]:
        """The path as it is written, and then in the case that it has on disk."""
        yield os.path.join(folder, name)  # noqa: PTH118
        if _ABSOLUTE.match(name):
            return
        for part in name.split("/"):
            if part not in ("", ".", "..") and part.lower() not in self._listing(folder):
                return
            folder = f"{folder}/{self._listing(folder).get(part.lower(), part)}"
        yield folder


def _as_text(written: bytes) -> str:
    return written.replace(b'"', b"").decode(errors="surrogateescape").replace("\\", "/")


def _names_by_lower_case(folder: str) -> dict[str, str]:
    with suppress(OSError):
        return {name.lower(): name for name in sorted(os.listdir(folder))}  # noqa: PTH208
    return {}
