"""Building a Blender curve of exactly the shape of some splines.

A script cannot give Blender knots, so a spline whose knots are uneven becomes Bézier segments.
"""

from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.splines import Spline


def add_spline(curve: Any, spline: Spline) -> None:
    """Add a spline to a curve, as one NURBS if Blender can hold it, or else as segments."""
    degree, knots, start, end = spline.basis
    rows = np.column_stack([spline.points, spline.weights])
    is_whole = (start, end) == (knots[degree], knots[-degree - 1])
    is_clamped = knots[1] == start and knots[-2] == end
    inner_knots = knots[1:-1]
    if is_clamped:
        inner_knots = knots[degree:-degree]
    steps = np.diff(inner_knots)
    if degree > 1 and is_whole and not spline.is_bezier and np.allclose(steps, steps[0], 1e-4, 0):
        is_closed = (
            not is_clamped and len(rows) > 2 * degree and _meet(rows[:degree], rows[-degree:], rows)
        )
        if is_closed:
            rows = rows[:-degree]
        own = _add_points(curve, "NURBS", rows, is_closed)
        own.use_endpoint_u, own.order_u = bool(is_clamped), degree + 1
        return
    segments = spline.bezier_pieces()
    gaps = [
        n for n in range(1, len(segments)) if not _meet(segments[n - 1, -1], segments[n, 0], rows)
    ]
    for run in np.split(segments, gaps):
        _add_segments(curve, run, spline.is_rational)


def _add_segments(curve: Any, segments: Floats, is_rational: bool) -> None:
    degree = segments.shape[1] - 1
    is_closed = len(segments) > 1 and _meet(segments[0, 0], segments[-1, -1], segments)
    if degree in (2, 3) and not is_rational:
        _add_bezier(curve, segments[..., :3], is_closed)
        return
    rows = segments[:, :-1].reshape(-1, 4)
    if not is_closed:
        rows = np.vstack([rows, segments[-1, -1]])
    if degree == 1:
        _add_points(curve, "POLY", np.column_stack([rows[:, :3], np.ones(len(rows))]), is_closed)
    else:
        own = _add_points(curve, "NURBS", rows, is_closed)
        own.use_endpoint_u, own.use_bezier_u, own.order_u = True, True, degree + 1


def _add_points(curve: Any, kind: str, rows: Floats, is_closed: bool) -> Any:
    spline = curve.splines.new(kind)
    spline.points.add(len(rows) - 1)
    spline.points.foreach_set("co", rows.astype(np.float32).ravel())
    spline.use_cyclic_u = is_closed
    return spline


def _add_bezier(curve: Any, segments: Floats, is_closed: bool) -> None:
    starts, ends, reach = segments[:, 0], segments[:, -1], (segments.shape[1] - 1) / 3
    leaving, arriving = (
        starts + (segments[:, 1] - starts) * reach,
        ends + (segments[:, -2] - ends) * reach,
    )
    if is_closed:
        joints, lefts, rights = starts, np.roll(arriving, 1, axis=0), leaving
    else:
        joints = np.vstack([starts, ends[-1]])
        lefts = np.vstack([2 * starts[0] - leaving[0], arriving])
        rights = np.vstack([leaving, 2 * ends[-1] - arriving[-1]])
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(len(joints) - 1)
    for name, rows in (("co", joints), ("handle_left", lefts), ("handle_right", rights)):
        spline.bezier_points.foreach_set(name, rows.astype(np.float32).ravel())
    spline.use_cyclic_u = is_closed


def _meet(first: Floats, second: Floats, among: Floats) -> bool:
    return bool(np.abs(first - second).max() <= 1e-6 * np.abs(among).max())
