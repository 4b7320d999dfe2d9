"""The libraries and images that go with a written model. Nobody's work is ever replaced."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count, islice
from pathlib import Path

from ....files import is_file, read_limited
from ....finding_codes import Code
from ....findings import Findings
from ....limits import MAX_FILE_BYTES, MAX_MTL_BYTES
from ....mod_boundary import enclosing_mod, leaves
from ....model import Slot
from ....mtl_entry import Map
from .mtl_reader import read_library
from .mtl_writer import is_ours, is_unedited, receipt_for, write_library
from .writer import one_word

_LIBRARIES_TO_ASK = 4
_UNSAFE = re.compile(r'[<>:"/\\|?*#]|^[.-]')


def library_beside(model: Path) -> Path:
    """Return the usual path of a model's library: its own, with .mtl in place of .obj."""
    return model.with_name(model.name.removesuffix(".obj") + ".mtl")


def plan_libraries(
    slots: Sequence[Slot], model: Path, findings: Findings
) -> tuple[list[str], dict[Path, bytes]]:
    """Return the libraries for the model to name, and the one to write, if any.

    One of ours that was edited stays in use, and only materials that it lacks go into the next.
    Another program's library is passed over.
    """
    names: list[str] = []
    wanted = [slot for slot in slots if slot.name]
    candidates = _candidates(library_beside(model))
    while wanted:
        path = next(candidates)
        present = _content(path)
        if present is None or is_unedited(present, wanted, model.parent):
            return [*names, path.name], {path: write_library(wanted, model.parent)}
        if is_ours(present):
            known = read_library(present, str(path), lambda _: Map(Path()), Findings())
            wanted = [slot for slot in wanted if slot.name.encode() not in known]
            names.append(path.name)
            message = f"{path.name} was changed outside this add-on, so it is used as it is."
            findings.add(Code.FILE_KEPT, message, topic=path)
    return names, {}


def plan_copies(slots: Sequence[Slot], model: Path) -> tuple[tuple[Slot, ...], dict[Path, bytes]]:
    """Return the slots with their images beside the model, and the files to write for that."""
    earlier = islice(_candidates(library_beside(model)), _LIBRARIES_TO_ASK)
    receipts = b"".join(filter(None, map(_content, earlier)))
    taken: dict[str, bytes] = {}
    files: dict[Path, bytes] = {}

    @cache
    def place_for(name: str, content: bytes) -> tuple[Path, bool]:
        """Return the path for an image, and whether that file is our copy.

        A file that merely has this content may be the original.
        """
        for path in _candidates(model.with_name(_UNSAFE.sub("_", one_word(name)))):
            present = _content(path, MAX_FILE_BYTES)
            is_a_copy = present is None or receipt_for(path.name, present).encode() in receipts
            is_free = is_a_copy or present == content
            if is_free and taken.setdefault(path.name.lower(), content) == content:
                if present != content:
                    files[path] = content
                return path, is_a_copy
        raise AssertionError("the candidates never end")

    def placed(own: Map, content: bytes) -> Map:
        path, is_a_copy = place_for(own.file.name, content)
        if not is_a_copy:
            return replace(own, file=path, is_found=True, content=None)
        return replace(own, file=path, is_found=True, content=content)

    def beside(slot: Slot) -> Slot:
        if not slot._entry:
            return slot
        maps = {
            keyword: placed(each, each.content)
            for keyword, each in slot._entry.maps.items()
            if each.content is not None
        }
        image = slot.image
        if "map_Kd" in maps:
            image = maps["map_Kd"].file
        return replace(slot, image=image, _entry=replace(slot._entry, maps=slot._entry.maps | maps))

    return tuple(map(beside, slots)), files


def _candidates(usual: Path) -> Iterator[Path]:
    """Yield a path and then its numbered forms, except for links that lead out of their mod."""
    numbered = (usual.with_stem(f"{usual.stem}_{number}") for number in count(2))
    for path in chain([usual], numbered):
        if not (os.path.islink(path) and leaves(path, enclosing_mod(path))):  # noqa: PTH114
            yield path


def _content(path: Path, limit: int = MAX_MTL_BYTES) -> bytes | None:
    try:
        return read_limited(path, limit)
    except OSError:
        if is_file(path):
            return b""
        return None
