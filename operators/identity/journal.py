"""Exports that a .blend file was not saved after, noted in the user's own Blender folder.

Without it, reopening such a file would make its last export look like someone else's change.
"""

import hashlib
import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import bpy

from ..preferences import EXTENSION

_MAX_EXPORTS = 500
_DIGITS = 16


class Journal:
    """For each path, the digests that one model has left there, one over the other."""

    def __init__(self) -> None:
        self._is_changed = False

    def follows(self, path: Path, earlier: str, later: str) -> bool:
        """Whether the model that knew the file as `earlier` went on to write `later`."""
        line = self._lines.get(str(path), [])
        return earlier[:_DIGITS] in line and line[-1] == later[:_DIGITS]

    def note(self, path: Path, earlier: str, later: str) -> None:
        if earlier != later and bpy.data.filepath:
            line = self._lines.get(str(path), [])
            line = line if earlier[:_DIGITS] in line else [earlier[:_DIGITS]]
            self._lines[str(path)] = [*line[-_MAX_EXPORTS:], later[:_DIGITS]]
            self._is_changed = True

    def save(self) -> None:
        # Losing it costs only a question that was not needed.
        with suppress(OSError, ValueError):
            if self._is_changed:
                _file(create=True).write_text(json.dumps(self._lines))

    @cached_property
    def _lines(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError):
            return dict(json.loads(_file(create=False).read_bytes()))
        return {}


def _file(*, create: bool) -> Path:
    folder = bpy.utils.extension_path_user(EXTENSION, path="exports", create=create)
    name = hashlib.sha256(bpy.data.filepath.encode(errors="replace")).hexdigest()[:_DIGITS]
    return Path(folder, f"{name}.json")
