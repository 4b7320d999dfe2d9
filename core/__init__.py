"""Read, check and write OBJ models for Luanti, without Blender.

The names in `__all__` are the library. Every module inside this package is private.
"""

from .checks.file_checks import check_obj
from .export.mesh_file import write_obj
from .finding_codes import Severity
from .findings import Finding, ObjError
from .formats.any_format import load_as_luanti, read_obj
from .formats.obj.luanti.loaded_mesh import LoadedMesh, LoadedSlot
from .geometry.index_buffers import IndexedBuffer, index_mesh
from .model import Model, Slot
from .options import Dialect, Groups, Target

__all__ = [
    "Dialect",
    "Finding",
    "Groups",
    "IndexedBuffer",
    "LoadedMesh",
    "LoadedSlot",
    "Model",
    "ObjError",
    "Severity",
    "Slot",
    "Target",
    "check_obj",
    "index_mesh",
    "load_as_luanti",
    "read_obj",
    "write_obj",
]
