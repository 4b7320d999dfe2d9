"""Nesting a rig's joints so that no joint is sheared against its parent, which no file can hold.

A bone that does not inherit its parent's stretch is the usual case. It gets a joint in between
that undoes the stretch.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..rig import NO_PARENT, Rig
from .transforms import MAX_SHEAR, compose, decompose, inverted, invertible, shear_of


class Nested(NamedTuple):
    rig: Rig
    """The rig as a file can hold it. A shear that no nesting avoids is gone from its poses."""
    numbers: Ints
    """Each joint's number in it."""


def without_shear(rig: Rig, fixed: Collection[int] = ()) -> Nested:
    """Return a rig as a file can hold it. The `fixed` joints keep their parents in any case."""
    wanted = invertible(np.concatenate([rig.rest[None], rig.poses]))
    names: list[str] = []
    parents: list[int] = []
    matrices = {NO_PARENT: np.tile(np.identity(4), (len(wanted), 1, 1))}
    numbers = {NO_PARENT: NO_PARENT}
    unstretched: dict[int, int] = {}

    def fits(matrix: Floats, parent_matrix: Floats) -> bool:
        return bool(shear_of(inverted(parent_matrix) @ matrix).max() < MAX_SHEAR)

    def add(name: str, parent: int, matrix: Floats) -> int:
        matrices[len(names)] = matrix
        names.append(name)
        parents.append(parent)
        return len(names) - 1

    for joint, name in enumerate(rig.names):
        parent, matrix = numbers[rig.parents[joint]], wanted[:, joint]
        if not fits(matrix, matrices[parent]):
            rigid = _unscaled(matrices[parent])
            may_move = joint not in fixed
            if may_move and fits(rigid, matrices[parent]) and fits(matrix, rigid):
                if parent not in unstretched:
                    unstretched[parent] = add(f"{names[parent]} unscaled", parent, rigid)
                parent = unstretched[parent]
            elif may_move and fits(matrix, matrices[NO_PARENT]):
                parent = NO_PARENT
            else:
                local = compose(decompose(inverted(matrices[parent]) @ matrix))
                matrix = invertible(matrices[parent] @ local)
        numbers[joint] = add(name, parent, matrix)

    del matrices[NO_PARENT], numbers[NO_PARENT]
    table = np.stack([*matrices.values()], axis=1)
    nested = replace(rig, names=(*names,), parents=(*parents,), rest=table[0], poses=table[1:])
    return Nested(nested, np.array([*numbers.values()], np.int32))


def _unscaled(matrices: Floats) -> Floats:
    transform = decompose(matrices)
    return compose(transform._replace(scale=np.ones_like(transform.scale)))
