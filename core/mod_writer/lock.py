"""Letting only one export at a time work on a mod."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..finding_codes import Code
from ..findings import Findings

_SECONDS_TO_WAIT = 60


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold a mod's lock, after waiting for any other export. Raises `ObjError` if that lasts.

    SQLite is the standard library's one file lock that works on every system, and that a killed
    process lets go of. Its file stays empty, and outside the mod.
    """
    key = os.fsencode(f"{Path.home()} {os.path.normcase(os.path.realpath(root))}")
    file = Path(tempfile.gettempdir(), f"luanti_obj-{hashlib.sha256(key).hexdigest()[:16]}.lock")
    with closing(sqlite3.connect(file, timeout=_SECONDS_TO_WAIT)) as connection:
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error:
            message = f"Another export is still writing to {root}."
            Findings().refuse(Code.CANNOT_WRITE, message, remedy="Try again when it has ended.")
        yield
