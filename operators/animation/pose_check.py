"""Comparing how the game will pose a model with how Blender does, and naming what parts them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Depsgraph
from mathutils import Matrix

from ...core.animation.skinning import skinned, undoing
from ...core.animation.transforms import determinants
from ...core.arrays import Floats
from ...core.finding_codes import Code
from ...core.findings import Findings, Place
from ...core.geometry.vectors import apply, bounds, lengths
from ...core.rig import MAX_WEIGHTS, Rig, Skin
from ...core.text import listed, quoted
from ..mesh_attributes import read_attribute
from ..scene.mesh_instances import Instance, place_of
from .weights import armature_modifiers

TOLERANCE = 0.02
"""As a share of the model's longest side."""
_HARMLESS_BEFORE_ARMATURE = {
    *("ARRAY", "BEVEL", "DECIMATE", "EDGE_SPLIT", "MIRROR", "MULTIRES", "SOLIDIFY", "SUBSURF"),
    *("TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}
_HARMLESS_ANYWHERE = {"ARMATURE", "EDGE_SPLIT", "TRIANGULATE", "WEIGHTED_NORMAL"}
_VERTICES_AT_ONCE = 1_000_000
_HIDDEN, _RESHAPED = "is hidden", "has another number of vertices"


@dataclass(eq=False)
class Part:
    """One instance, and how far it is from Blender's in each frame."""

    instance: Instance
    skin: Skin
    lost: float
    """The share of a vertex's weights that the game does not keep, at most."""
    positions: Floats
    """Its vertices in the scene, at rest."""
    errors: list[float] = field(default_factory=list)
    mishaps: dict[int, str] = field(default_factory=dict)
    """The frames in which it cannot be compared at all, each with the reason."""
    is_sheared: bool = False
    can_differ: bool = True

    @classmethod
    def of(cls, instance: Instance, skin: Skin, lost: float) -> "Part":
        shown: Any = instance.shown
        can_bend = (
            shown.modifiers
            or shown.data.animation_data
            or shown.parent_type in ("ARMATURE", "LATTICE")
        )
        can_bend = can_bend or getattr(shown.data, "shape_keys", None)
        can_differ = instance.is_evaluated and bool(can_bend or instance.random_id is not None)
        positions = apply(instance.matrix[:3], instance.shape.model.positions)
        return cls(instance, skin, lost, positions, can_differ=can_differ)


class PoseCheck:
    def __init__(self, parts: Sequence[Part], rest: Floats) -> None:
        self._parts = {part.instance.place: part for part in parts}
        self._undoing = undoing(rest)
        self._labels: list[tuple[str, int]] = []
        self._pending: list[tuple[Part, int, Matrix, Floats, Floats]] = []
        self._pending_vertices = 0
        self._size = float(np.ptp(bounds(np.vstack([p.positions for p in parts])), axis=0).max())

    def compare(self, depsgraph: Depsgraph, pose: Floats, clip: str, frame: int) -> None:
        """Take in the next frame, whose joints are at `pose`."""
        number = len(self._labels)
        self._labels.append((clip, frame))
        shown = set()
        for entry in depsgraph.object_instances:
            part = self._parts.get(place_of(entry))
            if not part or entry.object.hide_render > part.instance.shown.hide_render:
                continue
            shown.add(part)
            if part.can_differ:
                mesh: Any = entry.object.data
                own = read_attribute(mesh, "position", kind="FLOAT_VECTOR")
                if own.shape != part.positions.shape:
                    part.mishaps[number] = _RESHAPED
                    continue
                self._pending.append((part, number, entry.matrix_world.copy(), own, pose))
                self._pending_vertices += len(own)
        for part in self._parts.values():
            part.errors.append(0)
            if part not in shown and part.instance.is_evaluated:
                part.mishaps[number] = _HIDDEN
        if self._pending_vertices > _VERTICES_AT_ONCE:
            self._measure()

    def allow_for(self, sampled: Rig, held: Floats, held_rest: Floats) -> None:
        """Add what is lost because a file can hold the sampled poses only as `held`."""
        self._measure()
        exact, stored = sampled.poses @ self._undoing, held @ undoing(held_rest)
        is_off = np.abs(exact - stored)[..., :3, :3].max(axis=(2, 3)) > TOLERANCE / 20
        is_inside_out = determinants(stored) < -1e-3
        for part in self._parts.values():
            own = part.skin.joints_in_use()
            for number in np.flatnonzero(is_off[:, own].any(axis=1)):
                both = (skinned(part.positions, part.skin, m[number]) for m in (exact, stored))
                error = _distance(*both)
                part.errors[number] += error
                part.is_sheared |= error > self._size * TOLERANCE / 4
            materials = part.instance.shape.materials_in_use
            if all(each and each.use_backface_culling for each in materials):
                for number in np.flatnonzero(is_inside_out[:, own].any(axis=1)).tolist():
                    part.mishaps[number] = "is mirrored, which turns it inside out in the game"

    def report(self, findings: Findings) -> None:
        for part in self._parts.values():
            owner = part.instance.owner
            name, place = quoted(owner.name), Place(faces={owner.name: np.array([-1])})
            if part.mishaps:
                number, mishap = next(iter(part.mishaps.items()))
                message = f"At {self._label(number)}, {name} {mishap}. The game cannot follow that."
                remedy = "To hide a part, scale its bone to zero." if mishap == _HIDDEN else None
                findings.add(
                    Code.POSE_DIFFERS, message, place, topic=(owner, mishap), remedy=remedy
                )
            off = np.flatnonzero(~(np.array(part.errors) <= self._size * TOLERANCE))
            if len(off):
                worst = int(np.argmax(part.errors))
                share = part.errors[worst] / (self._size or 1)
                causes = " or ".join(_causes(part)) or "how it is rigged"
                message = (
                    f"At {self._label(worst)}, {name} is {share:.0%} of the model's size from "
                    f"where Blender shows it, because of {causes}."
                )
                others = {self._labels[each][0] for each in off} - {self._labels[worst][0]}
                if others:
                    message += f" It is also off in {listed([*map(quoted, sorted(others))])}."
                findings.add(Code.POSE_DIFFERS, message, place, topic=owner)
            body = part.instance.shown.rigid_body
            if body and body.type == "ACTIVE" and not body.kinematic:
                message = f"A rigid body simulation moves {name}, and the game does not run that."
                remedy = "Use Object > Rigid Body > Bake to Keyframes."
                findings.add(Code.POSE_DIFFERS, message, place, topic="body", remedy=remedy)

    def _measure(self) -> None:
        """Measure the frames that wait. Between frames, Blender's threads would spin meanwhile."""
        for part, number, matrix, own, pose in self._pending:
            ours = skinned(part.positions, part.skin, pose @ self._undoing)
            part.errors[number] = _distance(apply(np.array(matrix)[:3], own), ours)
        self._pending, self._pending_vertices = [], 0

    def _label(self, number: int) -> str:
        clip, frame = self._labels[number]
        return f"frame {frame} of {quoted(clip)}"


def _distance(first: Floats, second: Floats) -> float:
    return float(lengths(first - second).max())


def _causes(part: Part) -> Iterator[str]:
    """Yield what an instance has that plain skinning cannot follow."""
    member: Any = part.instance.shown
    keys = getattr(member.data, "shape_keys", None)
    if keys and keys.animation_data:
        yield "its shape keys"
    if part.is_sheared:
        yield "shear, from a stretched parent or constraint"
    if part.lost > 0:
        yield f"vertices with over {MAX_WEIGHTS} weights"
    armatures = armature_modifiers(member)
    is_posed = False
    for step in (each for each in member.modifiers if each.show_viewport):
        is_posed |= step in armatures
        if step.type in _HARMLESS_ANYWHERE:
            continue
        kind = step.bl_rna.properties["type"].enum_items[step.type].name
        if step.type not in _HARMLESS_BEFORE_ARMATURE or not armatures:
            yield f"its {kind} modifier"
        elif is_posed:
            yield f"its {kind} modifier coming after the Armature"
    for step in armatures:
        if step.use_deform_preserve_volume:
            yield "Preserve Volume"
        if step.use_bone_envelopes:
            yield "bone envelopes"
        if any(bone.bbone_segments > 1 and bone.use_deform for bone in step.object.data.bones):
            yield "bendy bones"
        if member.parent != step.object:
            yield "not being a child of its armature"
    if len(armatures) > 1:
        yield "having several Armature modifiers"
    if part.instance.owner != member:
        yield "being an instance that moves by itself"
