"""Checks for lines that the game's loader takes differently from how they were meant."""

import re

import numpy as np

from ....arrays import Ints, offsets_of, ranges
from ....finding_codes import Code
from ....findings import Findings
from ....text import quoted
from ..line_parser import BOM
from ..parser import LONE_CR, Document
from ..raw_elements import Vectors
from .engine_parser import LoaderView, read_as_loader
from .loaded_mesh import has_a_triangle
from .slot_assignment import loader_name

# The two readings decide whether a line is misread; these only explain it. The first match wins.
_CAUSES = [
    (re.compile(pattern), cause)
    for pattern, cause in (
        (b"^" + BOM, "a byte order mark hides the line from it"),
        (rb"^[^#]*\\\s*$", "it does not join lines that end in a backslash"),
        (rb"^\s*(?:[A-Z]|v[TN])", "it ignores commands in upper case"),
        (rb"^\s*v(?:[\t\f\v]|$)", "it skips a v that no space follows, which shifts later indices"),
        (rb"^\s*f(?!\s|$)", "it takes any line that starts with f for a face"),
        (rb"^\s*g(?!\s|$)", "it takes any line that starts with g for a group"),
        (rb"^\s*u(?!semtl(?:\s|$))", "it takes any line that starts with u for usemtl"),
        (rb"^\s*v[tn](?!\s|$)", "it looks only at a command's first two letters"),
        (rb"^\s*[fgu].*#", "it does not know comments after a statement"),
        (rb"^\s*f(?:\s+\S+){0,2}\s*$", "it needs three corners in every face"),
        (rb"^\s*v.*,\d", "it stops reading a number at a decimal comma"),
        (rb"^\s*f.*/[^\s/]*/[^\s/]*/", "it takes a corner's fourth field for its vertex"),
    )
]
_LINES_TO_EXPLAIN = 300
_BYTES_TO_EXPLAIN = 2000


def check_misreadings(document: Document, findings: Findings) -> None:
    """Report the lines that the game misreads or refuses, each with its cause."""
    looks_ahead = document.elements.looks_ahead()
    if not (len(document.doubtful_lines) or document.was_cleaned or looks_ahead):
        return
    view = read_as_loader(document.raw, document)
    lines = _differing_lines(document, view).tolist()
    fallback = _cause_in_general(document, looks_ahead)

    refused_for = None
    if fatal := _fatal_line(document, view, lines):
        refused_for = _cause(document, fatal) or fallback
        message = f"The game refuses the file over {quoted(document.line(fatal))}: {refused_for}."
        findings.add(Code.GAME_REFUSES, message, fatal)

    for rank, line in enumerate(lines[:_LINES_TO_EXPLAIN], start=1):
        cause = _cause(document, line) or fallback
        if cause != refused_for:
            count = 1
            if rank == _LINES_TO_EXPLAIN:  # the last one stands for all the rest
                count = len(lines) - rank + 1
            message = f"The game misreads {quoted(document.line(line))}: {cause}."
            findings.add(Code.GAME_MISREADS, message, line, count=count, topic=cause)


def _fatal_line(document: Document, view: LoaderView, misread: list[int]) -> int | None:
    """Return the line to blame if the game refuses the file, or else None.

    That is the line at which the loader stops, or the misread line that led it there.
    """
    if refusal := view.refusal():
        line = refusal[0]
    elif misread and not has_a_triangle(view):  # it finds no face, or all of them collapse
        line = int(document.elements.faces.lines[0])
    else:
        return None
    if _cause(document, line):
        return line
    return min([line, *misread[:1]])


def _cause(document: Document, line: int) -> str | None:
    text = document.line(line)[:_BYTES_TO_EXPLAIN]
    if line == 1 and text[:1].isspace():
        return "it skips the first line if that is indented"
    return next((cause for pattern, cause in _CAUSES if pattern.search(text)), None)


def _cause_in_general(document: Document, looks_ahead: bool) -> str:
    if looks_ahead:
        return "it knows only the v, vt and vn lines that come before a face"
    if LONE_CR.search(document.raw):
        return "where lines end in CR alone, it reads a short line on into the next"
    return "it reads numbers and indices only as the specification writes them"


def _differing_lines(document: Document, view: LoaderView) -> Ints:
    meant, seen = document.elements, view.elements
    named = {(n.line, loader_name(n)) for n in document.named(b"g", b"usemtl")}
    named ^= {(n.line, loader_name(n)) for n in view.namings}
    differing = [
        np.array([line for line, _ in named], np.int32),
        np.setxor1d(meant.faces.lines, seen.faces.lines, True),
        *map(_differing_vectors, meant.tables, seen.tables),
    ]
    # A vector that one side lacks shifts every later index, which is the same fault over again.
    if all(len(a.lines) == len(b.lines) for a, b in zip(meant.tables, seen.tables, strict=True)):
        differing.append(_differing_faces(document, view))
    return np.unique(np.concatenate(differing))


def _differing_vectors(meant: Vectors, seen: Vectors) -> Ints:
    if meant.values.tobytes() == seen.values.tobytes() and np.array_equal(meant.lines, seen.lines):
        return meant.lines[:0]
    common, ours, theirs = np.intersect1d(meant.lines, seen.lines, True, return_indices=True)
    # A value that the reader could not read has a finding already, if it matters.
    differs = (meant.values[ours] != seen.values[theirs]) & ~np.isnan(meant.values[ours])
    return np.concatenate([np.setxor1d(meant.lines, seen.lines, True), common[differs.any(axis=1)]])


def _differing_faces(document: Document, view: LoaderView) -> Ints:
    meant, seen = document.elements.faces, view.elements.faces
    is_alike = np.array_equal(meant.lines, seen.lines) and np.array_equal(meant.sizes, seen.sizes)
    followed = document.elements.follow(look_ahead=True)
    if is_alike and all(map(np.array_equal, followed, view.corners)):
        return meant.lines[:0]
    common, ours, theirs = np.intersect1d(meant.lines, seen.lines, True, return_indices=True)
    sizes = np.minimum(meant.sizes[ours], seen.sizes[theirs])
    our_corners = ranges(offsets_of(meant.sizes)[ours], sizes)
    their_corners = ranges(offsets_of(seen.sizes)[theirs], sizes)
    differing = [common[meant.sizes[ours] != seen.sizes[theirs]]]
    for our, their in zip(followed, view.corners, strict=True):
        differing.append(np.repeat(common, sizes)[our[our_corners] != their[their_corners]])
    return np.concatenate(differing)
