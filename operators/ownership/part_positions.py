"""Where a model's parts stood when it was last exported, and what has happened to them since."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ...core.geometry.vectors import apply, bounds
from ...core.mod_folders import mod_around
from ..actions import curves_of, held_by
from ..settings.blend_data import settings
from .file_claims import source_of

# In nodes: a shorter move sideways is an edit.
_LEAST_MOVE = 1 - 1e-4
_SAME_SIZE = 1e-3


class _Part(NamedTuple):
    name: str
    mesh: str
    location: Floats
    box: Floats
    """Its lowest and its highest corner in the scene."""


def record_layout(model: Collection, parts: Sequence[Object], rig: Object | None = None) -> None:
    """Store where a model's origin, parts and rig stand now, and the .blend file's name."""
    rows = [[p.name, p.mesh, p.location.tolist(), p.box.tolist()] for p in map(_measure, parts)]
    layout: dict[str, object] = {"origin": model.instance_offset[:], "parts": rows}
    if rig:
        layout["rig"] = [rig.name, unevaluated_matrix(rig).translation[:]]
    settings(model).layout = json.dumps(layout)
    settings(model).exported_from = bpy.path.basename(bpy.data.filepath)


def moved_origin(model: Collection, parts: Sequence[Object]) -> Vector | None:
    """Return a model's new origin, if all of it has moved sideways by a node or more."""
    origin, before = _recorded(model, parts)
    if not (before and parts) or origin != model.instance_offset[:]:  # the user has set one
        return None
    with suppress(ValueError, LookupError, TypeError):  # it has no rig
        return _after_its_rig(model, *json.loads(settings(model).layout)["rig"])
    now = [_measure(part) for part in parts]
    by_name, by_mesh = {p.name: p for p in before}, {p.mesh: p for p in before if p.mesh}
    pairs = [(by_name.get(part.name) or by_mesh.get(part.mesh), part) for part in now]
    moves = np.array([_move(old, new) for old, new in pairs if old])
    if not len(moves):
        moves = np.array([_move(_whole(before), _whole(now))])
    if not (np.hypot(moves[:, 0], moves[:, 1]) >= _LEAST_MOVE).all():
        return None
    # Some parts may have been nudged as well, so the move that most of them made counts.
    usual = moves[np.abs(moves - np.median(moves, axis=0)).sum(axis=1).argmin()]
    if (np.abs(moves - usual).max(axis=1) >= _LEAST_MOVE).mean() >= 0.5:
        return None  # they went apart, as when a house is widened or turned
    return Vector((np.array(origin) + usual).tolist())


def is_remade(model: Collection, parts: Sequence[Object], *, is_renamed: bool) -> bool:
    """Return whether a collection now holds another model than the one that it last exported.

    That takes another shape, and two of these: a new name, all new meshes, a new .blend file.
    """
    if not settings(model).layout:
        return False
    _, before = _recorded(model, parts)
    now = [_measure(part) for part in parts]
    sizes = [sorted(np.ptp(p.box, axis=0).tolist() for p in each) for each in (before, now)]
    if len(before) == len(now) and np.allclose(sizes[0], sizes[1], atol=_SAME_SIZE):
        return False
    has_new_meshes = {p.mesh or p.name for p in before}.isdisjoint(p.mesh or p.name for p in now)
    blend = settings(model).exported_from
    is_in_a_new_file = bool(blend) and blend != bpy.path.basename(bpy.data.filepath)
    return sum([is_renamed, has_new_meshes, is_in_a_new_file]) >= 2


def unevaluated_matrix(member: Object) -> Matrix:
    """Return where an object is by its own and its parents' transforms, without constraints.

    Blender's `matrix_world` is up to date only for what is shown, and not while a file loads.
    """
    if not member.parent:
        return member.matrix_basis
    return unevaluated_matrix(member.parent) @ member.matrix_parent_inverse @ member.matrix_basis


def _after_its_rig(model: Collection, name: str, stood: list[float]) -> Vector | None:
    """Return the new origin of a model that moves. It goes wherever its rig is put.

    Its parts say nothing, since they are somewhere else in each frame, as is a rig with keys.
    """
    rig: Object | None = bpy.data.objects.get(name)
    above = rig
    while above and not _has_keyed_place(above):
        above = above.parent
    if above or not rig:
        return None
    move = unevaluated_matrix(rig).translation - Vector(stood)
    if move.length > _SAME_SIZE:
        return model.instance_offset + move
    return None


def _has_keyed_place(member: Object) -> bool:
    curves = [curve for held in held_by(member) for curve in curves_of(*held)]
    if member.animation_data:
        curves += member.animation_data.drivers
    return any(not curve.data_path.startswith("pose.") for curve in curves)


def _recorded(model: Collection, parts: Sequence[Object]) -> tuple[tuple[float, ...], list[_Part]]:
    """Return the origin and the parts as last exported, or else as imported from a mod."""
    stored = settings(model)
    if stored.layout:
        with suppress(ValueError, LookupError, TypeError):  # the file may be a stranger's
            layout = json.loads(stored.layout)
            return tuple(layout["origin"]), [
                _Part(str(name), str(mesh), _shaped(location, 3), _shaped(box, 2, 3))
                for name, mesh, location, box in layout["parts"]
            ]
    elif (source := source_of(model)) and mod_around(source):
        imported = (_measure(part) for part in parts if settings(part).source)
        return (0, 0, 0), [
            p._replace(location=np.zeros(3), box=p.box - p.location) for p in imported
        ]
    return (), []


def _shaped(numbers: list[float], *shape: int) -> Floats:
    return np.array(numbers, float).reshape(shape)


def _measure(part: Object) -> _Part:
    matrix = np.array(unevaluated_matrix(part))
    box = bounds(apply(matrix[:3], np.array(part.bound_box)))
    return _Part(part.name, part.data.name if part.data else "", matrix[:3, 3], box)


def _whole(parts: Sequence[_Part]) -> _Part:
    return _Part("", "", np.zeros(3), bounds(np.vstack([part.box for part in parts])))


def _move(old: _Part, new: _Part) -> Floats:
    """Return the move that best explains a part's new place. It may have been edited too."""
    shift = new.box - old.box
    candidates = [np.zeros(3), new.location - old.location]
    is_clear_of_its_old_place = (new.box[0] > old.box[1]) | (new.box[1] < old.box[0])
    if np.allclose(shift[0], shift[1], atol=_SAME_SIZE):  # as in Edit Mode, or with Apply
        candidates.append(shift[0])
    elif is_clear_of_its_old_place[:2].any() and not candidates[1].any():
        candidates.append(np.array([*shift.mean(axis=0)[:2].round(), 0]))
    errors = [np.abs(shift - each).sum().round(3) for each in candidates]
    return candidates[int(np.argmin(errors))]
