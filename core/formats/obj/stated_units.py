"""The unit of length that a file's comments state, as CAD programs and SketchUp write it."""

import re
from typing import NamedTuple

from .parser import Content

_METRES = {
    "millimetres": (rb"mm|millimet(?:er|re)s?", 0.001),
    "centimetres": (rb"cm|centimet(?:er|re)s?", 0.01),
    "inches": (rb"inch(?:es)?", 0.0254),
    "feet": (rb"ft|foot|feet", 0.3048),
}
_STATEMENT = rb"(?im)^[ \t]*#[^\r\n]{0,80}?\bunits?\b[ \t:=]+(?:(?:are|is|in) +)?(?:%b)\b"
_MAX_BYTES = 1 << 12


class Unit(NamedTuple):
    name: str
    metres: float


def stated_unit(content: Content) -> Unit | None:
    """Return the unit that a comment near the start names, unless that is the metre."""
    with content.open() as stream:
        start = stream.read(_MAX_BYTES)
    for name, (spellings, metres) in _METRES.items():
        if re.search(_STATEMENT % spellings, start):
            return Unit(name, metres)
    return None
