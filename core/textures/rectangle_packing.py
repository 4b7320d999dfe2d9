"""Placing rectangles side by side in one texture."""

import numpy as np

from ..arrays import Floats, Ints


def pack(sizes: Ints) -> tuple[Ints, tuple[int, int]]:
    """Return the corner of each of (n, 2) widths and heights, and the size that holds them all.

    They stand on shelves, the tallest first. Of a few widths, the one that wastes least is taken.
    """
    order = np.lexsort((-sizes[:, 0], -sizes[:, 1]))
    side = float(np.sqrt(sizes.astype(np.float64).prod(axis=1).sum()))
    limits = {max(int(side * share), int(sizes[:, 0].max())) for share in (1.0, 1.2, 1.5)}
    tries = [_on_shelves(sizes[order].tolist(), limit) for limit in sorted(limits)]
    placed, size = min(tries, key=lambda each: each[1][0] * each[1][1])
    corners = np.empty_like(sizes)
    corners[order] = placed
    return corners, size


def as_uvs(pixels: Floats, size: tuple[int, ...]) -> Floats:
    """Convert places in a texture, in pixels from its bottom left corner, to UVs."""
    return np.stack([pixels[:, 0] / size[0], pixels[:, 1] / size[1]], axis=1, dtype=np.float32)


def _on_shelves(
    sizes: list[list[int]], limit: int
) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    corners = []
    left = bottom = top = widest = 0
    for width, height in sizes:
        if left + width > limit:
            left, bottom = 0, top
        corners.append((left, bottom))
        left += width
        top = max(top, bottom + height)
        widest = max(widest, left)
    return corners, (widest, top)
