"""A material library's entry, in the format's own terms, so that none of it is lost on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .colors import DEFAULT_GREY


@dataclass(frozen=True)
class Map:
    file: Path
    """Where the image is, or where it was expected."""
    is_found: bool = True
    options: Mapping[str, Sequence[float | str]] = field(default_factory=dict)
    """By name, such as `-s`."""
    foreign_path: str = ""
    """As it was written, if it is not found and names a place on another computer."""
    content: bytes | None = None
    """That of a copy which is to go with the library."""

    def vector(self, option: str, usual: float) -> tuple[float, ...]:
        return (*map(float, self.options.get(option, ())), usual, usual, usual)[:3]

    def word(self, option: str) -> str:
        return str(self.options.get(option, [""])[0]).lower()


@dataclass(frozen=True)
class Entry:
    numbers: dict[str, tuple[float, ...]] = field(default_factory=dict)
    maps: dict[str, Map] = field(default_factory=dict)
    """These two are by keyword, such as `Ks` and `map_Kd`."""
    others: list[str] = field(default_factory=list)
    """Statements that we do not know, as they were written."""
    library: str = ""
    lines: dict[str, int] = field(default_factory=dict)
    """Where each keyword stands in the library."""

    def number(self, keyword: str, usual: float) -> float:
        """Of a colour, the mean."""
        values = self.numbers.get(keyword, [usual])
        return sum(values) / len(values)

    @property
    def color(self) -> tuple[float, float, float, float]:
        # Writers disagree on what Tr means, so d wins. Nobody means a material to be invisible:
        # MeshLab and others write Tr 1 for an opaque one.
        transparency = self.number("Tr", 0)
        alpha = self.number("d", 1 if transparency == 1 else 1 - transparency)
        red, green, blue = self.numbers.get("Kd", DEFAULT_GREY)
        return red, green, blue, min(max(alpha, 0), 1)
