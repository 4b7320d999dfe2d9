"""The libraries that go with a written model. Nobody's work in one is ever replaced."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from ..codes import Code
from ..files import is_file, read_limited
from ..findings import Findings
from ..limits import MAX_MTL_BYTES
from ..model import Slot
from ..obj.mtl import is_as_written, is_ours, read_library, write_library


def library_beside(model: Path) -> Path:
    return model.with_name(model.name.removesuffix(".obj") + ".mtl")


def plan_libraries(
    slots: Sequence[Slot], model: Path, findings: Findings
) -> tuple[list[str], dict[Path, bytes]]:
    """The libraries for the model to name, and the one to write, if any.

    One of ours that was edited stays in use, and only materials that it lacks go into the next.
    Another program's library is passed over.
    """
    names: list[str] = []
    wanted = [slot for slot in slots if slot.name]
    candidates = _candidates(model)
    while wanted:
        path = next(candidates)
        content, present = write_library(wanted, model.parent), _content(path)
        if present is None or is_as_written(present, content):
            return [*names, path.name], {path: content}
        if is_ours(present):
            known = read_library(present, str(path), Findings())
            wanted = [slot for slot in wanted if slot.name.encode() not in known]
            names.append(path.name)
            message = f"{path.name} was changed outside this add-on, so it is used as it is."
            findings.add(Code.FILE_KEPT, message, topic=path)
    return names, {}


def _candidates(model: Path) -> Iterator[Path]:
    usual = library_beside(model)
    yield usual
    yield from (usual.with_stem(f"{usual.stem}_{number}") for number in count(2))


def _content(path: Path) -> bytes | None:
    try:
        return read_limited(path, MAX_MTL_BYTES)
    except OSError:
        return b"" if is_file(path) else None
