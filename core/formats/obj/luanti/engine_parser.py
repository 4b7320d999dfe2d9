"""A parser that reads lines as the 5.18 loader does, with every quirk that changes the result."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....arrays import Array, Ints, Mask, used_rows
from ....engine.limits import MAX_WORD_BYTES
from ..digit_parsing import MAX_DIGITS
from ..line_normalizing import with_plain_blanks, with_whole_numbers
from ..line_parser import Naming
from ..line_scanner import Scanner
from ..parser import LONE_CR, Document, without_lone_cr
from ..raw_elements import Elements, ElementsBuilder, take

BAD_INDEX = "Invalid vertex index in this line"
TOO_FEW = "Too few vertices in this line"

# How many words the loader reads after a command. It knows a command by its first bytes alone.
_WORDS_READ = {b"v ": 3, b"vn": 3, b"vt": 2, b"g": 1, b"u": 1, b"s": 1}
_STRTOF = re.compile(
    rb"(?P<hex>[-+]?0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[-+]?\d+)?)"
    rb"|[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan)",
    re.IGNORECASE,
)
_SHORT_LINE = re.compile(
    rb"\s*+(?:(?:v |vn\S*+)(?:\s*+\S++){0,2}+|vt\S*+(?:\s*+\S++)?+|[gus]\S*+)\s*+"
)
_COMMENT = re.compile(rb" #[^\n]*")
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
        """Return the line at which the loader gives up and its message, or None if it does not."""
        lines, sizes, _ = self.elements.faces
        first_bad = np.flatnonzero(self.corners[0] < 0)[:1]
        faults = [(line, BAD_INDEX) for line in lines[np.cumsum(sizes).searchsorted(first_bad + 1)]]
        faults += [(line, TOO_FEW) for line in lines[sizes < 3][:1]]
        return min(((int(line), message) for line, message in faults), default=None)


def read_as_loader(raw: bytes, document: Document | None = None) -> LoaderView:
    """Read a file as the game's loader does.

    Lines that the file's `document` has read as any reader would are not read again.
    """
    builder = ElementsBuilder()
    namings = []
    can_reuse = b"\\" not in raw and b"\0" not in raw
    known = None
    if document and can_reuse:
        known = _reuse_parsed_lines(document, builder)
    lines: Iterable[tuple[int, bytes]]
    lines = Scanner(builder, (_respell_common, _respell_rare), known).odd_lines(
        without_lone_cr(raw)
    )
    if b"\r" in raw and LONE_CR.search(raw):
        lines = list(lines)  # only these can lack a word, since a plain line has all
        if any(_SHORT_LINE.fullmatch(text) for _, text in lines):
            builder = ElementsBuilder()
            lines = _lines_with_lone_cr(raw)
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


def _reuse_parsed_lines(document: Document, builder: ElementsBuilder) -> Mask:
    """Copy to the builder the lines that every reader takes alike, and mark them by number."""
    is_safe = ~used_rows(document.doubtful_lines, document.line_count + 1)
    known = np.zeros_like(is_safe)
    elements = document.elements
    builders = builder.positions, builder.uvs, builder.normals
    for (lines, values), table in zip(elements.tables, builders, strict=True):
        known[lines] = safe = is_safe[lines]
        table.extend(lines[safe], values[safe])
    known[elements.faces.lines] = safe = is_safe[elements.faces.lines]
    faces = elements.faces
    if not safe.all():
        faces = take(faces, safe.nonzero()[0])
    builder.faces.extend(*faces)
    return known


def _respell_common(text: bytes) -> bytes:
    """Respell lines as plain ones that the loader reads alike.

    A command that the loader skips becomes a comment.
    """
    # A mark for each blank after a v, which would otherwise become the space that it needs.
    for blank in (b"\t", b"\v", b"\f", b"\r"):
        if blank in text:
            text = text.replace(b"v" + blank, b"V ")
    own = np.frombuffer(b"\n" + with_plain_blanks(text), np.uint8).copy()
    starts = np.flatnonzero(own[:-1] == ord("\n")) + 1
    own[starts[(own[starts] >= ord("A")) & (own[starts] <= ord("Z"))]] = ord("#")
    text = _cut_at_commas(own[1:]) if b"," in text else own[1:].tobytes()
    if b" #" in text:
        return _COMMENT.sub(b" 0e0", text)  # a word that is no number is 0
    return text


def _respell_rare(text: bytes) -> bytes:
    return with_whole_numbers(_respell_common(text).replace(b"\n", b" \n").replace(b", ", b"e0 "))


def _cut_at_commas(text: Array) -> bytes:
    """Cut each number off at its decimal comma.

    1,25 becomes 1.0, which is the same number to the loader, and no plain index.
    """
    commas = np.flatnonzero(text == ord(","))
    commas = commas[_is_digit(text[commas - 1]) & _is_digit(text[commas + 1])]
    text[commas], text[commas + 1] = b".0"
    is_kept = np.ones(len(text), bool)
    places = commas + 2
    for _ in range(MAX_DIGITS):  # what is left of a longer run spoils the line, as any letter does
        is_digit = _is_digit(text[places])
        is_kept[places[is_digit]] = False
        places += is_digit
        if not is_digit.any():
            break
    text[places[text[places] > ord(" ")]] = ord("?")
    return text[is_kept].tobytes()


def _is_digit(text: Array) -> Mask:
    return (text >= ord("0")) & (text <= ord("9"))


def _lines_with_lone_cr(raw: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the numbered lines of a file in which some lines end in CR alone.

    CR ends a line, but the search for a missing word goes on to LF and takes what follows.
    """
    number = 0
    for physical in raw.split(b"\n"):
        parts = iter(physical.removesuffix(b"\r").split(b"\r"))
        for part in parts:
            number += 1
            start = number
            taken = [part]
            command = part
            if number > 1:
                command = part.lstrip()
            wanted = _WORDS_READ.get(command[:2]) or _WORDS_READ.get(command[:1], 0)
            missing = 0
            if wanted:
                missing = wanted + 1 - len(part.split(None, 4))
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
        if word.startswith(b"-"):
            return -np.inf
        return np.inf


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
            index = 0
            if number:
                index = (int(number[0]) + 2**31) % 2**32 - 2**31
            triple[place % 3] = index
        else:
            triple[place % 3 + 1 :] = [0] * (2 - place % 3)
        triples += triple
    return triples
