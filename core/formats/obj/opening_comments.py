"""The comments that a file starts with, which is where its author and licence stand."""

import re

from ...text import decode, printable
from .line_parser import BOM
from .line_writer import HEADER
from .parser import Content

_COMMENTS = re.compile(rb"(?:\s*+#[^\r\n]*+)++")
_MAX_BYTES = 1 << 14


def opening_comments(content: Content) -> str:
    """Return the opening comments as whole lines, safe to write again, without our own heading."""
    with content.open() as stream:
        start = stream.read(len(BOM) + _MAX_BYTES)
    block = _COMMENTS.match(start.removeprefix(BOM)[:_MAX_BYTES])
    if not block:
        return ""
    lines = (decode(line).strip(" \t\\") for line in block[0].splitlines())
    kept = (printable(line.expandtabs()) + "\n" for line in lines if line.startswith("#"))
    return "".join(line for line in kept if line.encode() != HEADER)
