"""Material libraries: colour, alpha and the diffuse image."""

import math
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..codes import Code
from ..colors import DEFAULT_GREY
from ..files import is_file
from ..findings import Findings
from ..model import Slot
from ..text import printable, quoted
from .formatting import format_number
from .statements import BOM, read_number, strip_comment
from .writer import HEADER

_NUMBER = rb"\s++[-+]?[\d.,]++(?=\s)"
_MAP_OPTION = re.compile(
    rb"-(?:[ost](?:%b){1,3}|mm(?:%b){1,2}|" % (_NUMBER, _NUMBER)
    + rb"(?:blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s++\S++)\s++"
)
_STAMP = re.compile(rb"^# Checksum [0-9a-f]{8}\r?\n", re.MULTILINE)
_REMOTE = re.compile(r"//|[A-Za-z][A-Za-z0-9+.-]+://")


@dataclass
class Material:
    """One `newmtl` entry. The image is as written, and `image_line` is where."""

    color: tuple[float, float, float] = DEFAULT_GREY
    dissolve: float | None = None
    transparency: float = 0.0
    image: bytes = b""
    image_line: int = 0

    @property
    def alpha(self) -> float:
        # Writers disagree on what Tr means, so d wins where there are both.
        return min(max(1 - self.transparency if self.dissolve is None else self.dissolve, 0), 1)


def read_library(raw: bytes, file: str, findings: Findings) -> dict[bytes, Material]:
    materials: dict[bytes, Material] = {}
    material = Material()
    if b"\0" in raw:
        message = "The library has NUL bytes, so it is binary or UTF-16, and is left out."
        findings.add(Code.BAD_MATERIAL, message, file=file, remedy="Save it as UTF-8 text.")
        return materials
    for number, line in enumerate(raw.removeprefix(BOM).splitlines(), start=1):
        keyword, rest, *_ = *line.split(None, 1), b"", b""
        keyword, rest = keyword.lower(), strip_comment(rest)
        if keyword == b"newmtl":
            material = materials[rest] = Material()
        elif keyword == b"map_kd":
            material.image, material.image_line = _without_options(rest), number
        elif keyword in (b"kd", b"d", b"tr"):
            words = rest.removeprefix(b"-halo").partition(b"#")[0].split(None, 3)[:3]
            values = [read_number(word) for word in words]
            if not values or not all(math.isfinite(value) for value in values):
                message = f"{quoted(line.strip())} does not hold numbers, and is left out."
                findings.add(Code.BAD_MATERIAL, message, number, file=file)
            elif keyword == b"kd":
                red, green, blue = values if len(values) == 3 else values[:1] * 3
                material.color = red, green, blue
            elif keyword == b"d":
                material.dissolve = values[0]
            else:
                material.transparency = values[0]
    return materials


def find_local_file(written: bytes, folder: Path) -> Path | None:
    """The regular file that a path in a model means. A network path is never touched."""
    text = written.strip(b'"').decode(errors="surrogateescape").replace("\\", "/")
    # A path from the author's own machine still finds the file if it travelled with the model.
    candidates = [text.rpartition("/")[2]]
    if not _REMOTE.match(text):
        candidates.insert(0, text)
    return next(filter(is_file, (folder / candidate for candidate in candidates)), None)


def write_library(slots: Iterable[Slot], folder: Path) -> bytes:
    lines = []
    for slot in slots:
        *color, alpha = (format_number(value, 6) for value in slot.color or (*DEFAULT_GREY, 1))
        lines += ["", f"newmtl {slot.name}", f"Kd {' '.join(color)}", f"d {alpha}"]
        if slot.image:
            lines.append(f"map_Kd {printable(_relative(slot.image, folder))}")
    return _stamped("".join(line + "\n" for line in lines).encode())


def is_ours(library: bytes) -> bool:
    """Whether it has our stamp, changed since or not."""
    return _STAMP.search(library) is not None


def is_as_written(library: bytes, wanted: bytes) -> bool:
    """Whether nobody's edit would be lost by writing `wanted` in its place."""
    library = library.replace(b"\r", b"")
    entries = _STAMP.sub(b"", library.removeprefix(HEADER))
    # Release 1.0 wrote no stamp, so only equal entries show that one of its libraries is unedited.
    return _stamped(entries) in (library, wanted)


def _stamped(entries: bytes) -> bytes:
    return HEADER + b"# Checksum %08x\n" % zlib.crc32(entries) + entries


def _without_options(text: bytes) -> bytes:
    start = 0
    while option := _MAP_OPTION.match(text, start):
        start = option.end()
    return text[start:]


def _relative(path: Path, folder: Path) -> str:
    if path.absolute().anchor != folder.absolute().anchor:  # another drive
        return path.absolute().as_posix()
    relative = Path(os.path.relpath(path, folder)).as_posix()
    return f"./{relative}" if relative.startswith(("-", "#")) else relative
