"""What makes a model move: joints, their poses in each frame, and each position's weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from .arrays import Floats, Ints
from .finding_codes import Code
from .findings import Findings
from .limits import MAX_ANIMATION_FRAMES, MAX_JOINTS, MAX_POSES

MAX_WEIGHTS = 4
"""The game keeps this many of a vertex's weights."""
NO_PARENT = -1


class Skin(NamedTuple):
    """The joints that move each position, and their weights, in rows of `MAX_WEIGHTS`.

    A row's weights fall from left to right. They add up to 1, or are all 0 for a position that
    stays where it is.
    """

    joints: Ints
    weights: Floats

    @classmethod
    def rigid(cls, count: int, joint: int | None) -> Self:
        """Return the skin of positions that follow one joint, or with None, stay still."""
        skin = cls(
            np.zeros((count, MAX_WEIGHTS), np.int32), np.zeros((count, MAX_WEIGHTS), np.float32)
        )
        if joint is not None:
            skin.joints[:, 0], skin.weights[:, 0] = joint, 1
        return skin

    @classmethod
    def joined(cls, skins: Sequence["Skin"]) -> Self:
        joints, weights = zip(*skins, strict=True)
        return cls(np.vstack(joints), np.vstack(weights))

    def joints_in_use(self) -> Ints:
        """Return the joints that move any position, each once."""
        return np.unique(self.joints[self.weights > 0])

    def take(self, rows: Ints | slice) -> "Skin":
        return Skin(self.joints[rows], self.weights[rows])


class Animation(NamedTuple):
    """A named stretch of a rig's one timeline."""

    name: str
    first: int
    last: int
    loops: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Rig:
    """Joints, each after its parent. All matrices are in the model's space, not the parent's."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    rest: Floats
    """Each joint's 4x4 matrix in the pose that the model's positions are in."""
    poses: Floats
    """The same matrices for each frame."""
    frame_rate: float
    animations: tuple[Animation, ...] = ()
    opening: str = ""
    """The name of the animation that an entity plays when it appears."""
    is_from_file: bool = False
    """Whether some Lua may count on its joints being exactly as a file had them."""

    @property
    def opening_frame(self) -> int:
        return next((each.first for each in self.animations if each.name == self.opening), 0)

    def moved(self, matrix: Floats) -> Self:
        """Return the rig of a model to which a 4x4 matrix has been applied.

        The joints keep their size and their handedness, since what is attached to one in the game
        takes on both.
        """
        volume = float(np.linalg.det(matrix[:3, :3]))
        shrink = 1 / (abs(volume) ** (1 / 3) or 1)
        return self.multiplied(matrix, np.diag([np.copysign(shrink, volume), shrink, shrink, 1]))

    def multiplied(self, left: Floats, right: Floats) -> Self:
        return replace(self, rest=left @ self.rest @ right, poses=left @ self.poses @ right)

    def under_root(self) -> Self:
        """Return the rig with one more joint, the first, which holds the others and stays still."""
        return replace(
            self,
            names=("", *self.names),
            parents=(NO_PARENT, *(parent + 1 for parent in self.parents)),
            rest=np.insert(self.rest, 0, np.identity(4), axis=0),
            poses=np.insert(self.poses, 0, np.identity(4), axis=1),
        )


def check_rig_size(joints: int, frames: int, findings: Findings, remedy: str | None = None) -> None:
    """Refuse a rig that is past a limit."""
    for count, limit, what in (
        (joints, MAX_JOINTS, "joints"),
        (frames, MAX_ANIMATION_FRAMES, "frames"),
        (joints * frames, MAX_POSES, "joints times frames"),
    ):
        if count > limit:
            message = f"The model has {count:,} {what}, and the limit is {limit:,}."
            findings.refuse(Code.OVER_LIMIT, message, remedy=remedy)
