"""Giving an imported mesh its armature and its weights."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Context, Object
from mathutils import Matrix

from ...core.animation.skinning import undoing
from ...core.animation.transforms import compose, decompose, determinants, inverted, invertible
from ...core.arrays import Floats, group_by
from ...core.geometry.coordinate_spaces import to_blender, to_file
from ...core.geometry.unique_rows import merge_rows
from ...core.geometry.vectors import apply
from ...core.model import Model
from ...core.options import Space
from ...core.rig import NO_PARENT, Rig, Skin
from ...core.text import printable, shorten_apart
from ..animation.joints import BONE_AXES
from ..settings.blend_data import settings

_MAX_NAME_BYTES = 63


def add_armature(
    context: Context, body: Object, model: Model, space: Space, into: Collection, made: list[Any]
) -> tuple[Object, Rig]:
    """Add an armature that deforms a mesh. Return it, and the rig as its bones stand.

    A bone has no size and no shear at rest, so each stores what turns it back into its joint.
    """
    assert model._rig and model._skin
    stretch = _stretch_of(space, model._rig)
    rig = model._rig.multiplied(inverted(stretch), np.identity(4))
    names = shorten_apart([printable(name) or "Joint" for name in rig.names], _MAX_NAME_BYTES)
    made.append(data := bpy.data.armatures.new(body.name))
    made.append(armature := bpy.data.objects.new(f"{body.name} rig", data))
    into.objects.link(armature)
    armature.show_in_front = True
    armature.matrix_basis = Matrix(stretch.tolist())

    placed = decompose(rig.rest @ BONE_AXES)
    rest = compose(placed._replace(scale=np.ones_like(placed.scale)))
    in_armature = replace(model, positions=apply(inverted(stretch)[:3], model.positions))
    _add_bones(context, armature, names, replace(rig, rest=rest), in_armature)
    rest = np.array([data.bones[name].matrix_local for name in names])
    axes = invertible(undoing(rest) @ rig.rest)
    for name, in_file, own in zip(names, rig.names, axes, strict=True):
        stored = settings(data.bones[name])
        stored.axes, stored.given_name, stored.file_name = own[:3, :3].ravel(), name, in_file

    _add_weights(body, model._skin, names)
    modifier: Any = body.modifiers.new("Armature", "ARMATURE")
    modifier.object = body.parent = armature
    body.matrix_parent_inverse = armature.matrix_basis.inverted()
    bones = replace(rig, names=tuple(names), rest=rest, poses=rig.poses @ inverted(axes))
    return armature, bones


def _stretch_of(space: Space, rig: Rig) -> Floats:
    """Return what stretches the whole rig, for its object to take, since bones cannot.

    That is an uneven `visual_size`, or else the scale of the joint that holds all the others.
    """
    stretch = to_blender(space)[:3, :3] @ np.diag(space.stretch) @ to_file(space)[:3, :3]
    top = decompose(invertible(rig.rest[:1]))
    is_even = np.allclose(np.abs(top.scale), np.abs(top.scale[0, 0]), rtol=1e-3)
    if space.stretch == (1, 1, 1) and rig.parents.count(NO_PARENT) == 1 and not is_even:
        stretch = compose(top)[0, :3, :3]
    matrix = np.identity(4)
    matrix[:3, :3] = stretch / np.cbrt(np.abs(determinants(stretch)))
    return matrix


def _add_bones(
    context: Context, armature: Object, names: list[str], rig: Rig, model: Model
) -> None:
    """Add the bones. That takes Edit Mode, which takes an object that shows."""
    data: Any = armature.data
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in context.selected_objects:
        selected.select_set(False)
    context.scene.collection.objects.link(armature)
    context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        bones = [data.edit_bones.new(name) for name in names]
        rows = zip(bones, rig.parents, rig.rest, _lengths(rig, model), strict=True)
        for bone, parent, matrix, length in rows:
            bone.tail = (0, length, 0)
            bone.matrix = Matrix(matrix.tolist())
            if parent != NO_PARENT:
                bone.parent = bones[parent]
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
        context.scene.collection.objects.unlink(armature)


def _lengths(rig: Rig, model: Model) -> list[float]:
    """Return lengths that reach a child which lies ahead, or else the end of what a bone moves."""
    assert model._skin
    size = float(np.ptp(model.positions, axis=0).max()) or 1
    heads, directions = rig.rest[:, :3, 3], rig.rest[:, :3, 1]
    moved = np.flatnonzero(model._skin.weights[:, 0])
    by_joint = group_by(model._skin.joints[moved, 0], len(rig.names))
    parents, lengths = np.array(rig.parents), []
    for joint, own in enumerate(by_joint):
        offsets = heads[parents == joint] - heads[joint]
        along = offsets @ directions[joint]
        ahead = along[(along > 0.95 * np.linalg.norm(offsets, axis=1)) & (along > size / 100)]
        reach = (model.positions[moved[own]] - heads[joint]) @ directions[joint]
        if len(ahead):
            lengths.append(float(ahead.min()))
        else:
            lengths.append(float(reach.max(initial=size / 12)))
    return lengths


def _add_weights(body: Object, skin: Skin, names: list[str]) -> None:
    groups = [body.vertex_groups.new(name=name) for name in names]
    vertices, ranks = np.nonzero(skin.weights)
    if not len(vertices):
        return
    joints, weights = skin.joints[vertices, ranks], skin.weights[vertices, ranks]
    # Blender takes many vertices at once, but only one weight.
    first, numbers = merge_rows([joints, weights.view(np.int32)])
    for row, own in zip(first, group_by(numbers, len(first)), strict=True):
        groups[joints[row]].add(vertices[own].tolist(), weights[row], "REPLACE")
