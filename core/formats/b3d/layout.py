"""How B3D lays out its rows. A file is nested chunks, each a tag, a size and little-endian data."""

from typing import Any, NamedTuple

import numpy as np

HAS_NORMALS, HAS_COLORS = 1, 2
CONJUGATE = np.array([1, -1, -1, -1])
"""A file holds each quaternion's conjugate."""
WEIGHT = np.dtype([("vertex", "<u4"), ("weight", "<f4")])


class Channel(NamedTuple):
    flag: int
    width: int


CHANNELS = {"translation": Channel(1, 3), "scale": Channel(2, 3), "rotation": Channel(4, 4)}


def key_layout(flags: int) -> np.dtype[Any]:
    """Return the layout of a key with these channels. Its frame counts from 1."""
    present = [(name, "<f4", each.width) for name, each in CHANNELS.items() if flags & each.flag]
    return np.dtype([("frame", "<i4"), *present])
