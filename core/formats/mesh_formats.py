"""One record for each mesh format: its suffix, its units, its limits, its reader and its writer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from ..findings import Findings
from ..model import Model
from ..options import Dialect, ExportOptions, Output
from .b3d.reader import decode_b3d
from .b3d.writer import write as write_b3d
from .gltf.reader import decode_glb, decode_gltf
from .gltf.writer import write as write_glb
from .mesh_output import Encoded, Extras
from .obj.reader import read_for_luanti
from .obj.writer import write as write_obj
from .stored_scene import read_with


@dataclass(frozen=True, kw_only=True)
class MeshFormat:
    """Readers and writers take and give models in the space of an OBJ file for the same target."""

    name: str
    suffix: str
    node_units: int = 1
    """How many of a still file's units the game shows as one node. An entity always has ten."""
    holds_rig: bool = False
    counts_seconds: bool = False
    """Whether the game plays its animation by seconds, and not by frames."""
    least_release: str = ""
    least_release_as_node: str = ""
    """The first releases that show it rightly, if any that we support does not."""
    read: Callable[[Path, Findings], Model]
    """Returns a file's model, with the slots that the game gives it. Raises `ObjError`."""
    write: Callable[[Model, Path, Output, Extras, Findings], Encoded]
    """Returns the files for a model whose faces are cut."""

    def fitted(self, options: ExportOptions) -> ExportOptions:
        """Return the options without those that only OBJ has. The others hold only triangles."""
        if self is OBJ:
            return options
        return replace(
            options, output=replace(options.output, dialect=Dialect.LUANTI, triangulate=True)
        )


OBJ = MeshFormat(name="OBJ", suffix=".obj", read=read_for_luanti, write=write_obj)
B3D = MeshFormat(
    name="B3D", suffix=".b3d", holds_rig=True, read=partial(read_with, decode_b3d), write=write_b3d
)
GLB = MeshFormat(
    name="GLB",
    suffix=".glb",
    node_units=10,
    holds_rig=True,
    counts_seconds=True,
    least_release="5.10",
    least_release_as_node="5.12",
    read=partial(read_with, decode_glb),
    write=write_glb,
)

GLTF = replace(GLB, name="GLTF", suffix=".gltf", read=partial(read_with, decode_gltf))

FORMATS = (OBJ, B3D, GLB, GLTF)
BY_NAME = {each.name: each for each in FORMATS}
SUFFIXES = tuple(each.suffix for each in FORMATS)
FILE_FILTER = ";".join(f"*{suffix}" for suffix in SUFFIXES)


def format_of(path: PurePath | str) -> MeshFormat:
    """Return the format that a path's suffix names. Any other path is OBJ."""
    name = str(path).lower()
    return next((each for each in FORMATS if name.endswith(each.suffix)), OBJ)


def with_suffix(path: str) -> str:
    """Return a path with the suffix of OBJ added, unless it has that of any format."""
    return path if path.lower().endswith(SUFFIXES) else path + OBJ.suffix
