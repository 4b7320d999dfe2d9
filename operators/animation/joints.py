"""The objects and bones that become a model's joints, and reading where they are."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...core.animation.transforms import determinants
from ...core.arrays import Floats
from ...core.geometry.coordinate_spaces import to_blender
from ...core.options import Space
from ...core.rig import NO_PARENT
from ...core.text import unique_names
from ..mesh_attributes import read_field
from ..settings.blend_data import LUANTI_OBJ_PG_bone, settings
from .influences import constraints_of, driver_variables

TOO_FAR = 1e9
BONE_AXES = np.diag([-1.0, 1, -1, 1])
"""From a joint's axes to its bone's. An upright bone is then a joint that is not turned."""


class Joint(NamedTuple):
    member: Object
    bone: str = ""
    """One of the object's bones, or nothing for the object itself."""
    instancer: Object | None = None
    """The empty that shows the object as part of a collection, if any."""

    @property
    def parent(self) -> "Joint | None":
        member = self.member
        if self.bone:
            above = member.pose.bones[self.bone].parent
            return self._replace(bone=above.name if above else "")
        if not member.parent:
            return Joint(self.instancer) if self.instancer else None
        bones = member.parent.pose.bones if member.parent.pose else ()
        if member.parent_type == "BONE" and member.parent_bone in bones:
            return Joint(member.parent, member.parent_bone, self.instancer)
        return Joint(member.parent, "", self.instancer)

    @property
    def imported(self) -> LUANTI_OBJ_PG_bone | None:
        """Return how a file had it, if it is an imported bone."""
        if self.bone and any((stored := settings(self.member.pose.bones[self.bone].bone)).axes):
            return stored
        return None

    def carrier(self) -> "Joint | None":
        """Return the nearest joint at or above this one that can move of its own accord."""
        joint: Joint | None = self
        while joint and not joint.bone and _is_fixed_to_its_parent(joint.member):
            joint = joint.parent
        return joint


class Skeleton:
    """Some joints and all that they hang from, each after its parent.

    Joint 0 is the scene itself, which stays still.
    """

    def __init__(self, joints: Iterable[Joint]) -> None:
        self.numbers: dict[Joint | None, int] = {None: 0}
        self.joints: list[Joint] = []
        for joint in joints:
            missing: list[Joint] = []
            above: Joint | None = joint
            while above and above not in self.numbers:
                missing.append(above)
                above = above.parent
            for each in reversed(missing):
                self.numbers[each] = len(self.numbers)
                self.joints.append(each)
        self._bones: dict[Joint, tuple[list[int], list[int]]] = {}
        """For each object, its bones' joints and their places in its pose."""
        for number, joint in enumerate(self.joints, 1):
            numbers, places = self._bones.setdefault(joint._replace(bone=""), ([], []))
            if joint.bone:
                numbers.append(number)
                places.append(joint.member.pose.bones.find(joint.bone))

    def parents(self) -> tuple[int, ...]:
        return NO_PARENT, *(self.numbers[joint.parent] for joint in self.joints)

    def names(self) -> tuple[str, ...]:
        """Return a distinct name for each joint. Bones have the first claim to theirs."""
        ranked = sorted(self.joints, key=lambda joint: not joint.bone)
        names = unique_names(joint.bone or joint.member.name for joint in ranked)
        by_joint = dict(zip(ranked, names, strict=True))
        for joint in self.joints:
            if (stored := joint.imported) and stored.given_name == joint.bone:
                by_joint[joint] = stored.file_name
        return "", *(by_joint[joint] for joint in self.joints)

    @np.errstate(all="ignore")
    def read(self, depsgraph: Depsgraph) -> Floats:
        """Return each joint's matrix in the scene. No number in it is past `TOO_FAR`."""
        matrices = np.empty((len(self.numbers), 4, 4))
        matrices[0] = np.identity(4)
        for joint, (numbers, places) in self._bones.items():
            evaluated = joint.member.evaluated_get(depsgraph)
            world = evaluated.matrix_world
            if instancer := joint.instancer:
                offset = Matrix.Translation(-instancer.instance_collection.instance_offset)
                world = instancer.evaluated_get(depsgraph).matrix_world @ offset @ world
            matrices[self.numbers[joint]] = world
            if numbers:
                bones = read_field(evaluated.pose.bones, "matrix", np.float32, 16)[places]
                matrices[numbers] = np.array(world) @ bones.reshape(-1, 4, 4).transpose(0, 2, 1)
        matrices[~(np.abs(matrices) < TOO_FAR)] = TOO_FAR
        return matrices

    def axes(self, rest: Floats) -> Floats:
        """Return what turns each joint's own axes into those that it has in the game.

        There a joint has a size of 1 and is not mirrored. A bone's Y runs along it, as in Blender,
        and an object's Y is up. An imported bone gets back what it had in its file.
        """
        volumes = determinants(rest)
        axes = np.tile(BONE_AXES, (len(rest), 1, 1))
        axes[[not (joint and joint.bone) for joint in self.numbers]] = to_blender(Space())
        axes[:, :3, :3] /= np.cbrt(np.abs(volumes))[:, None, None]
        axes[volumes < 0, :, 0] *= -1
        for number, joint in enumerate(self.joints, 1):
            if stored := joint.imported:
                size = np.cbrt(np.abs(volumes[number]))
                axes[number, :3, :3] = np.reshape(stored.axes, (3, 3)) / size
        return axes


def attachment_points(armature: Joint, influences: Sequence[Any]) -> Iterator[Joint]:
    """Yield an armature's bones, but for those that only serve to control others."""
    member = armature.member
    targeted = {
        getattr(step, name, "")
        for each in influences
        if isinstance(each, Object)
        for step in constraints_of(each)
        for name in ("subtarget", "pole_subtarget")
    }
    variables = (variable for each in influences for variable in driver_variables(each))
    targeted |= {target.bone_target for variable in variables for target in variable.targets}
    for bone in member.pose.bones:
        is_control = bone.name in targeted or bone.custom_shape or bone.constraints
        if bone.bone.use_deform or not is_control:
            yield armature._replace(bone=bone.name)


def _is_fixed_to_its_parent(member: Object) -> bool:
    if member.animation_data or member.constraints:
        return False
    parent = member.parent
    return not parent or (parent.type != "CURVE" and "VERTEX" not in member.parent_type)
