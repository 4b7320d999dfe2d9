"""What a model is in the game, besides its look."""

from dataclasses import dataclass
from enum import StrEnum


class Placement(StrEnum):
    FACING = "FACING"
    WALL = "WALL"
    FIXED = "FIXED"


@dataclass(frozen=True)
class ModelSettings:
    description: str = ""
    """Empty for one that is made from its name."""
    placement: Placement = Placement.FACING
    is_solid: bool = True
    light: int = 0
    """0 for what its materials emit."""
