"""A B3D or glTF file stays as it is while it holds the model that would be written."""

from dataclasses import replace

import numpy as np
import pytest
from luanti_obj.core.export.mesh_file import encode_mesh
from luanti_obj.core.export.snapshot import Snapshot
from luanti_obj.core.export.transaction import export_snapshot
from luanti_obj.core.findings import Findings
from luanti_obj.core.formats.mesh_formats import format_of
from luanti_obj.core.formats.mesh_output import Extras
from luanti_obj.core.geometry.coordinate_spaces import from_file
from luanti_obj.core.options import ExportOptions, Output, Space, Target
from luanti_obj.core.rig import Skin

from support import DEBIAN_DATA, need, write

OPTIONS = ExportOptions(Space(Target.ENTITY))


def read(path):
    return format_of(path).read(path, Findings())


@pytest.fixture(params=["b3d", "glb"])
def player(request, tmp_path):
    original = next(DEBIAN_DATA.rglob("character.b3d"), None)
    need(original, "Debian's minetest_game")
    path = tmp_path / f"player.{request.param}"
    if request.param == "b3d":
        return write(path, original.read_bytes())
    encoded = encode_mesh(read(original), path, Output(), Extras(), {Target.ENTITY}, Findings())
    return write(path, b"".join(encoded.files[path]))


def is_rewritten(path, edit):
    before = path.stat().st_ino
    model = edit(from_file(read(path), OPTIONS.space))
    plan = export_snapshot(Snapshot(model, source=path), path, OPTIONS, Findings())
    assert plan.is_unchanged == (path.stat().st_ino == before)
    return not plan.is_unchanged


def with_rig(model, **changes):
    return replace(model, _rig=replace(model._rig, **changes))


def with_pose_moved(model, distance):
    poses = model._rig.poses.copy()
    poses[50, -1, 0, 3] += distance
    return with_rig(model, poses=poses)


def with_joints_reordered(model):
    rig, order = model._rig, np.arange(len(model._rig.names))
    assert rig.parents[-1] == rig.parents[-2]
    order[-2:] = order[-1], order[-2]
    names = tuple(rig.names[joint] for joint in order)
    model = with_rig(model, names=names, rest=rig.rest[order], poses=rig.poses[:, order])
    return replace(model, _skin=Skin(order[model._skin.joints], model._skin.weights))


def with_a_vertex_on_another_joint(model):
    joints = model._skin.joints.copy()
    joints[0, 0] = (joints[0, 0] + 1) % len(model._rig.names)
    return replace(model, _skin=Skin(joints, model._skin.weights))


SAME = {
    "nothing": lambda model: model,
    "rounding": lambda model: with_pose_moved(model, 1e-4),
    "order of joints": with_joints_reordered,
}
EDITS = {
    "pose": lambda model: with_pose_moved(model, 0.02),
    "length": lambda model: with_rig(model, poses=model._rig.poses[:-5]),
    "name": lambda model: with_rig(model, names=(*model._rig.names[:-1], "Tail")),
    "weight": with_a_vertex_on_another_joint,
    "no rig": lambda model: replace(model, _rig=None, _skin=None),
}


@pytest.mark.parametrize("case", SAME)
def test_the_same_rig_is_not_rewritten(player, case):
    assert not is_rewritten(player, SAME[case])


@pytest.mark.parametrize("case", EDITS)
def test_an_edited_rig_is_written(player, case):
    assert is_rewritten(player, EDITS[case])
