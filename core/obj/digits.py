"""Text as runs of digits and the marks between them, converted eight digits at a time."""

import numpy as np

from ..arrays import Array, Floats, Ints

WORD = 8
MAX_DIGITS = 3 * WORD

# Indexed by a run's length: keeps the values of that many digits at the end of a word.
_DIGIT_MASKS = np.array(
    [0x0F0F0F0F0F0F0F0F >> 8 * (WORD - n) << 8 * (WORD - n) for n in range(WORD + 1)], np.uint64
)
_STEPS = [
    (np.uint64(10**digits << bits | 1), np.uint64(bits), np.uint64(lanes))
    for digits, bits, lanes in (
        (1, 8, 0x00FF00FF00FF00FF),
        (2, 16, 0x0000FFFF0000FFFF),
        (4, 32, 0x00000000FFFFFFFF),
    )
]


class Marks:
    """Every byte of a text that is not a digit, with the run of digits just before it."""

    def __init__(self, text: Array) -> None:
        self.places = np.flatnonzero(text - np.uint8(ord("0")) > 9)
        self.characters: bytes = text.take(self.places).tobytes()
        self.run_lengths = np.empty_like(self.places)
        self.run_lengths[0] = self.places[0]
        np.subtract(self.places[1:], self.places[:-1], out=self.run_lengths[1:])
        self.run_lengths[1:] -= 1
        padded = np.concatenate([np.zeros(WORD, np.uint8), text])
        # Word i overlaps its neighbours: it is the eight bytes before text[i].
        self._words: Array = np.ndarray((len(text),), "V8", padded, strides=(1,))

    def integers(self) -> Ints:
        """The value of the last eight digits before each mark; 0 where there are none."""
        return self._convert(self.places, self.run_lengths)

    def floats(self) -> Floats:
        """The value of up to `MAX_DIGITS` digits before each mark."""
        values = self.integers().astype(np.float64)
        for skipped in range(WORD, min(int(self.run_lengths.max()), MAX_DIGITS), WORD):
            long = np.flatnonzero(self.run_lengths > skipped)
            higher = self._convert(self.places[long] - skipped, self.run_lengths[long] - skipped)
            values[long] += higher * 10.0**skipped
        return values

    def _convert(self, ends: Ints, lengths: Ints) -> Ints:
        """Each multiplication joins neighbouring lanes: digits to pairs, to fours, to eight."""
        words = self._words[ends].view("<u8")
        words &= _DIGIT_MASKS.take(lengths, mode="clip")
        for factor, shift, lanes in _STEPS:
            words *= factor
            words >>= shift
            words &= lanes
        values: Ints = words.view("<i8")
        return values
