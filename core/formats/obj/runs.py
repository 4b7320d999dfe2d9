"""Reading a short text of the usual lines, for which starting the bulk scan would take longest."""

import re
from collections import defaultdict

import numpy as np

from .raw_elements import ElementsBuilder

_NUMBER = rb" -?\d{1,15}+(?:\.\d{1,15}+)?+"
_INDEX = rb"[1-9]\d{0,7}+"
_RUN = re.compile(
    rb"(?P<v>(?:v(?:%b){3}\r?\n)++)|(?P<vt>(?:vt(?:%b){2}\r?\n)++)|(?P<vn>(?:vn(?:%b){3}\r?\n)++)"
    % (_NUMBER, _NUMBER, _NUMBER)
    + rb"|(?P<f>(?:f(?: %b/(?:%b)?+/%b){3,}+\r?\n)++)" % (_INDEX, _INDEX, _INDEX)
    + rb"|(?P<naming>[gosum][^\n]*+)\n|(?P<ignored>(?:\r?\n|#(?![Mm])[^\n]*+\n)++)|."
)


def read_runs(
    text: bytes, first_number: int, elements: ElementsBuilder
) -> list[tuple[int, bytes]] | None:
    """Returns the lines that name something. With any unusual line it reads nothing: None."""
    runs, numbers = defaultdict[str, list[bytes]](list), defaultdict[str, list[int]](list)
    number = first_number
    for match in _RUN.finditer(text):
        if not (kind := match.lastgroup):
            return None
        runs[kind].append(match[kind])
        numbers[kind] += range(number, number := number + match[0].count(b"\n"))

    for kind, table in (("v", elements.positions), ("vt", elements.uvs), ("vn", elements.normals)):
        if kind in runs:
            values = np.fromstring(b"".join(runs[kind]).translate(None, b"vtn"), sep=" ")
            rows = values.astype(np.float32).reshape(-1, table.width)
            table.extend(np.array(numbers[kind], np.int32), rows)
    if faces := b"".join(runs["f"]):
        sizes = [line.count(b" ") for line in faces.splitlines()]
        indices = faces.replace(b"//", b"/0/").replace(b"/", b" ").translate(None, b"f")
        corners = np.fromstring(indices, np.int32, sep=" ").reshape(-1, 3).T
        elements.faces.extend(np.array(numbers["f"], np.int32), np.array(sizes), corners)
    return list(zip(numbers["naming"], runs["naming"], strict=True))
