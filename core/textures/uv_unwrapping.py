"""UVs to bake on: each face gets pixels of its own, all of one size and in line with the world.

Connected faces that look along the same axis form a chart, which is projected flat. For blocky
models that puts every edge on the border between two pixels.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats, Ints, ranges
from ..geometry.connected_faces import components
from ..geometry.normals import face_area_vectors
from ..geometry.triangles import Triangles
from ..geometry.unique_rows import merge_rows, merge_values
from ..geometry.vectors import cross, dot, is_zero, lengths, sum_by, unit
from ..model import Model
from .rectangle_packing import as_uvs, pack

BORDER = 2
# A chart narrower than this many pixels is stretched, or it could miss every pixel's middle.
_NARROWEST = 2
_FLAT = 0.98
_ROUNDING = 1e-3


class Unwrapped(NamedTuple):
    uvs: Floats
    """There is a UV for each corner of the model."""
    size: tuple[int, int]
    density: float
    """The density is in pixels to a unit."""


def unwrap(model: Model, triangles: Triangles, density: float, max_side: int) -> Unwrapped:
    """Return new UVs at a density in pixels to a unit, halved as often as it takes to fit."""
    areas = face_area_vectors(model)
    charts = _charts(model, areas)
    while True:
        unwrapped = _lay_out(model, areas, charts, density)
        is_smallest = density * np.ptp(model.positions, axis=0).max() < 1
        if max(unwrapped.size) > max_side and not is_smallest:
            density /= 2
            continue
        overlapping = _overlapping_faces(unwrapped.uvs * unwrapped.size, triangles)
        is_shared = np.bincount(charts)[charts] > 1
        broken = np.flatnonzero(np.isin(charts, charts[overlapping]) & is_shared)
        if not len(broken):
            return unwrapped
        # A chart that lies over itself, as a spiral does, is taken apart into its faces.
        charts[broken] = model.face_count + broken
        _, charts = merge_rows([charts])


def spread_edges(pixels: Array, covered: Array) -> Array:
    """Copy covered pixels outwards, so that no edge of a face, and no mipmap, shows the gaps."""
    packed = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
    covered = covered.copy()
    every, ahead, behind = slice(None), slice(1, None), slice(None, -1)
    sideways = [((every, ahead), (every, behind)), ((every, behind), (every, ahead))]
    upright = [((ahead, every), (behind, every)), ((behind, every), (ahead, every))]
    for to, source in (sideways + upright) * (BORDER + 1):
        reached = covered[source] & ~covered[to]
        np.copyto(packed[to], packed[source], where=reached)
        covered[to] |= reached
    # The rest is never shown. A colour that is there already adds no new kind of alpha.
    if covered.any():
        np.copyto(packed, packed.flat[covered.argmax()], where=~covered)
    return packed[..., None].view(np.uint8)


def _charts(model: Model, areas: Floats) -> Ints:
    axes = np.abs(areas).argmax(axis=1)
    directions = 2 * axes + (np.take_along_axis(areas, axes[:, None], 1)[:, 0] < 0)
    _, welded = merge_values(model.positions)
    of_corner = np.repeat(directions.astype(np.int32), model.face_sizes)
    return components(model.face_sizes, 6 * welded[model.corner_positions] + of_corner)


def _lay_out(model: Model, areas: Floats, charts: Ints, density: float) -> Unwrapped:
    right, up = _planes(areas, charts)
    of_corner = np.repeat(charts, model.face_sizes)
    points = model.positions.take(model.corner_positions, axis=0).astype(np.float64) * density
    places = np.array([dot(points, axis.take(of_corner, axis=0)) for axis in (right, up)])
    low, high = np.full((2, 2, len(right)), [[[np.inf]], [[-np.inf]]])
    for axis in (0, 1):
        np.minimum.at(low[axis], of_corner, places[axis])
        np.maximum.at(high[axis], of_corner, places[axis])
    is_narrow = high - low < _NARROWEST
    stretch = np.where(is_narrow, _NARROWEST / np.maximum(high - low, 1e-9), 1)
    start = np.where(is_narrow, low, np.floor(low + _ROUNDING))
    sizes = np.ceil((high - start) * stretch - _ROUNDING).astype(np.int64) + 2 * BORDER
    corners, size = pack(sizes.T)
    places -= start.take(of_corner, axis=1)
    places *= stretch.take(of_corner, axis=1)
    places += (corners.T + BORDER).take(of_corner, axis=1)
    return Unwrapped(as_uvs(places.T, size), size, density)


def _planes(areas: Floats, charts: Ints) -> tuple[Floats, Floats]:
    """Return each chart's directions to the right and up.

    They lie in the chart's own plane if it is flat, or else in its axis's.
    """
    sums = sum_by(charts, areas)
    is_flat = lengths(sums) > _FLAT * np.bincount(charts, lengths(areas))
    axes = np.identity(3)[np.abs(sums).argmax(axis=1)]
    normals = np.where(is_flat[:, None], unit(sums), axes)
    right = unit(cross(np.tile([0.0, 0, 1], (len(sums), 1)), normals.round(5)))
    right[is_zero(right)] = (1, 0, 0)
    return right, cross(normals, right)


def _overlapping_faces(places: Floats, triangles: Triangles) -> Ints:
    """Return the faces that share pixels with another.

    `places` holds each corner's place, in pixels.

    Each triangle covers one span on the line through the middle of a row of pixels. With the spans
    in order, an overlap is a span that starts before an earlier one has ended.
    """
    across, heights = places[triangles.corners.T].astype(np.float32).transpose(2, 0, 1)
    # Off the middle, so that the line misses the level edges of a blocky model.
    heights = heights - np.float32(0.4871)
    first = np.ceil(heights.min(axis=0)).astype(np.int32)
    counts = np.maximum(np.ceil(heights.max(axis=0)).astype(np.int32) - first, 0)
    rows = ranges(first, counts)
    owners = np.repeat(np.arange(len(first)), counts)
    x, y = across.repeat(counts, axis=1), heights.repeat(counts, axis=1) - rows.astype(np.float32)
    next_x, next_y = x[[1, 2, 0]], y[[1, 2, 0]]
    is_crossed = (y > 0) != (next_y > 0)
    crossings = x + (next_x - x) * y / np.where(is_crossed, y - next_y, 1)
    line_start = rows * (float(places[:, 0].max()) + 1)
    starts = np.where(is_crossed, crossings, np.inf).min(axis=0) + line_start
    ends = np.where(is_crossed, crossings, -np.inf).max(axis=0) + line_start
    order = np.flatnonzero(starts < ends)
    order = order[np.argsort(starts[order])]
    reach = np.minimum(np.maximum.accumulate(ends[order])[:-1], ends[order[1:]])
    return triangles.faces[owners[order[1:][reach - starts[order[1:]] > 0.5]]]
