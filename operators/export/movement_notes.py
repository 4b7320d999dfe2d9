"""Notes on a model that moves: that its file is still, or that it seems to face backwards."""

import re
from typing import Any

from ...core.finding_codes import Code, Severity
from ...core.findings import Findings
from ...core.formats.mesh_formats import format_of
from ...core.options import Axis, Space
from ...core.text import listed, quoted
from ..animation.influences import armatures_among, influences_on
from ..scene.export_scope import Scope
from .request import Request

_SIMULATIONS = {"CLOTH", "SOFT_BODY", "WAVE", "BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
_LEFT = re.compile(r"(?i:left|[._ -]l(?![a-z])|^l[._ -])|[a-z]L$")


def report_still_pose(request: Request, findings: Findings) -> None:
    moving = [quoted(member.name) for member in request.scope.objects if _moves(member)]
    if not moving:
        return
    remedy = severity = None
    if not request.options.output.is_luanti:
        cause, remedy = "OBJ holds a still pose", "Tick Animation to get a file for each frame."
    elif not any(map(_moves_by_joints, request.scope.objects)):
        cause = "The game has no shape keys or simulations"
        remedy, severity = "Move it with bones, or as a whole.", Severity.WARNING
    elif not format_of(request.path).holds_rig:
        cause = "OBJ holds a still pose"
    elif not request.holds_rig:
        cause, remedy = "A node cannot move", "Set its Target to Entity, or to Both."
    else:
        cause, remedy = "No ticked action moves a bone or an object", "Animate it with bones."
    message = f"{cause}, so {listed(moving)} is written as it is in this frame."
    findings.add(Code.STILL_POSE, message, remedy=remedy, severity=severity)


def report_facing(scope: Scope, space: Space, findings: Findings) -> None:
    """Note a character whose left bones are on the side that the game takes for its right."""
    if scope.imports or scope.is_turned or space.forward_axis is not Axis.Z:
        return
    for armature in armatures_among(influences_on(scope.objects)):
        bones: Any = armature.data
        turn = armature.matrix_world.to_3x3()
        sides = [(turn @ bone.tail_local).x for bone in bones.bones if _LEFT.search(bone.name)]
        if sum(side > 0 for side in sides) > len(sides) / 2:
            message = f"By its bones' names, {quoted(armature.name)} faces -Y, and so backwards."
            findings.add(Code.FACES_BACKWARDS, message)


def _moves(member: Any) -> bool:
    is_simulated = any(modifier.type in _SIMULATIONS for modifier in member.modifiers)
    shapes = [member.data, getattr(member.data, "shape_keys", None)]
    return is_simulated or _moves_by_joints(member) or any(map(_is_keyed, shapes))


def _moves_by_joints(member: Any) -> bool:
    owners = [getattr(modifier, "object", None) for modifier in member.modifiers]
    while member:
        owners.append(member)
        member = member.parent
    return any(map(_is_keyed, owners))


def _is_keyed(block: Any) -> bool:
    data = getattr(block, "animation_data", None)
    return bool(data and (data.action or data.nla_tracks))
