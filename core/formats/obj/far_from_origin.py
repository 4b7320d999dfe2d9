"""Models so far from the origin that single precision loses their shape, as survey data is."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints
from ...finding_codes import Code
from ...findings import Findings
from ...geometry.vectors import lengths
from ...model import Model
from .line_parser import read_number
from .parser import Document

_NEAR = 1000
"""Within this distance of the origin, a position is kept to four decimals."""
_TOLERATED_SHARE = 0.01
_SAMPLES = 200


def far_middle(document: Document) -> Floats | None:
    """Return a rounded point amid the model if it is too far from the origin, or else None."""
    elements = document.elements
    if not (np.abs(elements.positions.values) > _NEAR).any():
        return None
    sizes = elements.faces.sizes
    if len(sizes):
        vertices = elements.follow(look_ahead=True)[0]
        firsts = np.cumsum(sizes) - sizes
    else:  # the points of a curve, a surface or a scan follow one another
        vertices = np.arange(len(elements.positions.lines))
        firsts = vertices[:-1]
    ends = vertices[firsts[:: len(firsts) // _SAMPLES + 1, None] + np.arange(2)]
    exact = _exact_positions(document, ends[(ends >= 0).all(axis=1)].ravel()).reshape(-1, 2, 3)
    exact = exact[(np.abs(exact) < 1e30).all(axis=(1, 2))]
    if not (len(exact) and _loses_shape(exact)):
        return None
    middle: Floats = np.rint(np.median(exact, axis=(0, 1))).astype(np.float32).astype(float)
    if np.abs(middle).max() > _NEAR:
        return middle
    return None


def about(document: Document, middle: Floats) -> Document:
    """Return the document with its positions read again, relative to `middle`."""
    table = document.elements.positions
    exact = _exact_positions(document, np.arange(len(table.lines)))
    values = (np.where(np.isnan(exact), table.values, exact) - middle).astype(np.float32)
    elements = replace(document.elements, positions=table._replace(values=values))
    return replace(document, elements=elements)


def report_far(middle: Floats, findings: Findings) -> None:
    """Report that the model is far away, with the offset that would bring it to the origin."""
    offset = " ".join(f"{-value + 0:.0f}" for value in middle.tolist())
    command = f"Or run `luanti-obj convert --offset {offset}`."
    findings.add(Code.FAR_AWAY, _message(middle), command=command)


def check_move(model: Model, matrix: Floats, findings: Findings) -> None:
    """Report if this 4x4 matrix is about to move the model so far that it loses its shape."""
    if model.face_count and np.abs(matrix[:3, 3]).max() > _NEAR:
        firsts = model.face_offsets[: -1 : model.face_count // _SAMPLES + 1, None]
        ends = model.positions[model.corner_positions[firsts + np.arange(2)]].astype(float)
        exact = (ends[:, :, None] * matrix[:3, :3]).sum(axis=3) + matrix[:3, 3]
        if _loses_shape(exact):
            findings.add(Code.FAR_AWAY, _message(matrix[:3, 3]), remedy="Move it to the origin.")


def _message(place: Floats) -> str:
    return (
        f"The model lies {np.abs(place).max():,.0f} units from the origin, where single precision "
        "is too coarse for it, so its faces are bent or collapse."
    )


def _loses_shape(edges: Floats) -> bool:
    """Tell whether rounding moves the (n, 2, 3) ends of edges by a noticeable share of an edge."""
    error = np.abs(edges - edges.astype(np.float32)).max()
    return bool(error > _TOLERATED_SHARE * np.median(lengths(edges[:, 1] - edges[:, 0])))


def _exact_positions(document: Document, rows: Ints) -> Floats:
    lines = map(document.line, document.elements.positions.lines[rows].tolist())
    words = ([*line.partition(b"#")[0].split()[1:4], b"", b"", b""][:3] for line in lines)
    return np.array([read_number(word) for row in words for word in row]).reshape(-1, 3)
