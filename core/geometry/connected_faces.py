"""Groups of connected faces, and a test for which of them are closed."""

import numpy as np

from ..arrays import Ints, Mask, following, offsets_of
from .unique_rows import merge_rows


def components(sizes: Ints, joints: Ints) -> Ints:
    """Number the groups of faces that share joints. `joints` has a number for each corner.

    Every joint points to the lowest one that it is known to be connected to. Each round hooks
    the groups that a face links, and then shortens the chains of pointers.
    """
    starts = offsets_of(sizes)[:-1]
    lowest = np.arange(joints.max() + 1, dtype=np.int32)
    while True:
        of_corner = lowest[joints]
        of_face = np.minimum.reduceat(of_corner, starts)
        wanted = np.repeat(of_face, sizes)
        if np.array_equal(wanted, of_corner):
            return merge_rows([of_face])[1]
        np.minimum.at(lowest, of_corner, wanted)
        while not np.array_equal(shortened := lowest[lowest], lowest):
            lowest = shortened


def in_closed_groups(sizes: Ints, joints: Ints, groups: Ints) -> Mask:
    """Mark the faces of the groups in which each edge is walked as often one way as the other."""
    starts, ends = joints, joints[following(sizes)]
    _, edges = merge_rows([np.minimum(starts, ends), np.maximum(starts, ends)])
    is_rim = np.bincount(edges, np.sign(ends - starts))[edges] != 0
    return ~np.isin(groups, np.repeat(groups, sizes)[is_rim])
