"""What a B3D or a glTF file holds once it is decoded, and the model that the game makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..animation.keyframes import Keys, nested, sample
from ..animation.skinning import posed
from ..animation.transforms import Transform
from ..arrays import Floats
from ..engine.empty_slots import with_empty_slots
from ..engine.mesh_buffers import MeshBuffer, model_from
from ..finding_codes import Code
from ..findings import Findings
from ..limits import MAX_MATERIALS
from ..model import Model, Slot, keep_slots
from ..rig import Rig, check_rig_size
from .model_file import read_binary


class DamagedError(ValueError):
    """The game cannot load a file. The message is a clause that says why."""


@dataclass
class StoredJoint:
    name: str
    parent: int
    transform: Transform
    """Where it is against its parent, in the channels that have no keys."""
    bind: Floats
    """Where it is in the model's space when the vertices are as stored."""
    channels: dict[str, Keys] = field(default_factory=dict)
    matrix: Floats | None = None
    """What a glTF node has in place of a transform. It then takes no keys."""


@dataclass
class StoredScene:
    """The buffers and the joints are in the game's space. Each joint comes after its parent."""

    buffers: list[MeshBuffer] = field(default_factory=list)
    slot_names: dict[int, str] = field(default_factory=dict)
    joints: list[StoredJoint] = field(default_factory=list)
    frame_rate: float = 0
    has_bones: bool = False
    """Whether any vertex has weights in the file itself."""


@np.errstate(all="ignore")
def read_with(
    decoder: Callable[[bytes, Findings], StoredScene], path: Path, findings: Findings
) -> Model:
    """Return the model in a file that `decoder` understands. Raises `ObjError`."""
    try:
        return _model_of(decoder(read_binary(path, findings), findings), findings)
    except DamagedError as error:
        findings.refuse(Code.BAD_MESH, f"The game cannot load the file, since {error}.")


def _model_of(scene: StoredScene, findings: Findings) -> Model:
    """Return a scene's model. Raises `ObjError`, or `DamagedError`."""
    buffers = [each for each in scene.buffers if len(each.triangles)]
    if not buffers:
        findings.refuse(Code.NO_GEOMETRY, "The file has no faces.")
    if max(scene.slot_names) >= MAX_MATERIALS:
        findings.refuse(Code.OVER_LIMIT, f"The file has over {MAX_MATERIALS:,} slots.")
    slots = [Slot(scene.slot_names.get(slot, "")) for slot in range(max(scene.slot_names) + 1)]
    model = model_from(buffers, slots, _rig_of(scene, findings))
    if not (scene.has_bones or any(joint.channels for joint in scene.joints)):
        model = posed(model)
    numbers = [model.positions, model.uvs, model.normals]
    if model._rig:
        numbers += [model._rig.rest, model._rig.poses]
    if not all((np.abs(each) < np.finfo(np.float32).max).all() for each in numbers):
        raise DamagedError("it holds a number that is not finite")
    used = {each.slot for each in buffers}
    empty = [(number, slot.name) for number, slot in enumerate(slots) if number not in used]
    model = with_empty_slots(keep_slots(model, sorted(used)), empty)
    return replace(model, face_sources=np.zeros(model.face_count, np.int32))


def _rig_of(scene: StoredScene, findings: Findings) -> Rig:
    joints = scene.joints
    keys = [each for joint in joints for each in joint.channels.values()]
    stored = [part for each in keys for part in (each.frames, each.values)]
    if not all(np.isfinite(each).all() for each in (*stored, *(joint.bind for joint in joints))):
        raise DamagedError("a joint or a key holds a number that is not finite")
    last = max((float(each.frames.max()) for each in keys), default=0)
    frame_count = max(int(np.ceil(round(last, 3))), 0) + 1
    check_rig_size(len(joints), frame_count, findings)
    local = []
    for joint in joints:
        if joint.matrix is None:
            local.append(sample(joint.transform, joint.channels, frame_count))
        else:
            local.append(np.tile(joint.matrix, (frame_count, 1, 1)))
    parents = tuple(joint.parent for joint in joints)
    poses = nested(local, parents)
    if not np.isfinite(poses).all():
        raise DamagedError("a joint holds a number that is not finite")
    return Rig(
        names=tuple(joint.name for joint in joints),
        parents=parents,
        rest=np.array([joint.bind for joint in joints]),
        poses=poses,
        frame_rate=scene.frame_rate,
        is_from_file=True,
    )
