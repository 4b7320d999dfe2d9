"""Finding the libraries that a file names, and its materials in them."""

import re
from pathlib import Path

from ..codes import Code
from ..files import read_limited
from ..findings import Findings
from ..limits import MAX_MTL_BYTES
from ..model import Slot
from ..obj.document import Document
from ..obj.mtl import Material, find_local_file, read_library
from ..text import decode, quoted

_NO_MATERIAL = (b"", b"(null)")
_PATHS = re.compile(rb'"[^"]*+"|(?:\\ |\S)++')
_MAX_LIBRARIES = 10_000


def find_libraries(document: Document, folder: Path, findings: Findings) -> list[Path]:
    found: dict[Path, None] = {}
    tried = set()
    for line, _, text in document.named(b"mtllib"):
        if text in tried:
            continue
        # Most writers put one name on the line, spaces and all; the format means a list.
        whole = find_local_file(text, folder)
        words = [text] if whole else [word.replace(b"\\ ", b" ") for word in _PATHS.findall(text)]
        tried.update([text, *words])
        if len(tried) > _MAX_LIBRARIES:
            message = f"The file names more libraries than the limit of {_MAX_LIBRARIES:,}."
            findings.refuse(Code.OVER_LIMIT, message, line)
        paths = {word: find_local_file(word, folder) for word in words}
        found.update(dict.fromkeys(filter(None, paths.values())))
        missing = [word for word, path in paths.items() if not path]
        for name in missing if any(paths.values()) else [text]:
            message = f"The library {quoted(name)} is not found, so its materials are blank."
            findings.add(Code.MISSING_LIBRARY, message, line)
    return list(found)


def describe_materials(
    names: list[bytes], document: Document, folder: Path | None, findings: Findings
) -> tuple[Slot, ...]:
    """A slot for each name. One that no library has keeps its name, as a placeholder."""
    known: dict[bytes, tuple[Material, Path]] = {}
    for library in find_libraries(document, folder, findings) if folder else []:
        try:
            materials = read_library(read_limited(library, MAX_MTL_BYTES), str(library), findings)
        except OSError as error:
            message = f"Cannot read the library {quoted(library.name)}: {error.strerror}."
            findings.add(Code.MISSING_LIBRARY, message)
            continue
        for name, material in materials.items():
            known.setdefault(name, (material, library))

    first_lines = {naming.name: naming.line for naming in reversed(document.named(b"usemtl"))}
    slots = []
    for name in names:
        if name in known:
            slots.append(_slot(name, *known[name], findings))
            continue
        slots.append(Slot("" if name in _NO_MATERIAL else decode(name)))
        if known and slots[-1].name:
            message = f"No library has the material {quoted(name)}, so it is a blank placeholder."
            findings.add(Code.MISSING_MATERIAL, message, first_lines[name])
    return tuple(slots)


def _slot(name: bytes, material: Material, library: Path, findings: Findings) -> Slot:
    image = find_local_file(material.image, library.parent) if material.image else None
    if material.image and not image:
        message = f"The image {quoted(material.image)} is not found as a local file."
        findings.add(
            Code.MISSING_IMAGE,
            message,
            material.image_line,
            file=str(library),
            topic=material.image,
        )
    return Slot(decode(name), color=(*material.color, material.alpha), image=image)
