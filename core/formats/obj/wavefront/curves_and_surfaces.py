"""The reader of Bézier and B-spline curves and surfaces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....arrays import Floats, Ints, rows_or
from ....finding_codes import Code, Severity
from ....findings import Findings
from ....geometry.surface_tessellation import Surface, mesh_of, outline_of
from ....geometry.trimmed_surfaces import Loop
from ....limits import MAX_DEGREE, MAX_SURFACE_FACES
from ....model import Model
from ....splines import Basis, Spline
from ....text import quoted
from ..line_parser import Statement, read_corners, read_number, report_not_imported
from ..parser import Document
from ..raw_elements import Vectors, follow

_NOUNS = {b"curv": "curve", b"curv2": "trimming curve", b"surf": "surface"}
_BASES = (b"bezier", b"bspline")


class _UnusableError(Exception):
    """An element cannot be imported. The message says why, as the end of a sentence."""


@dataclass
class _Element:
    start: Statement
    settings: dict[bytes, Statement]
    """The `cstype` and the `deg` that are in force."""
    body: list[Statement] = field(default_factory=list)

    def setting(self, keyword: bytes) -> list[bytes]:
        if keyword not in self.settings:
            return []
        return [word.lower() for word in self.settings[keyword].words]


class FreeForm:
    """A file's curves, by line, and its surfaces as faces."""

    def __init__(self, document: Document, findings: Findings) -> None:
        self.curves: dict[int, Spline] = {}
        self.surfaces: list[Model] = []
        self.control_points: list[Ints] = []
        self._elements = document.elements
        self._findings = findings
        self._face_count = 0
        self._trimming: dict[int, _Element] = {}
        self._used: set[int] = set()
        self._parameters = _parameter_table(document.free_form)
        self._weights = np.ones(len(self._elements.positions.lines))
        lines, weights = self._elements.weights
        self._weights[np.searchsorted(self._elements.positions.lines, lines)] = weights[:, 0]
        for element in _elements_of(document.free_form):
            self._read(element)
        for line, keyword, _ in document.free_form:
            if line not in self._used:
                report_not_imported(keyword, line, findings)

    def _read(self, element: _Element) -> None:
        line, keyword, words = element.start
        if keyword == b"curv2":
            self._trimming[len(self._trimming) + 1] = element
            return
        try:
            if keyword == b"surf":
                self._surface(element)
            else:
                points, weights, _ = self._controls(element, words[2:])
                basis = self._basis(element, b"u", len(points), words[:2])
                is_bezier = b"bezier" in element.setting(b"cstype")
                self.curves[line] = Spline(basis, points, weights, is_bezier)
        except _UnusableError as reason:
            message = f"The {_NOUNS[keyword]} ({keyword.decode()}) is not imported: {reason}."
            self._findings.add(Code.NOT_IMPORTED, message, line, topic=message)
        self._use(element)

    def _use(self, element: _Element) -> None:
        is_surface = element.start.keyword == b"surf"
        body = (each for each in element.body if is_surface or each.keyword in (b"parm", b"end"))
        self._used.update(each.line for each in (element.start, *element.settings.values(), *body))

    def _surface(self, element: _Element) -> None:
        line, _, words = element.start
        points, weights, uvs = self._controls(element, words[4:])
        u = self._basis(element, b"u", None, words[:2])
        v = self._basis(element, b"v", None, words[2:4])
        rows, columns = (len(each.knots) - each.degree - 1 for each in (v, u))
        if rows * columns != len(points):
            raise _UnusableError(f"its parm lines need {rows * columns:,} control points")
        loops = [self._loop(each) for each in element.body if each.keyword in (b"trim", b"hole")]
        grids = points.reshape(rows, columns, 3), weights.reshape(rows, columns)
        if uvs is not None:
            uvs = uvs.reshape(rows, -1, 2)
        surface = Surface(u, v, *grids, uvs, loops)
        model = mesh_of(surface, lambda faces: self._count_faces(faces, line))
        if not model.face_count or not np.isfinite(model.positions).all():
            raise _UnusableError("it has no area")
        self.surfaces.append(replace(model, face_sources=model.face_sources + line))

    def _count_faces(self, faces: int, line: int) -> None:
        self._face_count += faces
        if self._face_count > MAX_SURFACE_FACES:
            limit = f"the limit of {MAX_SURFACE_FACES:,}, which is lower for high degrees"
            message = f"The surfaces need more faces than {limit}."
            self._findings.refuse(Code.OVER_LIMIT, message, line)

    def _loop(self, statement: Statement) -> Loop:
        line, keyword, words = statement
        if not words or len(words) % 3:
            raise _UnusableError(f"{keyword.decode()} needs a start, an end and a curve, each time")
        pieces = []
        for start, end, number in zip(words[::3], words[1::3], words[2::3], strict=True):
            index = read_corners([number])[0]
            if index < 0:
                index += len(self._trimming) + 1
            element = self._trimming.get(index)
            if not element:
                raise _UnusableError(f"there is no curv2 number {quoted(number)}")
            places = _indices(element.start.line, element.start.words, self._parameters)
            self._count_faces(len(places), line)
            self._used.update(self._parameters.lines[places].tolist())
            self._use(element)
            points, weights = np.hsplit(self._parameters.values[places], [2])
            ends = sorted((start, end), key=read_number)
            basis = self._basis(element, b"u", len(points), ends)
            outline = outline_of(Spline(basis, *_checked_controls(element, points, weights[:, 0])))
            if ends[0] != start:
                outline = outline[::-1]
            pieces.append(outline)
        return Loop(np.vstack(pieces), keyword == b"hole")

    def _controls(
        self, element: _Element, words: list[bytes]
    ) -> tuple[Floats, Floats, Floats | None]:
        line = element.start.line
        table = self._elements.uvs
        places = _indices(line, words, self._elements.positions)
        self.control_points.append(places)
        points = self._elements.positions.values[places].astype(float)
        written = np.array(read_corners(words)[1::3], np.int32)
        uv_places = follow(
            written, np.array([line]), np.array([len(words)]), table, look_ahead=True
        )
        uvs = rows_or(table.values, uv_places, (np.nan, np.nan)).astype(float)
        points, weights = _checked_controls(element, points, self._weights[places])
        if not np.isfinite(uvs).all():
            return points, weights, None
        return points, weights, uvs

    def _basis(
        self, element: _Element, axis: bytes, count: int | None, ends: Sequence[bytes]
    ) -> Basis:
        """Return the basis along an axis, for `count` control points where that is known."""
        degree, knots = _degree(element, axis), _knots(element, axis)
        if b"bezier" in element.setting(b"cstype"):
            needed: float = len(knots)
            if count:
                needed = (count - 1) / degree + 1
            if not len(knots):
                knots = np.linspace(0, 1, int(needed))
            if len(knots) != needed or needed < 2 or not np.diff(knots).all():
                raise _UnusableError("its control points do not fit its degree and its parm line")
            basis = Basis.of_bezier(degree, knots)
        elif (count or len(knots) - degree - 1) <= degree:
            raise _UnusableError("it has too few control points or knots for its degree")
        elif count and len(knots) != count + degree + 1:
            # Blender wrote such lines up to 4.4, and meant even knots.
            message = "A curve's parm line does not fit it, so its knots are spaced evenly."
            line = element.start.line
            self._findings.add(Code.NOT_IMPORTED, message, line, severity=Severity.NOTE)
            is_clamped = len(knots) > degree and knots[0] == knots[degree]
            return Basis.uniform(degree, count, reaches_its_ends=bool(is_clamped))
        else:
            basis = Basis.whole(degree, knots)
        start, end = np.clip([*map(read_number, ends), np.nan, np.nan][:2], basis.start, basis.end)
        if not start < end:
            raise _UnusableError("its range of parameters is empty")
        return basis._replace(start=start, end=end)


