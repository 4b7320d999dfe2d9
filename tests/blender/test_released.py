"""What users stored with a release must open whole. The files in tests/released never change."""

import shutil
from io import BytesIO

import numpy as np
import pytest
from luanti_obj.core import load_as_luanti, read_obj
from PIL import Image

from support import ROOT, contents, corner_values


@pytest.fixture
def project(bpy, tmp_path):
    shutil.copytree(ROOT / "tests/released/1.0", tmp_path / "project")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "project/scene.blend"))
    return tmp_path / "project"


def test_1_0_keeps_its_paths_options_order_and_roles(bpy, project, reports):
    before = contents(project)
    for path in before:
        if path.suffix == ".obj":
            path.write_text("")
    bpy.ops.luanti_obj.export_again(all_models=True)
    after = contents(project)
    assert (after.keys(), reports()) == (before.keys(), "")
    for path, content in before.items():
        if path.suffix == ".png":  # how the same pixels are compressed is no promise
            np.testing.assert_array_equal(Image.open(path), Image.open(BytesIO(content)))
        elif path.suffix != ".json":
            assert after[path] == content, path


def test_1_0_remembers_how_a_model_was_imported(bpy, project, export):
    stool = bpy.data.objects["study_stool"]
    assert stool.data.materials[0].luanti_obj.tile == '"study_stool_wood.png"'
    again = read_obj(export(collection="study_stool"))
    original = read_obj(project / "study/models/study_stool.obj")
    np.testing.assert_allclose(corner_values(again), corner_values(original), atol=1e-5)


def test_a_1_0_mod_is_still_known_as_ours(bpy, project, reports):
    bpy.data.objects["Back"].data.materials[0] = bpy.data.materials["Wood"]
    bpy.ops.luanti_obj.export_again(all_models=True)
    assert "kept as it is" not in reports()
    assert len(load_as_luanti(project / "study/models/study_chair.obj").slots) == 2
    assert "paint" not in (project / "study/generated/study_chair.lua").read_text()
