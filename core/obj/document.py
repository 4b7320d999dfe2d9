"""From a file's bytes to its statements, forgiving the ways in which people save and type them."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Ints
from ..codes import Code
from ..findings import Findings
from ..limits import MAX_FACE_CORNERS
from ..model import Progress, no_progress
from .elements import Elements, ElementsBuilder, Faces
from .scan import Scanner
from .statements import Naming, StatementReader

LONE_CR = re.compile(rb"\r(?!\n)")
_LINE_CONTINUES = re.compile(rb"\\[ \t\r]*+(?:\n|\Z)")


@dataclass(frozen=True, eq=False)
class Document:
    """What a file says, in whatever dialect."""

    raw: bytes
    elements: Elements
    polylines: Faces
    points: Faces
    namings: list[Naming]
    lax_lines: Ints
    """Plain lines with an exponent or an extra number."""
    irregular_lines: list[int]
    """Lines that another reader might take differently."""
    was_cleaned: bool
    """Whether line ends were mended or lines joined."""

    def named(self, *keywords: bytes) -> list[Naming]:
        return [naming for naming in self.namings if naming.keyword in keywords]

    def line(self, number: int) -> bytes:
        """A line as it was written, for messages."""
        return self._lines.line(number)

    @cached_property
    def _lines(self) -> "LineIndex":
        return LineIndex(self.raw)


class LineIndex:
    """Finds lines by number without making an object for each."""

    def __init__(self, raw: bytes) -> None:
        self._text = LONE_CR.sub(b"\n", raw)
        newlines = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n"))
        self._bounds = np.concatenate([[-1], newlines, [len(raw)]])

    def line(self, number: int) -> bytes:
        return self._text[self._bounds[number - 1] + 1 : self._bounds[number]].rstrip(b"\r")


def parse(raw: bytes, findings: Findings, progress: Progress = no_progress) -> Document:
    if b"\0" in raw:
        message = "The file has NUL bytes, so it is binary or UTF-16; the game reads neither."
        findings.refuse(Code.NOT_TEXT, message)
    text = _join_continued_lines(LONE_CR.sub(b"\n", raw) if b"\r" in raw else raw)
    builder = ElementsBuilder()
    scanner, reader = Scanner(builder), StatementReader(builder, findings)
    for number, line in scanner.odd_lines(text, progress):
        reader.read(number, line)
    elements = builder.build()

    sizes = elements.faces.sizes
    if len(sizes) and sizes.max() > MAX_FACE_CORNERS:
        message = f"A face has more corners than the limit of {MAX_FACE_CORNERS:,}."
        findings.refuse(Code.OVER_LIMIT, message, elements.faces.lines[sizes.argmax()])
    return Document(
        raw,
        elements,
        reader.polylines.build(),
        reader.points.build(),
        reader.namings,
        np.concatenate([np.empty(0, np.int32), *scanner.lax_lines]),
        reader.irregular_lines,
        was_cleaned=text != raw,
    )


def _join_continued_lines(text: bytes) -> bytes:
    """Join each line that ends in a backslash to the next. Blank lines keep the numbering."""
    if b"\\" not in text:
        return text
    pieces, done, joined = [], 0, 0
    for match in _LINE_CONTINUES.finditer(text):
        line_start = text.rfind(b"\n", 0, match.start()) + 1
        if text.find(b"#", line_start, match.start()) >= 0:
            continue  # a comment may well end in a Windows path
        pieces += [text[done : match.start()].replace(b"\n", b"\n" * (joined + 1), 1), b" "]
        joined = 1 if line_start > done else joined + 1
        done = match.end()
    return b"".join([*pieces, text[done:].replace(b"\n", b"\n" * (joined + 1), 1)])
