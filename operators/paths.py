"""Paths as a .blend file stores them."""

from pathlib import Path

import bpy
from bpy.types import Library

from ..core.mods.layout import absolute, is_mod


def path_of(stored: str, library: Library | None = None) -> Path:
    # Blender on Windows stores a relative path with backslashes.
    portable = stored.replace("\\", "/") if stored.startswith("//") else stored
    return absolute(Path(bpy.path.abspath(portable, library=library)))


def model_path_of(stored: str, library: Library | None = None) -> Path:
    return Path(bpy.path.ensure_ext(str(path_of(stored, library)), ".obj"))


def as_stored(path: Path, blend: str | None = None) -> str:
    """Relative if the .blend file is near it, so that the two can be moved or copied together."""
    blend, path = blend or bpy.data.filepath, absolute(path)
    folder = Path(blend).parent
    is_beside = folder.parent == path.parent.parent
    if blend and (is_beside or path.is_relative_to(mod_holding(folder) or folder)):
        text = bpy.path.relpath(str(path), start=str(folder)).replace("\\", "/")
    else:
        text = str(path)
    return text.encode(errors="replace").decode()


def mod_holding(folder: Path) -> Path | None:
    return next(filter(is_mod, (folder, *folder.parents)), None)
