"""Which joints move each vertex of a mesh, and how much, by the rules of the Armature modifier."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ...core.animation.skinning import skin_from
from ...core.arrays import Floats, Ints
from ...core.rig import Skin
from ..scene.mesh_instances import Instance
from .joints import Joint

_LEAST_TOTAL = 1e-4
"""Blender leaves a vertex alone whose weights come to less."""


class Binding(NamedTuple):
    joints: list[Joint | None]
    """The joints that the skin's numbers stand for. None stays still."""
    skin: Skin
    lost: float = 0
    """The largest share of its weights that a vertex loses, by having more than the game keeps."""
    armatures: tuple[Joint, ...] = ()


def armature_modifiers(member: Any) -> list[Any]:
    return [
        each
        for each in member.modifiers
        if each.type == "ARMATURE" and each.show_viewport and each.object and each.object.pose
    ]


def binding_of(instance: Instance, depsgraph: Depsgraph) -> Binding:
    """Return how an instance follows the joints."""
    count, own = len(instance.shape.model.positions), _joint_of(instance)
    rigid = Binding([own.carrier()], Skin.rigid(count, 0))
    member: Any = instance.shown
    modifiers = armature_modifiers(member)
    armatures = [each.object for each in modifiers]
    if member.parent_type == "ARMATURE" and member.parent and member.parent.pose:
        armatures.append(member.parent)
    if instance.is_evaluated:
        member = member.evaluated_get(depsgraph)
    is_its_own_mesh = member.type == "MESH" and len(member.data.vertices) == count
    if not (armatures and is_its_own_mesh and own.member == instance.shown):
        return rigid

    joints = [*rigid.joints]
    of_group = np.zeros(len(member.vertex_groups) + 1, np.int32)
    for group in member.vertex_groups:
        for armature in armatures:
            bone = armature.data.bones.get(group.name)
            if bone and bone.use_deform:
                of_group[group.index] = len(joints)
                joints.append(Joint(armature, bone.name, own.instancer))
                break
    vertices, groups, weights = _memberships(member)
    numbers = of_group.take(groups, mode="clip")
    totals = np.bincount(vertices, weights * (numbers > 0), count)
    bent = np.where(totals > _LEAST_TOTAL, 1.0, 0)
    if len(modifiers) == 1 and (mask := member.vertex_groups.get(modifiers[0].vertex_group)):
        inside = np.bincount(vertices, weights * (groups == mask.index), count)
        bent *= 1 - inside if modifiers[0].invert_vertex_group else inside
    shares = weights * (numbers > 0) * (bent / np.maximum(totals, _LEAST_TOTAL))[vertices]
    # What no bone takes of a vertex stays with its object, which is joint 0.
    skin, lost = skin_from(
        np.concatenate([vertices, np.arange(count)]),
        np.concatenate([numbers, np.zeros(count, np.int32)]),
        np.concatenate([shares, 1 - bent]),
        count,
    )
    return Binding(joints, skin, lost, tuple(Joint(each, "", own.instancer) for each in armatures))


def _joint_of(instance: Instance) -> Joint:
    """Return the object that an instance moves with."""
    owner: Any = instance.owner
    if (
        owner.instance_type == "COLLECTION"
        and instance.shown.name in owner.instance_collection.all_objects
    ):
        return Joint(instance.shown, "", owner)
    return Joint(owner)


def _memberships(member: Object) -> tuple[Ints, Ints, Floats]:
    """Return the vertex, the group and the weight of each place that a vertex has in a group."""
    mesh: Any = member.data
    # Blender has no bulk access to weights.
    rows = [
        (number, each.group, each.weight)
        for number, vertex in enumerate(mesh.vertices)
        for each in vertex.groups
    ]
    vertices, groups, weights = np.array(rows, float).reshape(-1, 3).T
    return vertices.astype(np.int32), groups.astype(np.int32), weights
