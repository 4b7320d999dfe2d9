"""How the 5.18 loader takes a file's lines, with every quirk that changes the result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Ints
from ..obj.document import LONE_CR
from ..obj.elements import Elements, ElementsBuilder
from ..obj.scan import Scanner
from ..obj.statements import Naming
from .limits import MAX_WORD_BYTES

BAD_INDEX = "Invalid vertex index in this line"
TOO_FEW = "Too few vertices in this line"

# How many words the loader reads after a command. It knows a command by its first bytes alone.
_WORDS_READ = {b"v ": 3, b"vn": 3, b"vt": 2, b"g": 1, b"u": 1, b"s": 1}
_STRTOF = re.compile(
    rb"(?P<hex>[-+]?0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[-+]?\d+)?)"
    rb"|[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan)",
    re.IGNORECASE,
)
_STRTOL = re.compile(rb"-?\d+")
_SKIPPED_IN_CORNERS = bytes(set(range(256)) - set(b"0123456789-/"))
_MAX_NUMBER_BYTES = 255
_MAX_INDEX_BYTES = 15


@dataclass(frozen=True, eq=False)
class LoaderView:
    """A file as the loader sees it, in the file's space."""

    elements: Elements
    namings: list[Naming]

    @cached_property
    def corners(self) -> list[Ints]:
        return self.elements.follow(look_ahead=False)

    def refusal(self) -> tuple[int, str] | None:
        """The line at which the loader gives up, and its message."""
        lines, sizes, _ = self.elements.faces
        first_bad = np.flatnonzero(self.corners[0] < 0)[:1]
        faults = [(line, BAD_INDEX) for line in lines[np.cumsum(sizes).searchsorted(first_bad + 1)]]
        faults += [(line, TOO_FEW) for line in lines[sizes < 3][:1]]
        return min(((int(line), message) for line, message in faults), default=None)


def read_as_loader(raw: bytes) -> LoaderView:
    builder = ElementsBuilder()
    namings = []
    lines = _lines_with_lone_cr(raw) if LONE_CR.search(raw) else Scanner(builder).odd_lines(raw)
    for number, text in lines:
        # White space is skipped after a line end, so never before the first line.
        line = text if number == 1 else text.lstrip()
        if line.startswith(b"f"):
            builder.faces.append(number, _corners(line))
        elif line.startswith((b"g", b"u")):
            keyword = b"g" if line.startswith(b"g") else b"usemtl"
            namings.append(Naming(number, keyword, _words(line, 1)[0].partition(b"\0")[0]))
        elif line.startswith((b"v ", b"vn", b"vt")):
            tables = {b"v ": builder.positions, b"vn": builder.normals, b"vt": builder.uvs}
            table = tables[line[:2]]
            table.append(number, [_strtof(word) for word in _words(line, table.width)])
    return LoaderView(builder.build(), namings)


def _lines_with_lone_cr(raw: bytes) -> Iterator[tuple[int, bytes]]:
    """CR ends a line, but the search for a missing word goes on to LF and takes what follows."""
    number = 0
    for physical in raw.split(b"\n"):
        parts = iter(physical.removesuffix(b"\r").split(b"\r"))
        for part in parts:
            number += 1
            start, taken = number, [part]
            command = part if number == 1 else part.lstrip()
            wanted = _WORDS_READ.get(command[:2]) or _WORDS_READ.get(command[:1], 0)
            missing = wanted and wanted + 1 - len(part.split(None, 4))
            while missing > 0 and (following := next(parts, None)) is not None:
                number += 1
                taken.append(following)
                missing -= len(following.split(None, 4))
            yield start, b" ".join(taken)


def _words(line: bytes, count: int) -> list[bytes]:
    return [*line.split(None, count + 1)[1:], b"", b"", b""][:count]


def _strtof(word: bytes) -> float:
    match = _STRTOF.match(word, 0, _MAX_NUMBER_BYTES)
    if not match:
        return 0.0
    if not match["hex"]:
        return float(match[0])
    try:
        return float.fromhex(match[0].decode())
    except OverflowError:
        return -np.inf if word.startswith(b"-") else np.inf


def _corners(line: bytes) -> list[int]:
    triples = []
    for word in line.partition(b"\0")[0].split()[1:]:
        triple = [0, 0, 0]
        fields = word[:MAX_WORD_BYTES].translate(None, _SKIPPED_IN_CORNERS).split(b"/")
        for place, field in enumerate(fields):
            if len(field) > _MAX_INDEX_BYTES:
                break
            number = _STRTOL.match(field)
            # A fourth field overwrites the first, and the value wraps to 32 bits.
            triple[place % 3] = (int(number[0]) + 2**31) % 2**32 - 2**31 if number else 0
        else:
            triple[place % 3 + 1 :] = [0] * (2 - place % 3)
        triples += triple
    return triples
