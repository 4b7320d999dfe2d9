"""What `convert --write-mod` says of files from other programs."""

from support import fault


def findings(cli, tmp_path, name, *flags):
    (tmp_path / "m/models").mkdir(parents=True, exist_ok=True)
    arguments = fault(f"{name}/m.obj"), "m/models/m_a.obj", "--write-mod", "--json", *flags
    return {found["code"]: found for found in cli("convert", *arguments)[1]}


def test_the_unit_that_a_file_states_is_offered(cli, tmp_path):
    remedy = findings(cli, tmp_path, "import-millimetres")["wrong-scale"]["remedy"]
    flags = remedy.removesuffix(".").split()[-2:]
    assert flags == ["--global-scale", "0.001"]
    assert "wrong-scale" not in findings(cli, tmp_path, "import-millimetres", *flags)


def test_an_exr_image_is_said_to_need_blender(cli, tmp_path):
    assert "EXR needs Blender" in findings(cli, tmp_path, "exr-texture")["missing-image"]["message"]
