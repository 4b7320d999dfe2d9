"""The text of a material library, and the stamp that shows whether it has been edited."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ....colors import DEFAULT_GREY
from ....model import Slot
from ....mtl_entry import Entry, Map
from ....text import printable
from ..line_writer import HEADER
from ..number_formatting import format_number

_STAMP = re.compile(rb"^# Checksum [0-9a-f]{8}\r?\n", re.MULTILINE)


def write_library(slots: Iterable[Slot], folder: Path) -> bytes:
    """Return the stamped text of a library for these slots, with paths relative to `folder`."""
    lines = (line for slot in slots for line in _statements(slot, folder))
    return _stamped("".join(printable(line.expandtabs()) + "\n" for line in lines).encode())


def receipt_for(name: str, content: bytes) -> str:
    """Return the comment by which a later export knows a copied image that nobody has changed."""
    return f"# Copied {zlib.crc32(content):08x} {name}"


def is_ours(library: bytes) -> bool:
    """Tell whether the library has our stamp, whether or not it was changed since."""
    return _STAMP.search(library) is not None


def is_unedited(library: bytes, slots: Iterable[Slot], folder: Path) -> bool:
    """Tell whether these slots can be written in the library's place without losing an edit."""
    library = library.replace(b"\r", b"")
    restamped = _stamped(_STAMP.sub(b"", library.removeprefix(HEADER)))
    # Release 1.0 wrote no stamp, so only the entries that it would write now prove that.
    plain = (replace(slot, _entry=None) for slot in slots)
    return restamped == library or restamped == write_library(plain, folder)


def _statements(slot: Slot, folder: Path) -> Iterator[str]:
    """Yield the lines of a slot's entry.

    The slot's own colour and image win over the entry's, since a program may have changed them.
    """
    entry = slot._entry or Entry()
    color = slot.color or (*DEFAULT_GREY, 1)
    yield from ("", f"newmtl {slot.name}")
    for keyword, values in (entry.numbers | {"Kd": color[:3], "d": color[3:]}).items():
        if keyword != "Tr":
            yield " ".join([keyword, *map(_spelled, values)])
    maps = dict(entry.maps)
    if slot.image:
        own = maps.get("map_Kd") or Map(slot.image)
        maps["map_Kd"] = replace(own, file=slot.image, foreign_path="")
    elif "map_Kd" in maps and maps["map_Kd"].is_found:
        del maps["map_Kd"]
    for keyword, each in maps.items():
        if each.content is not None:
            yield receipt_for(each.file.name, each.content)
        options = (
            _spelled(word) for name, words in each.options.items() for word in (name, *words)
        )
        yield " ".join([keyword, *options, each.foreign_path or _relative(each.file, folder)])
    yield from entry.others


def _spelled(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return format_number(value, 6)


def _stamped(entries: bytes) -> bytes:
    return HEADER + b"# Checksum %08x\n" % zlib.crc32(entries) + entries


def _relative(path: Path, folder: Path) -> str:
    if path.absolute().anchor != folder.absolute().anchor:  # another drive
        return path.absolute().as_posix()
    relative = Path(os.path.relpath(path, folder)).as_posix()
    if relative.startswith(("-", "#")):
        return f"./{relative}"
    return relative
