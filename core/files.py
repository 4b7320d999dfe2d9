"""Reading within a limit, and replacing files whole or not at all."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from .codes import Code
from .findings import Findings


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


def is_file(path: Path) -> bool:
    # Path.is_file raises for a name that is too long, which a file's text may well hold.
    return os.path.isfile(path)  # noqa: PTH113


def same_file(first: Path, second: Path) -> bool:
    return is_file(first) and is_file(second) and first.samefile(second)


def replace_files(
    contents: Mapping[Path, Iterable[bytes]], findings: Findings, *, make_folders: bool = False
) -> None:
    """Write every file aside, and only then move them all into place, in order."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, blocks in contents.items():
            # Through a link, the file that is linked to is the one to replace.
            final = Path(os.path.realpath(path))
            if make_folders:
                final.parent.mkdir(parents=True, exist_ok=True)
            drafts[final] = final.with_name(f".luanti_obj-{secrets.token_hex(4)}.tmp")
            _write_draft(drafts[final], final, blocks)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        findings.refuse(Code.CANNOT_WRITE, f"Cannot write {path}: {error.strerror}.")
    finally:
        for draft in filter(is_file, drafts.values()):
            draft.unlink()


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
