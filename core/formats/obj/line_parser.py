"""A parser that reads one line at a time, as its author meant it.

The bulk scan must agree with it.
"""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from ...finding_codes import Code
from ...findings import Findings
from ...limits import MAX_FACE_CORNERS, MAX_LINE_BYTES
from ...text import quoted
from .raw_elements import ElementsBuilder, FacesBuilder, VectorsBuilder

BOM = b"\xef\xbb\xbf"
BAD_INDEX = 2**31 - 1
"""The value for an index that is zero or not a number. It is out of range in any file."""

_NAMING = (b"g", b"usemtl", b"o", b"s", b"mtllib")
_FREE_FORM = frozenset(b"vp cstype deg curv curv2 surf parm trim hole end".split())
_OTHER_BASES_AND_CONNECTIVITY = b"bmat step scrv sp con mg"
_DISPLAY = b"bevel c_interp d_interp lod shadow_obj trace_obj ctech stech maplib usemap"
_SUPERSEDED = b"bsp bzp cdc cdp res call csh"
_NOT_IMPORTED = frozenset(b" ".join([_OTHER_BASES_AND_CONNECTIVITY, _DISPLAY, _SUPERSEDED]).split())
_POLYPAINT = re.compile(rb"\s*#MRGB\s+((?:[\dA-Fa-f]{8})+)")

_NUMBER = re.compile(rb"[-+]?(?:\d++[.,]?\d*+|[.,]\d++)(?:[eE][-+]?\d++)?")
_INDEX = re.compile(rb"([-+]?)0*+(\d{1,9})")
# `Material #25` is a name that 3ds Max gives, and `#ff0000` one that web tools give.
_COMMENT_AFTER_NAME = re.compile(rb"^#(?!\S)|(?<=\s)#(?!\d)")


class Naming(NamedTuple):
    """A statement that names the group, material or object of the faces after it."""

    line: int
    keyword: bytes
    name: bytes


class Statement(NamedTuple):
    line: int
    keyword: bytes
    words: list[bytes]


def report_not_imported(
    keyword: bytes, line: int, findings: Findings, remedy: str | None = None
) -> None:
    message = f"The statement {quoted(keyword)} is not imported."
    findings.add(Code.NOT_IMPORTED, message, line, topic=keyword, remedy=remedy)


def read_number(word: bytes) -> float:
    """Return the number that a word spells, or NaN if it is not a number.

    A decimal comma is accepted, and so is a comma after the number.
    """
    word = word.removesuffix(b",")
    if not _NUMBER.fullmatch(word):
        return math.nan
    return float(word.replace(b",", b"."))


def strip_comment(name: bytes) -> bytes:
    if b"#" in name and (comment := _COMMENT_AFTER_NAME.search(name)):
        name = name[: comment.start()]
    return name.strip()


class StatementReader:
    """A reader of the lines that the bulk scan hands back."""

    def __init__(self, elements: ElementsBuilder, findings: Findings) -> None:
        self.namings: list[Naming] = []
        self.free_form: list[Statement] = []
        self.polypaint: list[tuple[int, bytes]] = []
        """Each #MRGB line's number, and the mask, red, green and blue of each of its vertices."""
        self.polylines, self.points = FacesBuilder(), FacesBuilder()
        self.irregular_lines: list[int] = []
        """The lines that another reader might take differently."""
        self._elements = elements
        self._findings = findings
        self._readers: dict[bytes, Callable[[int, list[bytes]], None]] = {
            b"v": self._position,
            b"vt": self._uv,
            b"vn": self._normal,
            b"f": self._face,
            b"l": lambda number, words: self._loose(self.polylines, number, words),
            b"p": lambda number, words: self._loose(self.points, number, words),
        }

    def read(self, number: int, line: bytes) -> None:
        if len(line) > MAX_LINE_BYTES and not line.startswith(b"#"):
            message = f"The line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB."
            self._findings.refuse(Code.OVER_LIMIT, message, number)
        keyword, _, rest = line.partition(b" ")
        if keyword in _NAMING and b"#" not in rest:
            self.namings.append(Naming(number, keyword, rest.strip()))
            return
        # Files that were joined have a byte order mark at the start of each part.
        words = line.removeprefix(BOM).split(None, 1)
        if not words or words[0].startswith(b"#"):
            if paint := _POLYPAINT.match(line):
                self.polypaint.append((number, bytes.fromhex(paint[1].decode())))
            return
        keyword = words[0].lower()
        rest = words[1] if len(words) > 1 else b""
        self.irregular_lines.append(number)
        if keyword in _NAMING:
            self.namings.append(Naming(number, keyword, strip_comment(rest)))
        elif reader := self._readers.get(keyword):
            reader(number, rest.partition(b"#")[0].split(None, MAX_FACE_CORNERS))
        elif keyword in _FREE_FORM:
            words = rest.partition(b"#")[0].split()
            self.free_form.append(Statement(number, keyword, words))
        elif keyword in _NOT_IMPORTED:
            report_not_imported(keyword, number, self._findings)
        else:
            message = f"{quoted(words[0])} is not an OBJ statement, so its line is left out."
            self._findings.add(Code.UNKNOWN_STATEMENT, message, number)

    def _position(self, number: int, words: list[bytes]) -> None:
        _add_vector(self._elements.positions, number, words)
        if len(words) >= 6:
            _add_vector(self._elements.colors, number, words[3:])
        elif len(words) == 4:
            _add_vector(self._elements.weights, number, words[3:])

    def _uv(self, number: int, words: list[bytes]) -> None:
        # Wavefront makes V optional.
        if len(words) == 1:
            words = [*words, b"0"]
        _add_vector(self._elements.uvs, number, words)

    def _normal(self, number: int, words: list[bytes]) -> None:
        _add_vector(self._elements.normals, number, words)

    def _face(self, number: int, words: list[bytes]) -> None:
        if len(words) < 3:
            message = "A face has fewer than three corners, and is left out."
            self._findings.add(Code.SHORT_FACE, message, number)
        else:
            self._elements.faces.append(number, read_corners(words))

    def _loose(self, builder: FacesBuilder, number: int, words: list[bytes]) -> None:
        if len(words) > MAX_FACE_CORNERS:
            message = f"A line names more vertices than the limit of {MAX_FACE_CORNERS:,}."
            self._findings.refuse(Code.OVER_LIMIT, message, number)
        if words:
            builder.append(number, read_corners(words))


def _add_vector(table: VectorsBuilder, number: int, words: list[bytes]) -> None:
    """Append the vector that the words spell to the table.

    A value that is missing or bad becomes NaN: it matters only if a face uses it.
    """
    values = [read_number(word) for word in words[: table.width]]
    table.append(number, values + [math.nan] * (table.width - len(values)))


def read_corners(words: list[bytes]) -> list[int]:
    """Return the v, vt and vn of each corner in one flat list, with 0 for a missing vt or vn."""
    triples = []
    for word in words:
        position, uv, normal, *_ = *word.split(b"/", 3), b"", b""
        triples += [_read_index(position) or BAD_INDEX, _read_index(uv), _read_index(normal)]
    return triples


def _read_index(field: bytes) -> int:
    if not field:
        return 0
    match = _INDEX.fullmatch(field)
    if not match:
        return BAD_INDEX
    return int(match[1] + match[2])
