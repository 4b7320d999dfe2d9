import os
from dataclasses import replace

import pytest
from luanti_obj.core import read_obj, write_obj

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


@pytest.mark.parametrize("written", ["MAPS\\Oak.PNG", "maps/oak.png # bark", "../in/maps/oak.png"])
def test_an_image_is_found_as_on_windows(tmp_path, written):
    image = write(tmp_path / "in/maps/oak.png", "")
    model = read_with(tmp_path / "in", f"newmtl OAK\nmap_Kd {written}\n\0", "A.MTL")
    assert (model.slots[0].image.samefile(image), model.findings) == (True, ())


def test_a_slots_own_colour_and_image_are_what_is_written(tmp_path):
    write(tmp_path / "oak.png", "")
    model = read_with(tmp_path, "newmtl oak\nKd 1 0 0\nTr 0.5\nNs 20\nmap_Kd oak.png\nKm 1")
    slot = replace(model.slots[0], color=(0, 1, 0, 1), image=None)
    write_obj(replace(model, slots=(slot,)), tmp_path / "b.obj", "wavefront")
    assert (tmp_path / "b.mtl").read_text().endswith("oak\nKd 0 1 0\nNs 20\nd 1\nKm 1\n")


def test_an_unedited_library_of_release_1_0_is_replaced(tmp_path):
    library = write(tmp_path / "b.mtl", "# Written by Luanti OBJ\n\nnewmtl oak\nKd 1 0 0\nd 1\n")
    write_obj(read_with(tmp_path, "newmtl oak\nKd 1 0 0\nNs 20"), tmp_path / "b.obj", "wavefront")
    assert "Ns 20" in library.read_text()


def test_an_image_is_looked_for_beside_its_library_first(tmp_path):
    write(tmp_path / "looks/b.mtl", "newmtl oak\nmap_Kd oak.png")
    write(tmp_path / "oak.png", "")
    image = write(tmp_path / "looks/oak.png", "")
    assert read_with(tmp_path, "", "looks/b.mtl").slots[0].image == image


def test_an_empty_library_is_no_silent_loss(tmp_path):
    assert codes(read_with(tmp_path, "").findings, "warning") == {"missing-material"}
