"""Turns in the game's space, as the 5.15 client makes them for a node's `param2`."""

import math

import numpy as np

from ..arrays import Floats

X, Y, Z = range(3)
CEILING, FLOOR, WALL_AT_BACK = 0, 1, 4
"""These are values of a `wallmounted` node's `param2`. The wall at the back is at +Z."""

# Where a model's X, Y and Z point, for each of those values. Its -Y side meets what holds it.
_MOUNTED_AXES = (
    ((-1, 0, 0), (0, -1, 0), (0, 0, 1)),
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((0, 0, 1), (0, -1, 0), (1, 0, 0)),
    ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
)


def mounted_turn(wallmounted: int) -> Floats:
    """Return the 3x3 matrix by which the game turns a `wallmounted` node's model."""
    return np.array(_MOUNTED_AXES[wallmounted], float).T


def turn(start: int, towards: int, degrees: float) -> Floats:
    """Return the 3x3 matrix that turns one axis towards another."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = np.identity(3)
    matrix[start, start] = matrix[towards, towards] = cosine
    matrix[towards, start], matrix[start, towards] = sine, -sine
    return matrix
