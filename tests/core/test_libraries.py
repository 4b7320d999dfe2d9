import os

import pytest
from luanti_obj.core import read_obj

from support import FACE, TRIANGLE, codes, write


def read_with(tmp_path, library, mtllib="a.mtl", material="oak"):
    write(tmp_path / "a.mtl", library)
    text = f"mtllib {mtllib}\n{TRIANGLE}usemtl {material}\n{FACE}"
    return read_obj(write(tmp_path / "model.obj", text), "wavefront")


@pytest.mark.parametrize(
    ("entry", "color"),
    [
        ("Kd 1 0.5 0\nd 0.25", (1, 0.5, 0, 0.25)),
        ("\tKD 0,5 0,5 1 # blue\r\nTr 0.25", (0.5, 0.5, 1, 0.75)),
        ("Kd 0.5\nd 1\nTr 1", (0.5, 0.5, 0.5, 1)),
    ],
)
def test_colour_and_alpha(tmp_path, entry, color):
    assert read_with(tmp_path, f"\ufeffnewmtl oak\n{entry}").slots[0].color == color


@pytest.mark.parametrize(
    "written",
    [
        "my maps/1 oak.png",
        ".\\my maps\\1 oak.png",
        '"my maps/1 oak.png"',
        "-s 1 1 1 -o -0.5 -clamp on -mm 0 1 -bm 2 my maps/1 oak.png  ",
    ],
)
def test_image_paths(tmp_path, written):
    image = write(tmp_path / "my maps" / "1 oak.png", "")
    assert read_with(tmp_path, f"newmtl oak\nmap_Kd {written}\n").slots[0].image == image


def test_a_path_from_another_computer_finds_the_image_beside_the_library(tmp_path):
    image = write(tmp_path / "oak.png", "")
    assert read_with(tmp_path, "newmtl oak\nmap_Kd C:\\art\\oak.png").slots[0].image == image


@pytest.mark.parametrize("mtllib", ['a.mtl "b c.mtl"', "a.mtl b\\ c.mtl", "b c.mtl"])
def test_several_libraries_and_spaces(tmp_path, mtllib):
    write(tmp_path / "b c.mtl", "newmtl old oak\nKd 1 0 0")
    model = read_with(tmp_path, "newmtl pine", mtllib, "old oak")
    assert (model.slots[0].color, model.findings) == ((1, 0, 0, 1), ())


def test_a_material_that_the_library_lacks_is_a_named_placeholder(tmp_path):
    model = read_with(tmp_path, "newmtl pine\nKd red")
    assert (model.slots[0].name, model.slots[0].color) == ("oak", None)
    assert codes(model.findings) == {"missing-material", "bad-material"}


@pytest.mark.parametrize("name", ["pipe", "folder", "absent", "x" * 5000])
def test_only_regular_files_are_followed(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "folder").mkdir()
    assert codes(read_with(tmp_path, "", name).findings) == {"missing-library"}
    assert codes(read_with(tmp_path, f"newmtl oak\nmap_Kd {name}").findings) == {"missing-image"}


def test_a_network_path_is_not_followed(tmp_path):
    # With two slashes this is a share on Windows, and here it would still reach the file.
    image = write(tmp_path / "elsewhere" / "oak.png", "")
    assert read_with(tmp_path, f"newmtl oak\nmap_Kd /{image}").slots[0].image is None
