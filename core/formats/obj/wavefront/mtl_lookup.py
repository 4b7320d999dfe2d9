"""Finding the libraries that go with a file, and its materials in them."""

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
    """Those that it names; and last, as people rename files, the one of the model's own name."""
    search = FileSearch(model)
    find = cache(partial(search.find, folders=[model.parent]))
    found: dict[Path, None] = {}
    missing: list[tuple[bytes, int]] = []
    tried = set()
    for line, _, text in document.named(b"mtllib"):
        if text in tried:
            continue
        # Most writers put one name on the line, spaces and all; the format means a list.
        words = [text] if find(text) else [w.replace(b"\\ ", b" ") for w in _PATHS.findall(text)]
        tried.update([text, *words])
        if len(tried) > _MAX_LIBRARIES:
            message = f"The file names more libraries than the limit of {_MAX_LIBRARIES:,}."
            findings.refuse(Code.OVER_LIMIT, message, line)
        paths = {word: find(word) for word in words}
        found.update(dict.fromkeys(filter(None, paths.values())))
        absent = [word for word, path in paths.items() if not path]
        missing += [(name, line) for name in (absent if any(paths.values()) else [text])]
    own = find(os.fsencode(f"{model.stem}.mtl"))
    stand_in = own if own not in found else None
    for name in search.outside:
        message = f"The library {quoted(name)} leads out of the mod, so it is not read."
        findings.add(Code.LINK_NOT_FOLLOWED, message, topic="library")
    for name, line in missing:
        if name in search.outside:
            continue
        outcome = f"{stand_in.name} is read in its place" if stand_in else "its materials are blank"
        message = f"The library {quoted(name)} is not found, so {outcome}."
        severity = Severity.NOTE if stand_in else None
        findings.add(Code.MISSING_LIBRARY, message, line, severity=severity)
    return [*found, *filter(None, [stand_in])]


def describe_materials(
    names: Sequence[bytes], document: Document, model: Path | None, findings: Findings
) -> tuple[Slot, ...]:
    """A slot for each name. One that no library has keeps its name, as a placeholder."""
    libraries = find_libraries(document, model, findings) if model else []
    known = _entries(libraries, model, findings) if model else {}
    first_lines = {naming.name: naming.line for naming in reversed(document.named(b"usemtl"))}
    # Some programs write a name's blanks as underscores in only one of the two files.
    by_likeness = {_likeness(name): name for name in reversed(known)}
    slots, used = [], set()
    for name in names:
        own = name if name in known else by_likeness.get(_likeness(name))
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


def _likeness(name: bytes) -> bytes:
    return name.replace(b" ", b"_").lower()


def _slot(name: bytes, entry: Entry, findings: Findings) -> Slot:
    for keyword, each in entry.maps.items():
        if not each.is_found:
            message = f"The image {quoted(each.foreign_path or each.file.name)} is not found."
            line = entry.lines[keyword]
            findings.add(Code.MISSING_IMAGE, message, line, file=entry.library, topic=each.file)
    diffuse = entry.maps.get("map_Kd")
    image = diffuse.file if diffuse and diffuse.is_found else None
    return Slot(decode(name), color=entry.color, image=image, _entry=entry)
