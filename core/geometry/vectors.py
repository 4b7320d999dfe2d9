"""Row-wise vector arithmetic on (n, 3) arrays.

These go column by column: numpy's reductions are slow along so short an axis, and its matrix
product starts threads.
"""

import numpy as np

from ..arrays import Floats, Ints, Mask


def dot(first: Floats, second: Floats) -> Floats:
    product = first * second
    return product[:, 0] + product[:, 1] + product[:, 2]


def cross(first: Floats, second: Floats) -> Floats:
    result = np.empty_like(first)
    ours, theirs = list(first.T), list(second.T)
    for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        result[:, x] = ours[y] * theirs[z] - ours[z] * theirs[y]
    return result


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Return the vectors at length 1. A zero vector stays zero."""
    length = lengths(vectors)
    length[length == 0] = 1
    return vectors / length[:, None]


def is_zero(vectors: Floats) -> Mask:
    zero: Mask = vectors == 0
    return zero[:, 0] & zero[:, 1] & zero[:, 2]


def sum_by(labels: Ints, vectors: Floats, count: int = 0) -> Floats:
    """Return the sum of the vectors that have each label, for at least `count` labels."""
    sums = [np.bincount(labels, column, count) for column in vectors.T]
    return np.array(sums, np.float64).T


def bounds(points: Floats) -> Floats:
    """Return the lowest and the highest corner, as a (2, 3) array."""
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)], np.float64)


def apply(matrix: Floats, vectors: Floats) -> Floats:
    """Multiply vectors by a 3x3 matrix, or by a 3x4 one that also moves them.

    The result is computed in float64 and rounded to float32.
    """
    result = np.empty((len(vectors), 3), np.float32)
    columns = list(vectors.T.astype(np.float64, order="C"))
    for axis, row in enumerate(matrix.tolist()):
        total = row[3] if len(row) > 3 else 0.0
        for factor, column in zip(row, columns, strict=False):
            if factor:
                total = total + factor * column
        result[:, axis] = total
    return result
