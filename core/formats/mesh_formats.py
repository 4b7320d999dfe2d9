"""One record for each mesh format: its suffix, its units, its limits, its reader and its writer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

from ..engine.limits import MAX_SLOT_VERTICES
from ..findings import Findings
from ..model import Model
from ..options import Output
from .mesh_output import Encoded, Extras
from .obj.reader import read_for_luanti
from .obj.writer import write


@dataclass(frozen=True, kw_only=True)
class MeshFormat:
    """Readers and writers take and give models in the space of an OBJ file for the same target."""

    name: str
    suffix: str
    node_units: int = 1
    """How many of a still file's units the game shows as one node. An entity always has ten."""
    max_slot_vertices: int = MAX_SLOT_VERTICES
    read: Callable[[Path, Findings], Model]
    """Returns a file's model, with the slots that the game gives it. Raises `ObjError`."""
    write: Callable[[Model, Path, Output, Extras, Findings], Encoded]
    """Returns the files for a model whose faces are cut."""


OBJ = MeshFormat(name="OBJ", suffix=".obj", read=read_for_luanti, write=write)

FORMATS = (OBJ,)
SUFFIXES = tuple(each.suffix for each in FORMATS)
FILE_FILTER = ";".join(f"*{suffix}" for suffix in SUFFIXES)


def format_of(path: PurePath | str) -> MeshFormat:
    """Return the format that a path's suffix names. Any other path is OBJ."""
    name = str(path).lower()
    return next((each for each in FORMATS if name.endswith(each.suffix)), OBJ)


def with_suffix(path: str) -> str:
    """Return a path with the suffix of OBJ added, unless it has that of any format."""
    return path if path.lower().endswith(SUFFIXES) else path + OBJ.suffix