def _elements_of(statements: Sequence[Statement]) -> Iterator[_Element]:
    settings: dict[bytes, Statement] = {}
    elements: list[_Element] = []
    is_open = False
    for statement in statements:
        if statement.keyword in (b"cstype", b"deg"):
            settings = settings | {statement.keyword: statement}
        elif statement.keyword in _NOUNS:
            elements.append(_Element(statement, settings))
            is_open = True
        elif is_open and statement.keyword != b"vp":
            elements[-1].body.append(statement)
            is_open = statement.keyword != b"end"
    return iter(elements)


def _parameter_table(statements: Sequence[Statement]) -> Vectors:
    """Return the U, V and weight of each `vp` statement."""
    own = [each for each in statements if each.keyword == b"vp"]
    rows = [[*each.words[:3], *(b"0", b"0", b"1")[len(each.words) :]] for each in own]
    values = np.array([[*map(read_number, row)] for row in rows]).reshape(-1, 3)
    return Vectors(np.array([each.line for each in own], np.int32), values)


def _indices(line: int, words: list[bytes], table: Vectors) -> Ints:
    written = np.array(read_corners(words)[::3], np.int32)
    places = follow(written, np.array([line]), np.array([len(words)]), table, look_ahead=True)
    if not len(places) or places.min() < 0:
        raise _UnusableError("it names a control point that does not exist, or none")
    return places


def _checked_controls(element: _Element, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the points and their weights, or raise `_UnusableError` if any is bad.

    Weights count only if the element's type is rational.
    """
    if b"rat" not in element.setting(b"cstype"):
        weights = np.ones(len(points))
    if not (np.isfinite(points).all() and np.isfinite(weights).all() and weights.min() > 0):
        raise _UnusableError("a control point is not finite, or its weight is not above zero")
    return points, weights


def _degree(element: _Element, axis: bytes) -> int:
    kind = element.setting(b"cstype")[-1:]
    if not kind:
        raise _UnusableError("its cstype is not given")
    if kind[0] not in _BASES:
        raise _UnusableError(f"its cstype is {quoted(kind[0])}")
    words = element.setting(b"deg")[:2]
    if axis != b"v":
        words = words[:1]
    degree = read_number(words[-1]) if words else 0
    if degree not in range(1, MAX_DEGREE + 1):
        raise _UnusableError(f"its degree (deg) is not from 1 to {MAX_DEGREE}")
    return int(degree)


def _knots(element: _Element, axis: bytes) -> Floats:
    own = (each.words for each in element.body if each.keyword == b"parm" and each.words)
    knots = np.array(
        [read_number(w) for words in own if words[0].lower() == axis for w in words[1:]]
    )
    if not (np.isfinite(knots).all() and (np.diff(knots) >= 0).all()):
        raise _UnusableError("its parm line does not hold rising numbers")
    return knots
