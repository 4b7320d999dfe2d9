"""The lookup of the libraries that go with a file, and of its materials in them."""

import os
import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from ....files import read_limited
from ....finding_codes import Code, Severity
from ....findings import Findings
from ....limits import MAX_MTL_BYTES
from ....model import Slot
from ....mtl_entry import Entry
from ....text import decode, quoted
from ..parser import Document
from .file_search import FileSearch
from .mtl_reader import read_library

_NO_MATERIAL = (b"", b"(null)")
_PATHS = re.compile(rb'"[^"]*+"|(?:\\ |\S)++')
_MAX_LIBRARIES = 10_000


def find_libraries(document: Document, model: Path, findings: Findings) -> list[Path]:
    """Return the libraries that the file names, and last the one of the model's own name.

    That one is included because people rename files.
    """
    search = FileSearch(model)
    find = cache(partial(search.find, folders=[model.parent]))
    found: dict[Path, None] = {}
    missing: list[tuple[bytes, int]] = []
    tried = set()
    for line, _, text in document.named(b"mtllib"):
        if text in tried:
            continue
        # Most writers put one name on the line, spaces and all; the format means a list.
        words = [text]
        if not find(text):
            words = [word.replace(b"\\ ", b" ") for word in _PATHS.findall(text)]
        tried.update([text, *words])
        if len(tried) > _MAX_LIBRARIES:
            message = f"The file names more libraries than the limit of {_MAX_LIBRARIES:,}."
            findings.refuse(Code.OVER_LIMIT, message, line)
        paths = {word: find(word) for word in words}
        found.update(dict.fromkeys(filter(None, paths.values())))
        absent = [word for word, path in paths.items() if not path]
        if not any(paths.values()):
            absent = [text]
        missing += [(name, line) for name in absent]
    own = find(os.fsencode(f"{model.stem}.mtl"))
    fallback = own if own not in found else None
    for name in search.outside:
        message = f"The library {quoted(name)} leads out of the mod, so it is not read."
        findings.add(Code.LINK_NOT_FOLLOWED, message, topic="library")
    for name, line in missing:
        if name in search.outside:
            continue
        outcome = "its materials are blank"
        severity = None
        if fallback:
            outcome = f"{fallback.name} is read in its place"
            severity = Severity.NOTE
        message = f"The library {quoted(name)} is not found, so {outcome}."
        findings.add(Code.MISSING_LIBRARY, message, line, severity=severity)
    return [*found, *filter(None, [fallback])]


def describe_materials(
    names: Sequence[bytes], document: Document, model: Path | None, findings: Findings
) -> tuple[Slot, ...]:
    """Return a slot for each material name.

    A material that no library has keeps its name, as a placeholder.
    """
    libraries: list[Path] = []
    known: dict[bytes, Entry] = {}
    if model:
        libraries = find_libraries(document, model, findings)
        known = _entries(libraries, model, findings)
    first_lines = {naming.name: naming.line for naming in reversed(document.named(b"usemtl"))}
    # Some programs write a name's blanks as underscores in only one of the two files.
    by_normalized_name = {_normalized_name(name): name for name in reversed(known)}
    slots = []
    used = set()
    for name in names:
        own: bytes | None = name
        if name not in known:
            own = by_normalized_name.get(_normalized_name(name))
        if own is not None:
            slots.append(_slot(name, known[own], findings))
            used.add(own)
            continue
        slots.append(Slot("" if name in _NO_MATERIAL else decode(name)))
        if libraries and slots[-1].name:
            message = f"No library has the material {quoted(name)}, so it is a blank placeholder."
            findings.add(Code.MISSING_MATERIAL, message, first_lines[name])
    for name, entry in known.items():
        if name not in used:
            message = f"No face has the material {quoted(name)}, so it is left out."
            findings.add(Code.UNUSED_MATERIAL, message, entry.lines["newmtl"], file=entry.library)
    return tuple(slots)


def _entries(libraries: Sequence[Path], model: Path, findings: Findings) -> dict[bytes, Entry]:
    known: dict[bytes, Entry] = {}
    search = FileSearch(model)
    for library in libraries:
        locate = partial(search.image, (library.parent, model.parent))
        try:
            raw = read_limited(library, MAX_MTL_BYTES)
        except OSError as error:
            message = f"Cannot read the library {quoted(library.name)}: {error.strerror}."
            findings.add(Code.MISSING_LIBRARY, message)
            continue
        for name, entry in read_library(raw, str(library), locate, findings).items():
            if known.setdefault(name, entry) is not entry:
                message = f"An earlier library has {quoted(name)}, so this one is left out."
                findings.add(
                    Code.UNUSED_MATERIAL, message, entry.lines["newmtl"], file=str(library)
                )
    outside = set(search.outside.values())
    for entry in known.values():
        _drop_maps(entry, outside, findings)
    return known


def _drop_maps(entry: Entry, outside: set[Path], findings: Findings) -> None:
    """Remove the images outside the mod. Blender would load one that was only marked as missing."""
    for keyword, each in list(entry.maps.items()):
        if each.file in outside:
            del entry.maps[keyword]
            message = f"The image {quoted(each.file.name)} leads out of the mod, so it is not read."
            line = entry.lines[keyword]
            findings.add(Code.LINK_NOT_FOLLOWED, message, line, file=entry.library, topic=each.file)


def _normalized_name(name: bytes) -> bytes:
    return name.replace(b" ", b"_").lower()


def _slot(name: bytes, entry: Entry, findings: Findings) -> Slot:
    for keyword, each in entry.maps.items():
        if not each.is_found:
            message = f"The image {quoted(each.foreign_path or each.file.name)} is not found."
            line = entry.lines[keyword]
            findings.add(Code.MISSING_IMAGE, message, line, file=entry.library, topic=each.file)
    diffuse = entry.maps.get("map_Kd")
    image = None
    if diffuse and diffuse.is_found:
        image = diffuse.file
    return Slot(decode(name), color=entry.color, image=image, _entry=entry)
