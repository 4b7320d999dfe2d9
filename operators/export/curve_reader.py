"""Reading Blender's curves as splines, for a dialect that has those."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.geometry.vectors import lengths
from ...core.splines import Basis, Spline
from ...core.text import quoted
from ..mesh_attributes import read_field
from .request import Request

# Blender allows 0, which the format does not.
_LEAST_WEIGHT = 1e-6


def bare_curves(request: Request, with_faces: Collection[Object]) -> list[Object]:
    """Return the curve objects that their control points describe completely."""

    def is_deformed(member: Any) -> bool:
        return bool(
            request.options.apply_modifiers and (member.modifiers or member.data.shape_keys)
        )

    curves = (member for member in request.scope.objects if member.type == "CURVE")
    return [each for each in curves if each not in with_faces and not is_deformed(each)]


def report_instanced_curves(
    objects: Sequence[Object], as_meshes: Collection[Object], findings: Findings
) -> None:
    for member in objects:
        if member.instance_type != "COLLECTION" or not member.instance_collection:
            continue
        inner = member.instance_collection.all_objects
        if any(each.type == "CURVE" and each not in as_meshes for each in inner):
            message = f"The curves in the instance {quoted(member.name)} are left out."
            remedy = "Use Object > Apply > Make Instances Real."
            findings.add(Code.LOOSE_GEOMETRY, message, topic="instance", remedy=remedy)


def splines_of(member: Any, findings: Findings) -> Iterator[Spline]:
    """Yield a curve object's splines, in the object's own space."""
    for own in member.data.splines:
        if own.point_count_u < 2:
            continue
        if own.type == "BEZIER":
            basis, rows = _bezier(own)
        else:
            basis, rows = _poly_or_nurbs(own)
        spline = Spline(basis, rows[:, :3], rows[:, 3], name=member.name)
        if not basis.start < basis.end:  # Blender draws nothing either
            continue
        if own.type == "NURBS" and not (own.use_cyclic_u or _is_as_long(spline, own)):
            message = (
                f"{quoted(member.name)} has knots that a script cannot read, and gets even ones."
            )
            remedy = "Convert it to a mesh to keep its very shape."
            findings.add(Code.NOT_IMPORTED, message, topic=member, remedy=remedy)
        if own.type == "NURBS" and own.use_bezier_u:
            spline = _in_segments(spline)
        yield spline


def _in_segments(spline: Spline) -> Spline:
    """Return the spline with the usual knots of a Bézier curve.

    Blender 4.5 misreads the knots that it makes itself.
    """
    segments = spline.bezier_pieces()
    rows = np.vstack([segments[:, :-1].reshape(-1, 4), segments[-1, -1]])
    basis = Basis.of_bezier(spline.basis.degree, np.arange(len(segments) + 1.0))
    return Spline(basis, rows[:, :3], rows[:, 3], name=spline.name)


def _bezier(own: Any) -> tuple[Basis, Floats]:
    names = ("handle_left", "co", "handle_right")
    rows = np.hstack([read_field(own.bezier_points, name, np.float32, 3) for name in names])
    if own.use_cyclic_u:
        rows = np.vstack([rows, rows[:1]])
    rows = rows.reshape(-1, 3)[1:-1].astype(float)
    basis = Basis.of_bezier(3, np.arange(len(rows) // 3 + 1.0))
    return basis, np.column_stack([rows, np.ones(len(rows))])


def _poly_or_nurbs(own: Any) -> tuple[Basis, Floats]:
    rows = read_field(own.points, "co", np.float32, 4).astype(float)
    if own.type == "POLY":
        if own.use_cyclic_u:
            rows = np.vstack([rows, rows[:1]])
        rows[:, 3] = 1
        return Basis.uniform(1, len(rows), reaches_its_ends=True), rows
    rows[:, 3] = np.maximum(rows[:, 3], _LEAST_WEIGHT)
    degree = min(own.order_u, len(rows)) - 1
    basis = Basis.whole(degree, _knots(own, len(rows), degree))
    if own.use_cyclic_u:
        rows = np.vstack([rows, rows[:degree]])
    return basis, rows


def _knots(own: Any, count: int, degree: int) -> Floats:
    """Return the knots that Blender 4.2 to 5.2 make of the options Cyclic, Bezier and Endpoint."""
    is_closed = own.use_cyclic_u
    repeats = degree if own.use_bezier_u else 1
    if own.use_endpoint_u and is_closed:
        opening = [0, *[1] * degree]
    elif own.use_endpoint_u:
        opening = [0] * (degree + 1)
    else:
        opening = [0] * min(2, repeats)
    rising = opening[-1] + 1 + np.arange(count + degree + 1) // repeats
    knots = np.r_[opening, rising].astype(float)
    if is_closed:  # the spacing of the first ones comes again after the last point
        knots = knots[: count + 1].tolist()
        for place in range(2 * degree):
            knots.append(knots[count] + knots[place + 1] - knots[0])
        return np.array(knots)
    knots = knots[: count + degree + 1]
    if own.use_endpoint_u:
        return np.minimum(knots, knots[count])
    return knots


def _is_as_long(spline: Spline, own: Any) -> bool:
    basis, steps = spline.basis, 24
    points = spline.at(np.linspace(basis.start, basis.end, steps * len(spline.points)))
    length = lengths(np.diff(points, axis=0)).sum()
    return bool(np.isclose(length, own.calc_length(resolution=steps), rtol=0.01))
