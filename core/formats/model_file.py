"""Opening a model's file, whatever its format."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files import read_limited
from ..finding_codes import Code, Severity
from ..findings import Findings
from ..limits import MAX_BINARY_BYTES
from ..link_findings import report_link
from ..mod_folders import link_out

LFS_POINTER = b"version https://git-lfs"


@contextmanager
def reading(path: Path, findings: Findings) -> Iterator[None]:
    """Refuse a link that leaves its mod, and turn a failure to read the file into `ObjError`."""
    try:
        if link := link_out(path):
            report_link(link, findings, Severity.ERROR)
            findings.stop_on_error()
        yield
    except OSError as error:
        code = Code.CANNOT_READ
        if error.errno == errno.EFBIG:
            code = Code.OVER_LIMIT
        findings.refuse(code, f"Cannot read the file: {error.strerror}.")


def refuse_lfs_pointer(content: bytes, findings: Findings) -> None:
    if content.startswith(LFS_POINTER):
        message = "The file is only a Git LFS pointer: the model was never downloaded."
        findings.refuse(Code.LFS_POINTER, message)


def read_binary(path: Path, findings: Findings) -> bytes:
    """Return the content of a model in a binary format. Raises `ObjError`."""
    with reading(path, findings):
        content = read_limited(path, MAX_BINARY_BYTES)
    refuse_lfs_pointer(content, findings)
    return content
