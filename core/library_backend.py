"""The two jobs that Blender does for the extension, and libraries do for the pip package."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from .arrays import Array, Floats, Ints


class Backend(NamedTuple):
    read_pixels: Callable[[bytes], Array | None]
    """Gives the pixels in an image file's content; None if there are none."""
    cut_outline: Callable[[Floats], Ints]
    """Gives the corners of the triangles that fill an (n, 2) outline, wound either way."""


_given: Backend | None = None


def use_backend(own: Backend | None) -> None:
    global _given
    _given = own


def backend() -> Backend:
    return _given or import_module(".standalone", __package__).BACKEND
