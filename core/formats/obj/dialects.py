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
from ...text import to_ascii
from . import corona
from .luanti import reader as luanti_reading
from .luanti import writer as luanti_writing
from .model_builder import ModelBuilder
from .parser import Document
from .wavefront import reader as wavefront_reading
from .wavefront import writer as wavefront_writing


@dataclass(frozen=True, kw_only=True)
class Rules:
    read: Callable[[Document, ModelBuilder, Path | None, Findings], Model]
    """The path is the file's, from which libraries are looked for."""
    arrange: Callable[[Model, Output, Findings], Model]
    """Gives the model as it will read back."""
    lines: Callable[[Model, Output, Sequence[str]], Iterator[bytes]]
    """The text of an arranged model, which names the given libraries."""
    whole_faces: Callable[[Model, Triangles], Mask] | None
    """The faces that look the same uncut as when cut into these triangles. None for all."""
    spell_comments: Callable[[str], str]
    is_luanti: bool = False
    """Whether the engine loads such a file, so that it has tiles and the engine's limits."""
    has_objects: bool = False
    """Objects, groups, smoothing, loose geometry, curves and vertex colours."""
    has_library: bool = False
    keeps_unused_slots: bool = False
    missing_uv: tuple[float, float] = (0.0, 0.0)
    slot_noun: str = "Materials"


RULES = {
    Dialect.LUANTI: Rules(
        read=luanti_reading.read,
        arrange=luanti_writing.arrange,
        lines=luanti_writing.lines,
        whole_faces=luanti_writing.whole_faces,
        spell_comments=to_ascii,
        is_luanti=True,
        missing_uv=MISSING_UV,
        slot_noun="Tiles",
    ),
    Dialect.WAVEFRONT: Rules(
        read=wavefront_reading.read,
        arrange=wavefront_writing.arrange,
        lines=wavefront_writing.lines,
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
