"""The exports that a .blend file has not been saved after, noted in the user's Blender folder.

Without it, reopening such a file would make its last export look like someone else's change.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import bpy

from ...core.files import read_limited
from ...core.limits import MAX_LEDGER_BYTES
from ..settings.preferences import EXTENSION

_MAX_MARKS = 500
_DIGITS = 16


class Journal:
    """For each path, a line of marks that one model is known by, ending with what it last wrote.

    A mark is a digest: of the model's id, of its name, or of what it once left in that file.
    """

    def __init__(self) -> None:
        self._is_changed = False

    def has_written(self, path: Path, marks: Sequence[str], digest: str) -> bool:
        """Return whether the model with any of these marks wrote this content last.

        The one before the last counts too, since an export can be killed after it is noted.
        """
        line = self._lines.get(str(path), [])
        return digest[:_DIGITS] in line[-2:] and any(mark[:_DIGITS] in line for mark in marks)

    def note(self, path: Path, marks: Sequence[str], digest: str) -> None:
        """Note that the model with these marks writes this content, if the .blend has a path."""
        if not bpy.data.filepath:
            return
        before = self._lines.get(str(path), [])
        marks = [mark[:_DIGITS] for mark in marks]
        line = []
        if not set(marks).isdisjoint(before):
            line = before[-_MAX_MARKS:]
        line = [mark for mark in marks if mark not in line] + line
        if line[-1:] != [digest[:_DIGITS]]:
            line.append(digest[:_DIGITS])
        self._lines[str(path)] = line
        self._is_changed |= line != before

    def save(self) -> None:
        # Losing it costs only a question that was not needed.
        with suppress(OSError, ValueError):
            if self._is_changed:
                _file(bpy.data.filepath, create=True).write_text(json.dumps(self._lines))
                self._is_changed = False

    @cached_property
    def _lines(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError):
            return dict(json.loads(read_limited(_file(bpy.data.filepath), MAX_LEDGER_BYTES)))
        return {}


def clear_journal(blend: str) -> None:
    """Forget a .blend file's exports, once it has been saved and knows them itself."""
    with suppress(OSError, ValueError):
        _file(blend).unlink()


def _file(blend: str, *, create: bool = False) -> Path:
    folder = bpy.utils.extension_path_user(EXTENSION, path="exports", create=create)
    name = hashlib.sha256(blend.encode(errors="replace")).hexdigest()[:_DIGITS]
    return Path(folder, f"{name}.json")
