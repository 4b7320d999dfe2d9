"""One pass over OBJ text: plain lines are read in bulk, and the others are handed back."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, Ints, Mask
from .elements import ElementsBuilder
from .plain import read_faces, read_vectors

# Small enough that a chunk's temporary arrays stay in the processor's cache.
CHUNK_BYTES = 1 << 18

_ODD, _IGNORED, _FACE, _POSITION, _UV, _NORMAL = range(6)


def _kinds_by_first_two_bytes() -> Array:
    kinds = np.full((256, 256), _ODD, np.uint8)
    kinds[list(b"#\n")] = _IGNORED
    starts = {b"\r\n": _IGNORED, b"f ": _FACE, b"v ": _POSITION, b"vt": _UV, b"vn": _NORMAL}
    for (first, second), kind in starts.items():
        kinds[first, second] = kind
    return kinds.ravel()


_KINDS = _kinds_by_first_two_bytes()
_FIRST_THREE = np.arange(3)[:, None]


class Scanner:
    """Fills `elements` from the plain lines of a text whose lines end in LF or CRLF."""

    def __init__(self, elements: ElementsBuilder) -> None:
        self._elements = elements
        self._next_line = 1
        self.lax_lines: list[Ints] = []
        """Plain lines with an exponent or an extra number."""

    def odd_lines(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        """Scan the next lines, yielding by number each that is not plain, blank or a comment."""
        start = 0
        while start < len(text):
            end = text.rfind(b"\n", start, start + CHUNK_BYTES) + 1
            if end:
                line_count, odd = self._scan(text[start:end], self._next_line)
                yield from odd
            else:  # a line longer than a chunk, or the last, without a line end
                line_count, end = 1, text.find(b"\n", start) + 1 or len(text) + 1
                yield self._next_line, text[start : end - 1]
            start = end
            self._next_line += line_count

    def _scan(self, chunk: bytes, first_number: int) -> tuple[int, Iterator[tuple[int, bytes]]]:
        text = np.frombuffer(chunk, np.uint8)
        ends = np.flatnonzero(text == ord("\n"))
        starts = np.concatenate([[0], ends[:-1] + 1])
        first, second, third = text.take(starts + _FIRST_THREE, mode="clip")
        kinds = _KINDS.take(first.astype(np.uint16) << 8 | second)
        kinds *= (kinds < _UV) | (third == ord(" "))
        numbers = np.arange(first_number, first_number + len(ends), dtype=np.int32)

        odd = kinds == _ODD
        for chosen, read in ((kinds == _FACE, self._faces), (kinds >= _POSITION, self._vectors)):
            if chosen.all():
                odd = ~read(text, numbers, kinds)
            elif chosen.any():
                own_text = text[np.repeat(chosen, ends + 1 - starts)]
                odd[chosen] = ~read(own_text, numbers[chosen], kinds[chosen])
        spans = zip(numbers[odd].tolist(), starts[odd].tolist(), ends[odd].tolist(), strict=True)
        return len(ends), ((number, chunk[start:end]) for number, start, end in spans)

    def _faces(self, text: Array, numbers: Ints, _kinds: Array) -> Mask:
        corners, sizes, plain, _ = read_faces(text)
        if not plain.all():
            corners = corners[:, np.repeat(plain, sizes)]
            numbers, sizes = numbers[plain], sizes[plain]
        self._elements.faces.extend(numbers, sizes, corners)
        return plain

    def _vectors(self, text: Array, numbers: Ints, kinds: Array) -> Mask:
        values, counts, plain, exponents = read_vectors(text)
        widths = 3 - (kinds == _UV)
        plain &= counts >= widths
        lax = counts > widths
        lax[exponents] = True
        self.lax_lines.append(numbers[lax & plain])

        firsts = np.cumsum(counts) - counts
        positions = plain & (kinds == _POSITION)
        for table, chosen, column in (
            (self._elements.positions, positions, 0),
            (self._elements.colors, positions & (counts >= 6), 3),
            (self._elements.uvs, plain & (kinds == _UV), 0),
            (self._elements.normals, plain & (kinds == _NORMAL), 0),
        ):
            lines = np.flatnonzero(chosen)
            if len(lines) * table.width == len(values):
                table.extend(numbers.take(lines), values.reshape(-1, table.width))
            elif len(lines):
                places = firsts.take(lines) + np.arange(column, column + table.width)[:, None]
                table.extend(numbers.take(lines), np.ascontiguousarray(values.take(places).T))
        return plain
