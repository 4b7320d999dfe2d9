"""The options that the operators, the command line and the library share."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from .limits import MAX_PRECISION


class _Choice(StrEnum):
    """Blender spells choices in upper case and the command line in lower; both are accepted."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return cls.__members__.get(str(value).upper())


class Dialect(_Choice):
    """The rules by which a file is read or written."""

    LUANTI = "LUANTI"
    WAVEFRONT = "WAVEFRONT"
    CORONA = "CORONA"


class Target(_Choice):
    """What the game uses a model as."""

    NODE = "NODE"
    ENTITY = "ENTITY"
    BOTH = "BOTH"


class Groups(_Choice):
    """The statements that open a slot in a Luanti file."""

    G = "G"
    G_USEMTL = "G_USEMTL"


class Origin(_Choice):
    CENTER = "CENTER"
    FLOOR = "FLOOR"


class Axis(_Choice):
    X = "X"
    Y = "Y"
    Z = "Z"
    NEGATIVE_X = "NEGATIVE_X"
    NEGATIVE_Y = "NEGATIVE_Y"
    NEGATIVE_Z = "NEGATIVE_Z"


class Boxes(_Choice):
    BOUNDS = "BOUNDS"
    FIT = "FIT"


class OptionError(ValueError):
    """Options that contradict each other or are out of range."""


@dataclass(frozen=True)
class Space:
    """How Blender's space, where one unit is one node, maps to a file's."""

    target: Target = Target.NODE
    origin: Origin = Origin.CENTER
    forward_axis: Axis = Axis.Z
    up_axis: Axis = Axis.Y
    global_scale: float = 1.0
    """From Blender to the file. An import's own option is the inverse of this."""
    flip_x: bool = False
    flip_v: bool = False
    visual_scale: float = 1.0
    """The factor by which the mod's Lua enlarges the model in the game."""

    def __post_init__(self) -> None:
        if self.forward_axis[-1] == self.up_axis[-1]:
            raise OptionError("The forward axis and the up axis must be different axes")
        if not 0 < self.global_scale < math.inf:
            raise OptionError("The scale must be a number greater than zero")


@dataclass(frozen=True)
class Output:
    """How a model is put into text."""

    dialect: Dialect = Dialect.LUANTI
    groups: Groups = Groups.G
    triangulate: bool = True
    precision: int = 6

    def __post_init__(self) -> None:
        if not 0 <= self.precision <= MAX_PRECISION:
            raise OptionError(f"The precision must be from 0 to {MAX_PRECISION} decimals")

    @property
    def normal_precision(self) -> int:
        return min(self.precision, 4)
