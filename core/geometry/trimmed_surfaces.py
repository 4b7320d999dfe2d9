"""Triangles for what a surface's loops leave of it, in the plane of its parameters.

The plane is cut into strips at each point of a loop. Within a strip no edge ends, so what lies
inside is a row of trapezoids. Neighbouring strips use the same points, and so leave no cracks.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, following, group_by, ranges

_DECIMALS = 9


class Loop(NamedTuple):
    points: Floats
    is_hole: bool


def triangles_within(
    loops: Sequence[Loop], us: Floats, vs: Floats, spend: Callable[[int], None]
) -> Floats:
    """Return (n, 3, 2) triangles that fill what the loops leave of the surface.

    They are wound from U to V, and lie within the cells between the lines `us` and `vs`.
    """
    low, size = np.array([us[0], vs[0]]), np.array([np.ptp(us), np.ptp(vs)])
    us, vs = (np.round((lines - lines[0]) / np.ptp(lines), _DECIMALS) for lines in (us, vs))
    loops = [Loop(((points - low) / size).clip(0, 1), is_hole) for points, is_hole in loops]
    if loops[0].is_hole:
        loops = [Loop(np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float), False), *loops]
    loops = [Loop(_within_cells(points, us, spend), is_hole) for points, is_hole in loops]
    rows = np.unique(np.concatenate([vs, *(points[:, 1] for points, _ in loops)]))
    spend(2 * len(rows) * (len(us) - 1))
    strips, sides = _trapezoids(loops, rows, spend)

    on_row = group_by(np.r_[strips, strips + 1], len(rows))
    ends = np.vstack([sides[:, 0], sides[:, 1]])
    stops = [np.unique(np.r_[us, ends[own].ravel()]) for own in on_row]
    triangles = [np.empty((0, 3, 2))]
    for strip, (lower, upper) in zip(strips.tolist(), sides.tolist(), strict=True):
        chains = (
            stops[row][stops[row].searchsorted(left) : stops[row].searchsorted(right) + 1]
            for row, (left, right) in ((strip, lower), (strip + 1, upper))
        )
        triangles.append(_triangle_strip(next(chains), next(chains), rows[strip], rows[strip + 1]))
    return np.concatenate(triangles) * size + low


def _within_cells(points: Floats, us: Floats, spend: Callable[[int], None]) -> Floats:
    """Add a point wherever the loop crosses one of `us`, so that it follows the surface."""
    starts, ends = points, np.roll(points, -1, axis=0)
    first = np.searchsorted(us, np.minimum(starts, ends)[:, 0], side="right")
    counts = (np.searchsorted(us, np.maximum(starts, ends)[:, 0]) - first).clip(0)
    spend(int(counts.sum()) + len(points))
    edges = np.arange(len(points)).repeat(counts)
    ways = (us[ranges(first, counts)] - starts[edges, 0]) / (ends - starts)[edges, 0]
    more = starts[edges] + (ends - starts)[edges] * ways[:, None]
    order = np.argsort(np.r_[np.arange(len(points)), edges + ways], kind="stable")
    return np.round(np.vstack([points, more])[order], _DECIMALS)


def _trapezoids(
    loops: Sequence[Loop], rows: Floats, spend: Callable[[int], None]
) -> tuple[Ints, Floats]:
    """Return the strip and the sides of each trapezoid that lies inside the loops.

    The sides have the shape (n, 2, 2): the left and the right end of the lower and upper side.
    """
    sizes = np.array([len(points) for points, _ in loops])
    starts = np.vstack([points for points, _ in loops])
    ends = starts[following(sizes)]
    crosses = starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]
    turning = np.sign(np.bincount(np.arange(len(loops)).repeat(sizes), crosses))
    # From the left, an edge that goes down enters a loop that turns anticlockwise.
    senses = (turning * [-1 if loop.is_hole else 1 for loop in loops]).repeat(sizes)
    entering = senses * np.sign(starts[:, 1] - ends[:, 1])

    first, last = np.sort([np.searchsorted(rows, each[:, 1]) for each in (starts, ends)], axis=0)
    spend(int((last - first).sum()))
    edges, strips = np.arange(len(starts)).repeat(last - first), ranges(first, last - first)
    ways = (rows[strips[:, None] + (0, 1)] - starts[edges, 1:]) / (ends - starts)[edges, 1:]
    crossings = np.round(starts[edges, :1] * (1 - ways) + ends[edges, :1] * ways, _DECIMALS)
    order = np.lexsort((crossings.sum(axis=1), strips))
    inside = np.flatnonzero(np.cumsum(entering[edges[order]]) > 0)
    left, right = crossings[order[inside]], crossings[order[inside + 1]]
    return strips[order[inside]], np.stack([left, np.maximum(left, right)], axis=2)


def _triangle_strip(lower: Floats, upper: Floats, bottom: float, top: float) -> Floats:
    """Return a triangle for each step along either side, from left to right."""
    goes_up = np.argsort(np.r_[lower[1:], upper[1:]], kind="stable") >= len(lower) - 1
    on_lower, on_upper = np.cumsum(~goes_up), np.cumsum(goes_up)
    new = np.where(goes_up, upper[on_upper], lower[on_lower])
    us = np.stack([lower[on_lower - ~goes_up], new, upper[on_upper - goes_up]], axis=1)
    vs = np.where(goes_up[:, None], (bottom, top, top), (bottom, bottom, top))
    return np.dstack([us, vs])
