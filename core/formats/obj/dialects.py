"""All that differs between the dialects, as one record of rules for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...arrays import Mask
from ...engine.limits import MISSING_UV
from ...findings import Findings
from ...geometry.triangles import Triangles
from ...model import Model
from ...options import Dialect, Output
from .. import slot_layout
from . import corona
from .luanti import reader as luanti_reader
from .luanti import writer as luanti_writer
from .model_builder import ModelBuilder
from .parser import Document
from .wavefront import reader as wavefront_reader
from .wavefront import writer as wavefront_writer


@dataclass(frozen=True, kw_only=True)
class Rules:
    read: Callable[[Document, ModelBuilder, Path | None, Findings], Model]
    """Builds the model. The path is the file's, from which libraries are looked for."""
    arrange: Callable[[Model, Output, Findings], Model]
    """Returns the model as it will read back."""
    lines: Callable[[Model, Output, Sequence[str]], Iterator[bytes]]
    """Yields the text of an arranged model, which names the given libraries."""
    whole_faces: Callable[[Model, Triangles], Mask] | None
    """Marks the faces that look the same uncut as when cut into these triangles.

    It is None if all faces may stay uncut.
    """
    spell_comments: Callable[[str], str]
    is_luanti: bool = False
    """Whether the engine loads such a file, so that it has tiles and the engine's limits."""
    has_objects: bool = False
    """Whether it has objects, groups, smoothing, loose geometry, curves and vertex colours."""
    has_library: bool = False
    keeps_unused_slots: bool = False
    missing_uv: tuple[float, float] = (0.0, 0.0)
    slot_noun: str = "Materials"


RULES = {
    Dialect.LUANTI: Rules(
        read=luanti_reader.read,
        arrange=slot_layout.arrange,
        lines=luanti_writer.lines,
        whole_faces=luanti_writer.whole_faces,
        spell_comments=str,
        is_luanti=True,
        missing_uv=MISSING_UV,
        slot_noun="Tiles",
    ),
    Dialect.WAVEFRONT: Rules(
        read=wavefront_reader.read,
        arrange=wavefront_writer.arrange,
        lines=wavefront_writer.lines,
        whole_faces=None,
        spell_comments=str,
        has_objects=True,
        has_library=True,
    ),
    Dialect.CORONA: Rules(
        read=corona.read,
        arrange=corona.arrange,
        lines=corona.lines,
        whole_faces=corona.whole_faces,
        spell_comments=lambda _text: "",  # its syntax has none
        # Its numbers are looked up in a list of materials, so an unused one holds a place.
        keeps_unused_slots=True,
    ),
}
