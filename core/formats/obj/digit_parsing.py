"""Text as runs of digits and the marks between them, converted eight digits at a time."""

import numpy as np

from ...arrays import Array, Ints

WORD = 8
MAX_DIGITS = 3 * WORD
_ZERO = np.uint8(ord("0"))

# Indexed by a run's length: keeps the values of that many digits at the end of a word.
_DIGIT_MASKS = np.array(
    [0x0F0F0F0F0F0F0F0F >> 8 * (WORD - n) << 8 * (WORD - n) for n in range(WORD + 1)], np.uint64
)
_STEPS = [
    (np.uint64(10**digits << bits | 1), np.uint64(bits), np.uint64(lanes))
    for digits, bits, lanes in (
        (1, 8, 0x00FF00FF00FF00FF),
        (2, 16, 0x0000FFFF0000FFFF),
        (4, 32, 0),
    )
]


class Marks:
    """Every byte of a text that is not a digit, with the run of digits just before it."""

    def __init__(self, text: Array) -> None:
        self._text = text
        self.places = (text - _ZERO > 9).nonzero()[0]
        self.characters: bytes = text.take(self.places).tobytes()
        self.run_lengths = self.places - 1
        self.run_lengths[1:] -= self.places[:-1]
        self.run_lengths[0] += 1

    def integers(self) -> Ints:
        """Return the value of the last eight digits before each mark, or 0 if there are none."""
        return _convert(_words(self._text)[self.places], self.run_lengths)

    def runs(self, marks: Ints) -> tuple[Array, Ints]:
        """Return the value and length of the runs before some marks, up to `MAX_DIGITS` digits."""
        ends, lengths = self.places.take(marks), self.run_lengths.take(marks)
        longest = int(lengths.max(initial=0))
        if longest <= 1:  # as the whole part of nearly every coordinate is
            return self._text.take(ends - 1) & 15, lengths
        words = _words(self._text)
        values: Array = _convert(words[ends], lengths)
        for skipped in range(WORD, min(longest, MAX_DIGITS), WORD):
            long = np.flatnonzero(lengths > skipped)
            values = values.astype(np.float64, copy=False)
            higher = _convert(words[ends[long] - skipped], lengths[long] - skipped)
            values[long] += higher * 10.0**skipped
        return values, lengths


def _words(text: Array) -> Array:
    """Return overlapping 64-bit words, of which word i is the eight bytes before text[i]."""
    padded = np.concatenate([np.zeros(WORD, np.uint8), text])
    return np.ndarray((len(text),), "<u8", padded, strides=(1,))


def _convert(words: Array, lengths: Ints) -> Ints:
    """Convert the last `lengths` digits of each word to an integer, in place.

    Each multiplication joins neighbouring lanes: digits to pairs, to fours, to eight.
    """
    words &= _DIGIT_MASKS.take(lengths, mode="clip")
    for factor, shift, lanes in _STEPS:
        words *= factor
        words >>= shift
        if lanes:
            words &= lanes
    return words.view("<i8")
