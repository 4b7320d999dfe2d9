"""Reading files within a limit, and telling whether one may be overwritten."""

import errno
import hashlib
import os
import stat
from collections.abc import Container, Iterable, Iterator
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import BinaryIO

_TEXT_SUFFIXES = (".lua", ".mtl", ".obj")
_BLOCK_BYTES = 1 << 20
_EMPTY = hashlib.sha256().hexdigest()


def read_limited(path: Path, limit: int) -> bytes:
    regular_size(path, limit)
    return path.read_bytes()


def regular_size(path: Path, limit: int) -> int:
    """Return the size of a regular file within the limit, or raise `OSError`.

    A pipe or a device could block, or never end.
    """
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if status.st_size > limit:
        if limit >> 30:
            size = f"{limit >> 30} GiB"
        else:
            size = f"{limit >> 20} MiB"
        raise OSError(errno.EFBIG, f"it is larger than the limit of {size}")
    return status.st_size


def is_file(path: Path | str) -> bool:
    # Path.is_file raises for a name that is too long, or in a folder that cannot be entered.
    return os.path.isfile(path)  # noqa: PTH113


def stamp_of(path: str) -> object:
    """Return a value that changes whenever the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def same_file(first: Path, second: Path) -> bool:
    return is_file(first) and is_file(second) and first.samefile(second)


def lies_within(path: Path, folder: Path) -> bool:
    """Return whether a path is inside a folder once links are resolved. Neither need exist."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def digest_of(blocks: Iterable[bytes], path: Path) -> str:
    """Return the SHA-256 of a file's content.

    Line ends do not count in text, since Git converts them on Windows.
    """
    is_text = path.suffix.lower() in _TEXT_SUFFIXES
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block.replace(b"\r", b"") if is_text else block)
    return digest.hexdigest()


def blocks_of(stream: BinaryIO) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK_BYTES), b"")


def digest_on_disk(path: Path, *, like: Path | None = None) -> str | None:
    """Return a file's digest, or None if it is absent. One that cannot be read matches no digest.

    A draft is hashed `like` the file that it will become.
    """
    if not is_file(path):
        return None
    try:
        with path.open("rb") as file:
            return digest_of(blocks_of(file), like or path)
    except OSError:
        return "unreadable"


class FileState(Enum):
    """What is at a path that is about to be written or deleted."""

    ABSENT = auto()
    UP_TO_DATE = auto()
    AS_WE_LEFT_IT = auto()
    SOMEONE_ELSES = auto()


def file_state(present: str | None, known: Container[str], wanted: str = "") -> FileState:
    """Decide whether a file is ours to replace. Every overwrite and deletion asks this.

    `present` is the file's digest, `known` holds those that we last read or wrote there, and
    `wanted` is that of the new content. An empty file has nothing to lose.
    """
    if present in (None, _EMPTY):
        return FileState.ABSENT
    if present == wanted:
        return FileState.UP_TO_DATE
    if present in known:
        return FileState.AS_WE_LEFT_IT
    return FileState.SOMEONE_ELSES
