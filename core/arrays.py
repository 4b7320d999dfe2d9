"""Array types, and the few index tricks that every stage needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def blocks(count: int, size: int = 1 << 15) -> list[slice]:
    """Pieces of a long array whose temporary arrays stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, count, size)]


def offsets_of(sizes: Ints) -> Ints:
    """Where runs of these sizes start, and where the last ends: [3, 4] gives [0, 3, 7]."""
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.add.accumulate(sizes, out=offsets[1:])
    return offsets


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Several ranges, end to end: starts [5, 0] and sizes [2, 3] give [5, 6, 0, 1, 2]."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1], dtype=np.int32) + (starts - offsets[:-1]).repeat(sizes)


def following(sizes: Ints) -> Ints:
    """For rings of these sizes, end to end, the place after each: [3, 2] gives [1, 2, 0, 4, 3]."""
    offsets = offsets_of(sizes)
    places = np.arange(1, offsets[-1] + 1)
    places[offsets[1:] - 1] = offsets[:-1]
    return places


def group_by(labels: Ints, count: int) -> list[Ints]:
    """For each label from 0 to `count` - 1, the places that hold it, in order."""
    if count == 1:
        return [np.arange(len(labels))]
    order = np.arange(len(labels)) if is_sorted(labels) else np.argsort(labels, kind="stable")
    bounds = offsets_of(np.bincount(labels, minlength=count)).tolist()
    return [order[bounds[label] : bounds[label + 1]] for label in range(count)]


def changes(labels: Ints) -> Mask:
    """Where a label differs from the one before it; the first always does."""
    changed = np.ones(len(labels), bool)
    changed[1:] = labels[1:] != labels[:-1]
    return changed


def is_sorted(values: Ints) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def used_rows(indices: Ints, count: int) -> Mask:
    """Which of `count` rows the indices name. An index of -1 names none."""
    used = np.zeros(count + 1, bool)
    for block in blocks(len(indices)):
        used[indices[block].astype(np.intp)] = True
    return used[:-1]


def renumber(indices: Ints, numbers: Ints) -> Ints:
    """`numbers[indices]`, where an index of -1 stays -1."""
    table = np.empty(len(numbers) + 1, np.int32)
    table[:-1] = numbers
    table[-1] = -1
    return table.take(indices)


def rows_or(table: Floats, indices: Ints, fallback: tuple[float, ...]) -> Floats:
    """`table[indices]`, with the row `fallback` for an index of -1."""
    table = np.concatenate([table, np.array([fallback], table.dtype)])
    rows = np.empty((len(indices), table.shape[1]), table.dtype)
    for block in blocks(len(indices)):
        table.take(indices[block], axis=0, out=rows[block], mode="wrap")
    return rows
