"""The search for equal rows. One routine serves the engine model, `index_mesh` and the writer."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Floats, Ints, changes

_FEWEST_TO_SORT = 300
_FEWEST_TO_HASH = 1 << 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FOLD = np.uint64(32)


def merge_rows(columns: Sequence[Array]) -> tuple[Ints, Ints]:
    """Number the distinct rows of some integer columns, in order of first use.

    Returns where each distinct row first stands, and every row's number.
    """
    count = len(columns[0])
    if count < _FEWEST_TO_SORT:
        return _merge_plainly(np.array(columns).T.copy())
    first = None
    if count < _FEWEST_TO_HASH:
        first = _first_by_sorting(columns)
    if first is None:
        first = _first_equal_rows(columns)
    is_first = first == np.arange(len(first), dtype=np.int32)
    numbers = is_first.cumsum(dtype=np.int32)
    numbers -= 1
    return is_first.nonzero()[0], numbers.take(first)


def merge_values(values: Floats) -> tuple[Ints, Ints]:
    """Do as `merge_rows` does for an (n, k) float32 array, in which -0 equals 0."""
    if len(values) < _FEWEST_TO_SORT:
        return _merge_plainly(np.add(values, np.float32(0), order="C"))
    columns = np.add(values.T, np.float32(0), order="C")
    return merge_rows(list(columns.view(np.uint32)))


def _merge_plainly(table: Array) -> tuple[Ints, Ints]:
    rows = table.view(f"V{table.itemsize * table.shape[1]}").ravel().tolist()
    seen: dict[bytes, int] = {}
    firsts = list(map(seen.setdefault, rows, range(len(rows))))
    numbers = dict(zip(seen.values(), range(len(seen)), strict=True))
    return np.array([*numbers], np.intp), np.array([*map(numbers.get, firsts)], np.int32)


def _first_by_sorting(columns: Sequence[Array]) -> Ints | None:
    """Return for each row the first that equals it, or None if two rows' hashes collide.

    This takes only a few numpy calls.

    A key holds a row's hash above its place, so sorting brings equal rows together, in order.
    """
    places = np.arange(len(columns[0]))
    keys = _hash(columns, 0, 50) * _FEWEST_TO_HASH + places
    keys.sort()
    hashes, order = np.divmod(keys, _FEWEST_TO_HASH)
    first = np.empty(len(places), np.int32)
    first[order] = order.take(np.maximum.accumulate(places * changes(hashes)))
    if all((column.take(first) == column).all() for column in columns):
        return first
    return None


def _first_equal_rows(columns: Sequence[Array]) -> Ints:
    """Return for each of many rows the first that equals it.

    This is a hash table filled in rounds, several times faster than sorting. Each bucket keeps the
    first row that fell into it. Rows equal to that one are done; the rest try another hash.
    """
    first = pending = np.arange(len(columns[0]), dtype=np.int32)
    first = first.copy()
    salt = 0
    while len(pending):
        bits = len(pending).bit_length() + 1
        buckets = _hash(columns, salt, bits)
        table = np.full(1 << bits, len(pending), np.int32)
        np.minimum.at(table, buckets, np.arange(len(pending), dtype=np.int32))
        bucket_firsts = table.take(buckets).astype(np.intp)
        differs = columns[0] != columns[0].take(bucket_firsts)
        for column in columns[1:]:
            differs |= column != column.take(bucket_firsts)
        if salt:
            first[pending] = pending.take(bucket_firsts)
        else:  # every row is pending, and a slice is faster
            first[:] = pending.take(bucket_firsts)
        unresolved = np.flatnonzero(differs)
        pending = pending.take(unresolved)
        columns = [column.take(unresolved) for column in columns]
        salt += 1
    return first


def _hash(columns: Sequence[Array], salt: int, bits: int) -> Ints:
    mixed = np.full(len(columns[0]), salt * 0x632BE5AB, np.uint64)
    for column in columns:
        np.add(mixed, column, out=mixed, dtype=np.uint64, casting="unsafe")
        mixed *= _MIXER
        mixed ^= mixed >> _FOLD
    mixed *= _MIXER
    mixed >>= np.uint64(64 - bits)
    return mixed.view(np.int64)
