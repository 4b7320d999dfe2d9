"""Finding a structure's rooms, and the cells about them that must stop light.

The game spreads light from each node to its six neighbours. So a room is tight if, wherever an
opaque face lies between the middles of two neighbours, the cell that holds the face stops light.
"""

from collections.abc import Collection, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .grid_slicing import Cell

SIDES: tuple[Cell, ...] = ((0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0))
AROUND: tuple[Cell, ...] = tuple(
    sorted(
        ((x, y, z) for x, y, z in product((0, -1, 1), repeat=3) if x or y or z),
        key=lambda step: (sum(map(abs, step)), abs(step[1])),
    )
)
"""The steps to all 26 neighbours, the nearest first."""

_LINES = np.array(list(product(np.linspace(-0.48, 0.48, 5), repeat=2)))
_MIDDLE_LINE = len(_LINES) // 2
# This keeps the lines off the edges that people model, which lie on round numbers.
_NUDGE = np.array([0.0013, 0.0007, 0.0011])
_LEAST_OPENING = 0.25
_BATCH = 4096


class Rooms(NamedTuple):
    indoors: set[Cell]
    shell: set[Cell]
    """The walls, floors and ceilings, without their windows and doorways."""


def beside(cell: Cell, step: Cell, times: int = 1) -> Cell:
    return cell[0] + times * step[0], cell[1] + times * step[1], cell[2] + times * step[2]


def crossings(triangles: Floats, axis: int, lines: Floats) -> Floats:
    """Return where each line along an axis meets each of (n, 3, 3) triangles, or else NaN.

    A line is given by its other two coordinates. The result has a row for each triangle.
    """
    flat = np.delete(triangles, axis, axis=2)[:, :, None] - lines
    ahead, behind = np.roll(flat, -1, axis=1), np.roll(flat, 1, axis=1)
    weights = ahead[..., 0] * behind[..., 1] - ahead[..., 1] * behind[..., 0]
    total = weights.sum(axis=1)
    meets = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (np.abs(total) > 1e-12)
    places: Floats = (weights * triangles[:, :, axis, None]).sum(axis=1)
    return places / np.where(meets, total, np.nan)


def blocked_lines(triangles: Floats) -> Mask:
    """Return, for each axis, which of a bundle of lines through a cell its triangles block."""
    blocked = np.zeros((3, len(_LINES)), bool)
    for axis, start in product(range(3), range(0, len(triangles), _BATCH)):
        met = crossings(triangles[start : start + _BATCH], axis, _LINES + np.delete(_NUDGE, axis))
        blocked[axis] |= ~np.isnan(met).all(axis=0)
    return blocked


def is_way_clear(triangles: Floats, start: Floats, step: Cell) -> bool:
    """Return whether no triangle lies ahead of a point, in the direction of one of `SIDES`."""
    axis = int(np.abs(step).argmax())
    met = crossings(triangles, axis, np.delete(start + _NUDGE, axis)[None])
    return not ((met - start[axis]) * step[axis] > 1e-3).any()


def find_rooms(blocked: Mapping[Cell, Mask], glazed: Collection[Cell]) -> Rooms:
    """Return the rooms, given the `blocked_lines` of each cell's opaque faces. Y is up."""
    crossed = {cell for cell, lines in blocked.items() if lines[:, _MIDDLE_LINE].any()}
    indoors = _sheltered(blocked.keys(), crossed)
    shell = {
        cell
        for cell in crossed
        if any(beside(cell, step) in indoors for step in AROUND)
        and not _is_opening(cell, blocked, crossed, indoors, cell in glazed)
    }
    return Rooms(indoors, shell)


def _sheltered(cells: Collection[Cell], crossed: set[Cell]) -> set[Cell]:
    """Return the free cells that have a roof, and walls on three sides or more."""
    if not crossed:
        return set()
    places = np.array(list(cells))
    low = places.min(axis=0)
    is_part, is_crossed = np.zeros((2, *(np.ptp(places, axis=0) + 1)), bool)
    is_part[tuple((places - low).T)] = True
    is_crossed[tuple((np.array(list(crossed)) - low).T)] = True

    def has_before(grid: Mask, axis: int) -> Mask:
        return np.greater(np.cumsum(grid, axis), grid)

    def has_after(grid: Mask, axis: int) -> Mask:
        return np.flip(has_before(np.flip(grid, axis), axis), axis)

    walls = np.sum([has(is_part, axis) for has in (has_before, has_after) for axis in (0, 2)], 0)
    is_indoors = ~is_crossed & has_after(is_crossed, 1) & (walls >= 3)
    return {(x, y, z) for x, y, z in (np.argwhere(is_indoors) + low).tolist()}


def _is_opening(
    cell: Cell,
    blocked: Mapping[Cell, Mask],
    crossed: set[Cell],
    indoors: set[Cell],
    is_glazed: bool,
) -> bool:
    """Return whether one can see into a room here, through a wall of one cell or two."""
    for axis, step in enumerate(((1, 0, 0), (0, 1, 0), (0, 0, 1))):
        for first, last in ((-1, 1), (-2, 1), (-1, 2)):
            row = [beside(cell, step, times) for times in range(first, last + 1)]
            ends = {row[0], row[-1]}
            if ends & crossed or not ends & indoors:
                continue
            clear = ~np.any([blocked[each][axis] for each in row if each in blocked], axis=0)
            if clear.mean() >= _LEAST_OPENING or (is_glazed and clear.any()):
                return True
    return False
