"""Paths as a .blend file stores them."""

import os
from functools import lru_cache
from pathlib import Path

import bpy
from bpy.types import Library

from ...core.formats.mesh_formats import with_suffix
from ...core.mod_folders import absolute, is_mod


def path_of(stored: str, library: Library | None = None) -> Path:
    """Return the absolute path that a stored one stands for."""
    return _parsed(_in_full(stored, library))


def model_path_of(stored: str, library: Library | None = None) -> Path:
    """Return the absolute path of a model's file, with a suffix added if it lacks one."""
    return _parsed(with_suffix(_in_full(stored, library)))


def _in_full(stored: str, library: Library | None) -> str:
    # Blender on Windows stores a relative path with backslashes.
    portable = stored
    if stored.startswith("//"):
        portable = stored.replace("\\", "/")
    return os.path.abspath(bpy.path.abspath(portable, library=library))  # noqa: PTH100


# An export compares the same few paths many times, and pathlib is slow to take one apart.
_parsed = lru_cache(maxsize=1024)(Path)


def as_stored(path: Path, blend: str | None = None) -> str:
    """Return a path as a .blend file should store it.

    It is relative if the .blend file is near it, so that the two can be moved or copied together.
    """
    blend = blend or bpy.data.filepath
    path = absolute(path)
    folder = Path(blend).parent
    is_beside = folder.parent == path.parent.parent
    if blend and (is_beside or path.is_relative_to(mod_holding(folder) or folder)):
        text = bpy.path.relpath(str(path), start=str(folder)).replace("\\", "/")
    else:
        text = str(path)
    return text.encode(errors="replace").decode()


def mod_holding(folder: Path) -> Path | None:
    """Return the nearest mod that is this folder or contains it, or None."""
    return next(filter(is_mod, (folder, *folder.parents)), None)
