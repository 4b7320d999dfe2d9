"""The parser of a file's bytes, which forgives the ways in which people save and type them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from io import BytesIO
from typing import BinaryIO, NamedTuple

import numpy as np

from ...arrays import Ints
from ...finding_codes import Code
from ...findings import Findings
from ...limits import MAX_FACE_CORNERS
from ...progress import Progress, no_progress
from . import line_scanner
from .line_normalizing import AS_MEANT, has_pair
from .line_parser import Naming, Statement, StatementReader
from .raw_elements import Elements, ElementsBuilder, Faces

LONE_CR = re.compile(rb"\r(?!\n)")
_LINE_CONTINUES = re.compile(rb"\\[ \t\r]*+(?:\n|\Z)")


class Content(NamedTuple):
    """A file's bytes, to be read as often as needed."""

    open: Callable[[], BinaryIO]
    size: int

    @classmethod
    def of(cls, raw: bytes) -> "Content":
        return cls(partial(BytesIO, raw), len(raw))


@dataclass(frozen=True, eq=False)
class Document:
    """What a file says, in whatever dialect."""

    content: Content
    elements: Elements
    polylines: Faces
    points: Faces
    namings: list[Naming]
    free_form: list[Statement]
    polypaint: list[tuple[int, bytes]]
    lax_lines: Ints
    """The plain lines that have an exponent or an extra number."""
    irregular_lines: list[int]
    """The lines that were read one at a time."""
    respelled_lines: Ints
    doubtful_lines: Ints
    """The irregular or respelled lines that another reader might take differently."""
    line_count: int
    was_cleaned: bool
    """Whether line ends were mended, lines joined or padding removed."""

    def named(self, *keywords: bytes) -> list[Naming]:
        """Return the naming statements that have one of these keywords, in the file's order."""
        return [naming for naming in self.namings if naming.keyword in keywords]

    def line(self, number: int) -> bytes:
        """Return a line as it was written, for messages."""
        return self._lines.line(number)

    @cached_property
    def raw(self) -> bytes:
        """Return the whole file, which only messages and unusual files need."""
        with self.content.open() as stream:
            return stream.read()

    @cached_property
    def _lines(self) -> "LineIndex":
        return LineIndex(self.raw)


class LineIndex:
    """An index that finds lines by number without making an object for each."""

    def __init__(self, raw: bytes) -> None:
        self._text = without_lone_cr(raw)
        newlines = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n"))
        self._bounds = np.concatenate([[-1], newlines, [len(raw)]])

    def line(self, number: int) -> bytes:
        return self._text[self._bounds[number - 1] + 1 : self._bounds[number]].rstrip(b"\r")


def parse(content: Content, findings: Findings, progress: Progress = no_progress) -> Document:
    """Read a file's statements into a document, without following any index."""
    builder = ElementsBuilder()
    scanner = line_scanner.Scanner(builder, AS_MEANT)
    reader = StatementReader(builder, findings)
    was_cleaned = False
    with content.open() as stream:
        for block in _whole_statements(stream):
            text = block
            if b"\0" in text and stream.tell() == content.size:
                text = without_padding(text)
            if b"\0" in text:
                message = (
                    "The file has NUL bytes: it is binary or UTF-16, and the game reads neither."
                )
                findings.refuse(Code.NOT_TEXT, message)
            text = _join_continued_lines(without_lone_cr(text))
            was_cleaned |= text != block
            for number, line in scanner.odd_lines(text):
                reader.read(number, line)
            progress(stream.tell() / max(content.size, 1))
    elements = builder.build()

    sizes = elements.faces.sizes
    if len(sizes) and sizes.max() > MAX_FACE_CORNERS:
        message = f"A face has more corners than the limit of {MAX_FACE_CORNERS:,}."
        findings.refuse(Code.OVER_LIMIT, message, elements.faces.lines[sizes.argmax()])
    irregular = np.array(reader.irregular_lines, np.int32)
    return Document(
        content,
        elements,
        reader.polylines.build(),
        reader.points.build(),
        reader.namings,
        reader.free_form,
        reader.polypaint,
        np.concatenate([irregular[:0], *scanner.lax_lines]),
        reader.irregular_lines,
        np.concatenate([irregular[:0], *scanner.respelled_lines]),
        np.concatenate([irregular, *scanner.doubtful_lines]),
        scanner.next_line,
        was_cleaned,
    )


def without_lone_cr(text: bytes) -> bytes:
    """Return the text with LF for each CR that ends a line by itself."""
    if b"\r" not in text:
        return text
    if has_pair(text, b"\r\n"):
        return LONE_CR.sub(b"\n", text)
    return text.replace(b"\r", b"\n")


def without_padding(text: bytes) -> bytes:
    """Return the text without the NUL bytes and blanks at its end.

    Some programs write out a string's closing NUL, or the rest of their buffer.
    """
    return text.rstrip(b"\0\r\n ") or text


def _whole_statements(stream: BinaryIO) -> Iterator[bytes]:
    """Yield blocks that nearly fill a chunk, and end neither within a line nor at a backslash."""
    while block := stream.read(line_scanner.CHUNK_BYTES * 15 // 16):
        last_start = block.rfind(b"\n") + 1
        last = [block[last_start:] + stream.readline()]
        while last[-1].rstrip().endswith(b"\\"):
            last.append(stream.readline())
        yield b"".join([memoryview(block)[:last_start], *last])


def _join_continued_lines(text: bytes) -> bytes:
    """Join each line that ends in a backslash to the next. Blank lines keep the numbering."""
    if b"\\" not in text:
        return text
    pieces = []
    done = 0
    joined = 0
    for match in _LINE_CONTINUES.finditer(text):
        line_start = text.rfind(b"\n", 0, match.start()) + 1
        if text.find(b"#", line_start, match.start()) >= 0:
            continue  # a comment may well end in a Windows path
        piece = text[done : match.start()]
        if line_start > done:  # the statement that was joined before has ended
            piece = _after_first_line(piece, joined)
            joined = 0
        pieces += [piece, b" "]
        joined += 1
        done = match.end()
    return b"".join([*pieces, _after_first_line(text[done:], joined)])


def _after_first_line(text: bytes, blank_lines: int) -> bytes:
    return text.replace(b"\n", b"\n" * (blank_lines + 1), 1)
