"""The statements of a material library."""

import math
import re
from collections.abc import Callable
from dataclasses import replace

from ....finding_codes import Code, Severity
from ....findings import Findings
from ....mtl_entry import FRACTIONS, Entry, Map, are_fractions
from ....text import decode, quoted
from ..line_parser import BOM, read_number, strip_comment
from ..parser import without_padding

_COLORS = ("Ka", "Kd", "Ks", "Ke", "Tf")
_OTHER_COLOR_FORMS = (b"spectral", b"xyz")
_SCALARS = ("Ns", "Ni", "d", "Tr", "illum", "Pr", "Pm", "Ps", "Pc", "Pcr", "aniso", "anisor")
_MAPS = (
    *("bump", "disp", "decal", "refl", "norm", "map_Bump", "map_refl"),
    *(f"map_{name}" for name in (*_COLORS, "Ns", "d", "Tr", "Pr", "Pm", "Ps")),
)
_KEYWORDS = {name.lower().encode(): name for name in (*_COLORS, *_SCALARS, *_MAPS)}
_KEYWORDS |= {b"kt": "Tf", b"map_disp": "disp", b"map_norm": "norm", b"map_opacity": "map_d"}

_MOST_NUMBERS = {b"-o": 3, b"-s": 3, b"-t": 3, b"-mm": 2, b"-bm": 1, b"-boost": 1, b"-texres": 1}
_WORD_OPTIONS = (b"-blendu", b"-blendv", b"-cc", b"-clamp", b"-colorspace", b"-imfchan", b"-type")
# Something must follow it, since the file's name comes last.
_WORD = re.compile(rb"(\S++)\s++(?=\S)")


def read_library(
    raw: bytes, file: str, locate: Callable[[bytes], Map], findings: Findings
) -> dict[bytes, Entry]:
    """Return a library's entries by name. `locate` finds the image that a path means."""
    entries: dict[bytes, Entry] = {}
    raw = without_padding(raw)
    if b"\0" in raw:
        message = "The library has NUL bytes, so it is binary or UTF-16, and is left out."
        findings.add(Code.BAD_MATERIAL, message, file=file, remedy="Save it as UTF-8 text.")
        return entries
    entry = None
    for number, line in enumerate(raw.splitlines(), start=1):
        line = line.removeprefix(BOM).strip()
        if not line or line.startswith(b"#"):
            continue
        keyword, rest, *_ = *line.split(None, 1), b""
        if keyword.lower() == b"newmtl":
            entry = entries.setdefault(strip_comment(rest), Entry(library=file))
            entry.lines.setdefault("newmtl", number)
        elif entry:
            _read(entry, _KEYWORDS.get(keyword.lower()), rest, line, number, locate, findings)
        elif number > 1 or keyword.lower() in _KEYWORDS:  # Mineways opens with a bare title
            message = f"{quoted(line)} comes before any newmtl, and is left out."
            findings.add(Code.BAD_MATERIAL, message, number, file=file, topic="newmtl")
    return entries


def _read(
    entry: Entry,
    keyword: str | None,
    rest: bytes,
    line: bytes,
    number: int,
    locate: Callable[[bytes], Map],
    findings: Findings,
) -> None:
    def report(code: Code, fault: str, at: int = number, severity: Severity | None = None) -> None:
        findings.add(code, fault, at, file=entry.library, severity=severity, topic=severity)

    if not keyword or (keyword in _COLORS and rest.startswith(_OTHER_COLOR_FORMS)):
        entry.others.append(decode(line))
        entry.lines.setdefault(decode(line.split()[0]), number)
        return
    value: Map | tuple[float, ...] | None
    if keyword in _MAPS:
        value = _map(rest, locate)
        lack = "name an image"
    else:
        value = _numbers(rest, keyword in _COLORS)
        lack = "hold numbers"
    if not value:
        report(Code.BAD_MATERIAL, f"{quoted(line)} does not {lack}, and is left out.")
        return
    if keyword in FRACTIONS and isinstance(value, tuple) and not are_fractions(value):
        report(Code.BAD_MATERIAL, f"{quoted(line)} is not from 0 to 1, so it has no effect.")
    if entry.maps.get(keyword, entry.numbers.get(keyword, value)) != value:
        message = f"A later {keyword} of the same material replaces this one."
        report(Code.BAD_MATERIAL, message, entry.lines[keyword], Severity.NOTE)
    entry.lines[keyword] = number
    if isinstance(value, Map):
        entry.maps[keyword] = value
    else:
        entry.numbers[keyword] = value


def _numbers(text: bytes, is_color: bool) -> tuple[float, ...]:
    words = text.removeprefix(b"-halo").partition(b"#")[0].split(None, 3)[: 3 if is_color else 1]
    values = tuple(map(read_number, words))
    if not all(abs(value) < 1e30 for value in values):
        return ()
    if is_color and len(values) < 3:
        return values[:1] * 3
    return values


def _map(text: bytes, locate: Callable[[bytes], Map]) -> Map | None:
    options: dict[str, list[float | str]] = {}
    start = 0
    while word := _WORD.match(text, start):
        name = word[1].lower()
        if not name.startswith(b"-"):
            break
        values: list[float | str] = []
        end = word.end()
        most_values = _MOST_NUMBERS.get(name, 0)
        if name in _WORD_OPTIONS:
            most_values = 1
        while len(values) < most_values:
            word = _WORD.match(text, end)
            if not word:
                break
            value = decode(word[1]) if name in _WORD_OPTIONS else read_number(word[1])
            if isinstance(value, float) and not math.isfinite(value):
                break
            values.append(value)
            end = word.end()
        if not values:
            break
        options[name.decode()] = values
        start = end
    if not strip_comment(text[start:]):
        return None
    return replace(locate(text[start:]), options=options)
