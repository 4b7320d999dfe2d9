"""Free-form curves. Every kind that we read is held as a rational B-spline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints


class Basis(NamedTuple):
    """The blending of control points along one direction, from `start` to `end`."""

    degree: int
    knots: Floats
    start: float
    end: float

    @classmethod
    def whole(cls, degree: int, knots: Floats) -> "Basis":
        """Return the basis over the whole range that the knots allow."""
        return cls(degree, knots, knots[degree], knots[-degree - 1])

    @classmethod
    def of_bezier(cls, degree: int, joints: Floats) -> "Basis":
        """Return the basis of Bézier pieces that meet at these parameters."""
        return cls.whole(degree, np.r_[joints[0], np.repeat(joints, degree), joints[-1]])

    @classmethod
    def uniform(cls, degree: int, count: int, *, reaches_its_ends: bool) -> "Basis":
        """Return a basis with evenly spaced knots for `count` control points."""
        knots = np.arange(-degree, count + 1.0)
        if reaches_its_ends:
            knots = knots.clip(0, count - degree)
        return cls.whole(degree, knots)

    @property
    def joints(self) -> Floats:
        """Return the parameters between which the curve is one polynomial."""
        return np.unique(np.r_[self.start, self.knots, self.end].clip(self.start, self.end))

    def shares(self, at: Floats, arguments: Floats | None = None) -> tuple[Ints, Floats]:
        """Return the control points that count at m parameters, and how much each counts.

        Both arrays have the shape (m, degree + 1).

        This is the recurrence of Cox and de Boor. With (m, degree) `arguments`, each of its levels
        takes a parameter of its own, which gives the blossom of the polynomial that holds `at`.
        """
        degree, knots = self.degree, self.knots
        last = np.searchsorted(knots, knots[-degree - 1]) - 1
        first = np.searchsorted(knots, knots[degree], side="right") - 1
        spans = (np.searchsorted(knots, at, side="right") - 1).clip(first, last)[:, None]
        shares = np.ones((len(at), 1))
        for level in range(1, degree + 1):
            places = spans + np.arange(1 - level, 1)
            parameter = at if arguments is None else arguments[:, level - 1]
            way = (parameter[:, None] - knots[places]) / (knots[places + level] - knots[places])
            earlier, shares = shares, np.zeros((len(at), level + 1))
            shares[:, :-1] = earlier * (1 - way)
            shares[:, 1:] += earlier * way
        return spans + np.arange(-degree, 1), shares


@dataclass(frozen=True, eq=False)
class Spline:
    basis: Basis
    points: Floats
    weights: Floats
    is_bezier: bool = False
    """Whether its file calls it a Bézier curve."""
    name: str = ""
    """The name of its object."""

    @property
    def is_rational(self) -> bool:
        return bool(np.ptp(self.weights) > 1e-6 * self.weights.max())

    def at(self, parameters: Floats) -> Floats:
        """Return the curve's points at these parameters."""
        return self._blend(*self.basis.shares(parameters))[:, :-1]

    def bezier_pieces(self) -> Floats:
        """Return the same curve as (pieces, degree + 1) control points.

        Each point has its weight last.
        """
        degree, joints = self.basis.degree, self.basis.joints
        starts, ends = joints[:-1, None, None], joints[1:, None, None]
        takes_the_end = np.tri(degree + 1, degree, -1, bool)
        arguments = np.where(takes_the_end, ends, starts).reshape(-1, degree)
        rows = self._blend(*self.basis.shares(joints[:-1].repeat(degree + 1), arguments))
        return rows.reshape(len(starts), degree + 1, -1)

    def _blend(self, places: Ints, shares: Floats) -> Floats:
        shares = shares * self.weights[places]
        weights = shares.sum(axis=1, keepdims=True)
        return np.hstack([(self.points[places] * shares[..., None]).sum(axis=1) / weights, weights])
