"""A material library's entry, in the format's own terms, so that none of it is lost on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .colors import DEFAULT_GREY

FRACTIONS = ("d", "Tr", "Tf")
"""The statements that say how clear a material is. Their numbers run from 0 to 1."""


@dataclass(frozen=True)
class Map:
    file: Path
    """The path at which the image is, or at which it was expected."""
    is_found: bool = True
    options: Mapping[str, Sequence[float | str]] = field(default_factory=dict)
    """The values of each option, by its name, such as `-s`."""
    foreign_path: str = ""
    """The path as it was written, if it is not found and names a place on another computer."""
    content: bytes | None = None
    """The content of a copy of the image that is to go with the library."""

    def vector(self, option: str, usual: float) -> tuple[float, ...]:
        """Return an option's three numbers, with `usual` for each that is missing."""
        return (*map(float, self.options.get(option, ())), usual, usual, usual)[:3]

    def word(self, option: str) -> str:
        """Return an option's first value in lower case, or "" if the option is absent."""
        return str(self.options.get(option, [""])[0]).lower()


@dataclass(frozen=True)
class Entry:
    numbers: dict[str, tuple[float, ...]] = field(default_factory=dict)
    maps: dict[str, Map] = field(default_factory=dict)
    """The numbers and the maps are stored by keyword, such as `Ks` and `map_Kd`."""
    others: list[str] = field(default_factory=list)
    """Statements that we do not know, as they were written."""
    library: str = ""
    lines: dict[str, int] = field(default_factory=dict)
    """The line on which each keyword stands in the library."""

    def number(self, keyword: str, usual: float) -> float:
        """Return a keyword's number, or `usual` if it is absent. For a colour, return the mean."""
        values = self.numbers.get(keyword, [usual])
        return sum(values) / len(values)

    def fraction(self, keyword: str) -> float | None:
        """Return the number of one of `FRACTIONS`, or None if it is absent or out of its range."""
        values = self.numbers.get(keyword)
        if values and are_fractions(values):
            return self.number(keyword, 0)
        return None

    @property
    def color(self) -> tuple[float, float, float, float]:
        # Writers disagree on what Tr means, so d wins. Nobody means a material to be invisible:
        # MeshLab and others write Tr 1 for an opaque one.
        transparency = self.fraction("Tr") or 0
        if transparency == 1:
            transparency = 0
        alpha = self.fraction("d")
        if alpha is None:
            alpha = 1 - transparency
        red, green, blue = (max(value, 0) for value in self.numbers.get("Kd", DEFAULT_GREY))
        return red, green, blue, alpha


def are_fractions(values: Sequence[float]) -> bool:
    return all(0 <= value <= 1 for value in values)
