"""Reading within a limit, and replacing files whole or not at all."""

import errno
import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, Self

from .codes import Code
from .findings import Findings

_TEXT_SUFFIXES = (".lua", ".mtl", ".obj")
_BLOCK_BYTES = 1 << 20


def read_limited(path: Path, limit: int) -> bytes:
    regular_size(path, limit)
    return path.read_bytes()


def regular_size(path: Path, limit: int) -> int:
    """The size of a regular file within the limit. A pipe or a device could block or never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if status.st_size > limit:
        size = f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
        raise OSError(errno.EFBIG, f"it is larger than the limit of {size}")
    return status.st_size


def is_file(path: Path | str) -> bool:
    # Path.is_file raises for a name that is too long, or in a folder that cannot be entered.
    return os.path.isfile(path)  # noqa: PTH113


def stamp_of(path: str) -> object:
    """It changes whenever the file does."""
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
    """The SHA-256 of a file's content. Git converts line ends on Windows, which is no edit."""
    is_text = path.suffix.lower() in _TEXT_SUFFIXES
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block.replace(b"\r", b"") if is_text else block)
    return digest.hexdigest()


def blocks_of(stream: BinaryIO) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK_BYTES), b"")


def digest_on_disk(path: Path) -> str | None:
    """None if there is no such file. One that cannot be read matches no digest."""
    if not is_file(path):
        return None
    try:
        with path.open("rb") as file:
            return digest_of(blocks_of(file), path)
    except OSError:
        return "unreadable"


def replace_files(
    contents: Mapping[Path, Iterable[bytes]], findings: Findings, *, make_folders: bool = False
) -> None:
    with Replacement() as replacement:
        replacement.replace(contents, findings, make_folders=make_folders)


class Replacement:
    """Replaces sets of files. An error that leaves the `with` block puts all of them back."""

    def __init__(self) -> None:
        self._made_folders: list[Path] = []
        self._replaced: list[tuple[Path, Path | None]] = []
        """Each file that was moved into place, and a copy of the one that was there."""
        self._spare: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_details: object) -> None:
        if failure:
            self._put_back(0)
        for spare in self._spare:
            with suppress(OSError):
                spare.unlink()
        for folder in reversed(self._made_folders):
            with suppress(OSError):  # it is removed only if nothing went into it
                folder.rmdir()

    def replace(
        self,
        contents: Mapping[Path, Iterable[bytes]],
        findings: Findings,
        *,
        make_folders: bool = False,
    ) -> None:
        """Write every file aside, and only then move them into place: all of them, or none."""
        drafts: dict[Path, Path] = {}
        before = len(self._replaced)
        path = Path()
        try:
            for path, blocks in contents.items():
                # Through a link, the file that is linked to is the one to replace.
                final = Path(os.path.realpath(path)) if path.is_symlink() else path
                if make_folders:
                    self._make_folder(final.parent)
                drafts[final] = self._spare_beside(final)
                _write_draft(drafts[final], final, blocks)
            for path, draft in drafts.items():
                earlier = self._spare_beside(path) if is_file(path) else None
                if earlier:
                    _keep_copy(path, earlier)
                draft.replace(path)  # Windows refuses this while another program has it open
                self._replaced.append((path, earlier))
        except OSError as error:
            self._put_back(before)
            findings.refuse(Code.CANNOT_WRITE, f"Cannot write {path}: {error.strerror}.")

    def remove(self, path: Path) -> None:
        """One that cannot be removed only stays."""
        with suppress(OSError):
            self._replaced.append((path, path.replace(self._spare_beside(path))))

    def _spare_beside(self, path: Path) -> Path:
        self._spare.append(path.with_name(f".luanti_obj-{secrets.token_hex(4)}.tmp"))
        return self._spare[-1]

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir()
            self._made_folders.append(folder)

    def _put_back(self, keep: int) -> None:
        while len(self._replaced) > keep:
            path, earlier = self._replaced.pop()
            try:
                earlier.replace(path) if earlier else path.unlink()
            except OSError:
                if earlier:  # it is now the only copy
                    self._spare.remove(earlier)


def _keep_copy(path: Path, copy: Path) -> None:
    try:
        copy.hardlink_to(path)
    except OSError:  # a memory stick has no links
        shutil.copy2(path, copy)


def _write_draft(draft: Path, final: Path, blocks: Iterable[bytes]) -> None:
    replacing = final.exists()
    if replacing and not final.is_file():
        raise OSError(errno.EINVAL, "it is not a regular file")
    if replacing and not os.access(final, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    with draft.open("xb") as file:
        file.writelines(blocks)
        file.flush()
        os.fsync(file.fileno())
    if replacing:
        shutil.copymode(final, draft)
