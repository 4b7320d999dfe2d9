"""`convert --write-mod`, on files as voxel and block editors write them."""

import numpy as np
import pytest
from luanti_obj.cli import main

from judging import exported_picture, fields
from support import contents, write
from working import png, registered

COLORS = [(n & 1, n >> 1 & 1, n >> 2 & 1) for n in range(8)]


def stripes(before=lambda n: "", vertex=lambda n: "", corner="{v}"):
    """Eight upright quads side by side, with UVs that cover the texture twice."""
    text = "vt 0 0\nvt 2 0\nvt 2 2\nvt 0 2\n"
    for n in range(8):
        right, left = 0.5 - n / 8, 0.375 - n / 8
        points = ((right, -0.5), (left, -0.5), (left, 0.5), (right, 0.5))
        text += "".join(f"v {x} {y} 0{vertex(n)}\n" for x, y in points) + before(n)
        text += "f " + " ".join(corner.format(v=4 * n + k, vt=k) for k in (1, 2, 3, 4)) + "\n"
    return text


def with_colours(folder):
    write(
        folder / "a.mtl",
        "".join("newmtl c{}\nKd {} {} {}\n".format(n, *c) for n, c in enumerate(COLORS)),
    )
    return "mtllib a.mtl\n" + stripes(lambda n: f"usemtl c{n}\n")


def with_images(folder):
    for n, color in enumerate(COLORS):
        png(folder / f"t {n}.png", np.full((2, 2, 3), color) * 255)
    write(folder / "a.mtl", "".join(f"newmtl m{n}\nmap_Kd t {n}.png\n" for n in range(8)))
    return "mtllib a.mtl\n" + stripes(lambda n: f"o cube\nusemtl m{n}\n", corner="{v}/{vt}")


def with_vertex_colours(_folder):
    return stripes(vertex=lambda n: " {} {} {}".format(*COLORS[n]))


@pytest.mark.parametrize("text", [with_colours, with_images, with_vertex_colours])
def test_the_mod_shows_the_files_colours(tmp_path, capsys, text):
    source, model = (
        write(tmp_path / "in/a.obj", text(tmp_path / "in")),
        tmp_path / "m/models/m_a.obj",
    )
    assert main(["convert", str(source), str(model), "--write-mod"]) == 0
    assert exported_picture(model, 8)[4, :, :3].tolist() == [list(color) for color in COLORS]
    assert list(registered(tmp_path / "m")) == ["m:a"]
    assert main(["check", "--strict", str(tmp_path / "m")]) == 0, capsys.readouterr().out


def test_an_images_holes_and_a_broken_image(tmp_path, capsys):
    source, model = write(tmp_path / "a.obj", with_images(tmp_path)), tmp_path / "m/models/m_a.obj"
    png(tmp_path / "t 0.png", np.zeros((1, 1, 4)))
    write(tmp_path / "t 1.png", "not an image")
    assert main(["convert", str(source), str(model), "--write-mod"]) == 0
    assert fields(model)["use_texture_alpha"] == "clip"
    assert '"t 1.png" has no pixels' in capsys.readouterr().out


@pytest.mark.parametrize("out", ["m/models/a.obj", "loose.obj"])
def test_in_place_or_outside_a_mod_nothing_is_written(tmp_path, out):
    source = write(tmp_path / "m/models/a.obj", with_colours(tmp_path / "m/models"))
    before = contents(tmp_path)
    assert main(["convert", str(source), str(tmp_path / out), "--write-mod"]) == 1
    assert contents(tmp_path) == before
