"""Numbers as text, in bulk.

Digits are looked up in tables and laid out in rows of fixed-width cells, padded with NUL bytes.
Deleting the padding leaves the text.
"""

import math

import numpy as np

from ...arrays import Array, Floats, Ints

_GROUP = 10_000
_LARGEST_FAST = 1e7


def _group_table(*, strip: str = "", prefix: bytes = b"") -> Array:
    """Return every group of digits as a four-byte cell.

    `strip` leaves out the leading or the trailing zeros.
    """
    width = 4 - len(prefix)
    numbers = np.arange(10**width)[:, None]
    places = 10 ** np.arange(width - 1, -1, -1)
    cells = np.zeros((10**width, 4), np.uint8)
    cells[:, len(prefix) :] = numbers // places % 10 + ord("0")
    cells[:, : len(prefix)] = list(prefix)
    if strip == "leading":
        cells[:, len(prefix) :][numbers < places] = 0
    if strip == "trailing":
        cells[:, len(prefix) :][numbers % (places * 10) == 0] = 0
        cells[0] = 0
    return cells.view("<u4").ravel()


# Each table holds a group's stripped form, and after it the full form for when digits go on.
_WHOLE = np.concatenate([_group_table(strip="leading"), _group_table()])
_UNITS = _WHOLE.copy()
_UNITS[0] = ord("0")
_FRACTION = np.concatenate([_group_table(strip="trailing"), _group_table()])
_DOTTED = np.concatenate([_group_table(strip="trailing", prefix=b"."), _group_table(prefix=b".")])
_SIGNS = np.frombuffer(b" \0\0\0 -\0\0", "<u4")
_SMALL = np.frombuffer(
    b"".join((sign + b"%d" % n).ljust(4, b"\0") for sign in (b" ", b" -") for n in range(100)),
    "<u4",
)


def unpadded(cells: Array) -> bytes:
    """Return the text of the cells, without their NUL padding."""
    return cells.tobytes().translate(None, b"\0")


def format_number(value: float, precision: int) -> str:
    """Spell a number as a plain decimal, with no exponent, trailing zero, bare dot or -0."""
    text = f"{value:.{precision}f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    if text == "-0":
        return "0"
    return text


def format_rows_plainly(keyword: str, rows: Floats, precision: int) -> bytes:
    """Return one line for each row. A NaN is left out."""
    lines = (
        [keyword, *(format_number(value, precision) for value in row if not math.isnan(value))]
        for row in rows.tolist()
    )
    return "".join(" ".join(words) + "\n" for words in lines).encode()


def format_rows(keyword: str, rows: Floats, precision: int) -> bytes:
    """Return the same as `format_rows_plainly` for float32 rows, many times faster.

    A float32 times a power of ten up to 1e9 is exact in float64, so both round alike.
    """
    magnitudes = np.abs(rows, dtype=np.float64)
    if rows.size < 40 or not magnitudes.max() < _LARGEST_FAST:
        return format_rows_plainly(keyword, rows, precision)
    scaled = np.rint(magnitudes * 10**precision).astype(np.int64)
    whole = scaled // 10**precision
    negative = (rows < 0) & (scaled != 0)
    cells = _whole_cells(whole, negative) + _fraction_cells(
        scaled - whole * 10**precision, precision
    )

    lines = np.empty((len(rows), 1 + rows.shape[1] * len(cells)), "<u4")
    lines[:, 0] = int.from_bytes(b"\n" + keyword.encode(), "little")
    for place, cell in enumerate(cells, start=1):
        lines[:, place :: len(cells)] = cell
    return unpadded(lines)[1:] + b"\n"


def index_cells(count: int, separator: bytes) -> Array:
    """Return rows of 64-bit cells that spell 1 to `count`, each followed by the separator.

    One more row holds the separator alone, so that the index -1 spells nothing.
    """
    numbers = np.arange(1, count + 2)
    numbers[-1] = 0
    # With a zero appended to each number, the separator has a place at the end of the row.
    groups = 2 * (len(str(count)) // 8 + 1)
    cells = np.empty((count + 1, groups), "<u4")
    numbers *= 10
    for group in reversed(range(groups)):
        higher = numbers // _GROUP
        cells[:, group] = _WHOLE.take(numbers - higher * _GROUP + _GROUP * (higher > 0))
        numbers = higher
    cells.view(np.uint8)[:, -1] = separator[0]
    return cells.view("<u8")


def _whole_cells(whole: Ints, negative: Array) -> list[Array]:
    if whole.max() < 100:
        return [_SMALL.take(whole + 100 * negative)]
    higher = whole // _GROUP
    units = _UNITS.take(whole - higher * _GROUP + _GROUP * (higher > 0))
    return [_SIGNS.take(negative), _WHOLE.take(higher), units]


def _fraction_cells(fraction: Ints, precision: int) -> list[Array]:
    """Return the cells of the decimals: a dot and three digits, then four digits to a cell."""
    more_cells = precision // 4
    rest = fraction * 10 ** (3 + 4 * more_cells - precision)
    cells = []
    table = _DOTTED
    for remaining in range(more_cells, 0, -1):
        group = rest // _GROUP**remaining
        rest = rest - group * _GROUP**remaining
        cells.append(table.take(group + len(table) // 2 * (rest > 0)))
        table = _FRACTION
    return [*cells, table.take(rest)]
