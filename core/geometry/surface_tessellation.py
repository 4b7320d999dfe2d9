"""Tessellation of a free-form surface into as many faces as its bends need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Ints, blocks, following, offsets_of, ranges
from ..model import Model, model_of_faces
from ..splines import Basis, Spline
from .trimmed_surfaces import Loop, triangles_within
from .vectors import cross, unit

# A sphere of such steps lacks 0.4% of its area.
_STEP_ANGLE = np.radians(7.5)
_PROBES = np.linspace(1e-3, 1 - 1e-3, 13)
_MAX_PROBED_LINES = 33
_NUDGE = 1e-4
_NUMBERS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Surface:
    u: Basis
    v: Basis
    points: Floats
    weights: Floats
    uvs: Floats | None
    """The points, weights and UVs are indexed by V, then by U."""
    loops: Sequence[Loop] = ()

    def at(self, parameters: Floats) -> Floats:
        """Return the surface's points at (n, 2) parameters."""
        weights = self.weights[..., None]
        blended = self.blend(np.dstack([self.points * weights, weights]), parameters)
        return blended[:, :3] / blended[:, 3:]

    def blend(self, grid: Floats, parameters: Floats) -> Floats:
        """Interpolate a grid of values, one for each control point, at (n, 2) parameters."""
        result = np.empty((len(parameters), grid.shape[2]))
        shape = (self.v.degree + 1, self.u.degree + 1, grid.shape[2])
        patches = sliding_window_view(grid, shape)[:, :, 0]
        for block in blocks(len(parameters), _NUMBERS_AT_ONCE // patches[0, 0].size + 1):
            columns, along_u = _basis_weights(self.u, parameters[block, 0])
            rows, along_v = _basis_weights(self.v, parameters[block, 1])
            across = np.einsum("nvuk,nu->nvk", patches[rows, columns], along_u)
            result[block] = np.einsum("nvk,nv->nk", across, along_v)
        return result

    def normals(self, parameters: Floats, steps: Floats) -> Floats:
        """Return the normals at (n, 2) parameters, found by taking small `steps` along U and V."""
        here = self.at(parameters)
        along_u, along_v = (unit(self.at(parameters + steps * way) - here) for way in np.eye(2))
        return unit(cross(along_u, along_v))


def _basis_weights(basis: Basis, at: Floats) -> tuple[Ints, Floats]:
    """Return the first control point that counts at each parameter, and the weights.

    Most parameters repeat, so each distinct one is computed once.
    """
    distinct, numbers = np.unique(at, return_inverse=True)
    places, shares = basis.shares(distinct)
    return places[numbers, 0], shares[numbers]


def outline_of(curve: Spline) -> Floats:
    """Return points along a curve, from its start to its end."""
    joints = curve.basis.joints
    probes = _probes(joints)
    tangents = np.diff(curve.at(probes.ravel()).reshape(*probes.shape, 1, -1), axis=1)
    return curve.at(_divided(joints, _steps_for(tangents)))


def mesh_of(surface: Surface, spend: Callable[[int], None]) -> Model:
    """Return a mesh of the surface.

    `spend` is told of faces before they are made, and may refuse.
    """
    spend((len(surface.u.joints) - 1) * (len(surface.v.joints) - 1))
    us, vs = (_cut_parameters(surface, axis) for axis in (0, 1))
    # A face of a higher degree than 3 takes the work of several.
    spend(len(us) * len(vs) * max((surface.u.degree + 1) * (surface.v.degree + 1) // 16, 1))
    if surface.loops:
        corners = triangles_within(surface.loops, us, vs, spend)
    else:
        grid = np.dstack(np.meshgrid(us, vs))
        quads = (grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1])
        corners = np.stack(quads, axis=2).reshape(-1, 4, 2)
    return _faces(surface, corners, np.array([np.diff(us).min(), np.diff(vs).min()]))


def _faces(surface: Surface, corners: Floats, cell: Floats) -> Model:
    """Return a model of faces given as (faces, corners, 2) parameters.

    Seams and poles are welded.
    """
    count, size, _ = corners.shape
    parameters = corners.reshape(-1, 2)
    positions = surface.at(parameters)
    grain = np.ptp(surface.points) * 1e-6 or 1
    _, first, numbers = np.unique(
        np.rint(positions / grain + 0.1) + 0, return_index=True, return_inverse=True, axis=0
    )
    numbers = numbers.ravel().astype(np.int32)
    kept = (numbers != numbers[following(np.full(count, size))]).reshape(count, size)
    kept &= kept.sum(axis=1, keepdims=True) >= 3
    # Just inside its face, a corner has a normal even at a pole, and its own side's at a crease.
    inside = corners + (corners.mean(axis=1, keepdims=True) - corners) * _NUDGE
    normals = surface.normals(inside[kept], cell * _NUDGE / 100)
    if surface.uvs is None:
        low, high = np.array([basis[2:] for basis in (surface.u, surface.v)]).T
        uvs = (corners[kept] - low) / (high - low)
    else:
        uvs = surface.blend(surface.uvs, corners[kept])
    own = np.arange(len(uvs), dtype=np.int32)
    sizes = kept.sum(axis=1)
    model = model_of_faces(
        tables=[table.astype(np.float32) for table in (positions[first], uvs, normals)],
        corners=(numbers[kept.ravel()], own, own),
        offsets=offsets_of(sizes[sizes > 0]),
    )
    return replace(model, normals=np.nan_to_num(model.normals))


def _cut_parameters(surface: Surface, axis: int) -> Floats:
    """Return the parameters along an axis at which to cut, by how tangents and normals turn."""
    bases = (surface.u, surface.v)
    own, other = bases[axis], bases[1 - axis]
    probes = _probes(own.joints)
    across = _probes(other.joints)[:, ::3].ravel()
    across = across[:: len(across) // _MAX_PROBED_LINES + 1]
    coordinates = list(np.broadcast_arrays(probes[..., None], across))
    if axis == 1:
        coordinates.reverse()
    grid = np.stack(coordinates, axis=-1)
    parameters = grid.reshape(-1, 2)
    shape = (*grid.shape[:3], 3)
    nudges = np.array([np.diff(each.joints).min() for each in (surface.u, surface.v)]) * _NUDGE
    tangents = np.diff(surface.at(parameters).reshape(shape), axis=1)
    normals = surface.normals(parameters, nudges).reshape(shape)
    return _divided(own.joints, np.maximum(_steps_for(tangents), _steps_for(normals)))


def _probes(joints: Floats) -> Floats:
    return joints[:-1, None] + np.diff(joints)[:, None] * _PROBES


def _steps_for(directions: Floats) -> Ints:
    """Return for each span the number of steps that its most bent line needs.

    The directions have the shape (spans, probes, lines, k).
    """
    lengths = np.sqrt((directions**2).sum(axis=-1, keepdims=True))
    directions = directions / np.maximum(lengths, lengths.max() * 1e-9 + 1e-300)
    chords = np.sqrt((np.diff(directions, axis=1) ** 2).sum(axis=-1))
    turns = np.nan_to_num(chords).sum(axis=1).max(axis=1)
    return np.ceil(turns / _STEP_ANGLE - 0.01).clip(1, 48).astype(np.int32)


def _divided(joints: Floats, steps: Ints) -> Floats:
    shares = ranges(np.zeros_like(steps), steps) / steps.repeat(steps)
    return np.r_[joints[:-1].repeat(steps) + np.diff(joints).repeat(steps) * shares, joints[-1]]
