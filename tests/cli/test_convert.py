import re

import numpy as np
import pytest
from luanti_obj.core import check_obj, load_as_luanti, read_obj

from support import (
    FACE,
    TRIANGLE,
    blocks,
    codes,
    contents,
    corpus,
    groups,
    names_in,
    signed_volume,
    write,
)

NUMBER = r" (?!-0[ \n])-?\d+(?:\.\d+)?"
STRICT = re.compile(
    rf"(?:(?:#.*|vn?(?:{NUMBER}){{3}}|vt(?:{NUMBER}){{2}}|g [!-~]+"
    r"|f(?: [1-9]\d*/(?:[1-9]\d*)?/[1-9]\d*){3,})\n)++",
    re.ASCII,
)
TWO_MATERIALS = f"mtllib a.mtl\n{TRIANGLE}usemtl oak\n{FACE}usemtl iron\n{FACE}usemtl oak\n{FACE}"


@pytest.mark.parametrize("option", ["--triangulate", "--no-triangulate"])
@pytest.mark.parametrize("name", names_in("luanti", lambda truth: truth["loads"]))
def test_the_corpus_comes_out_strict_with_its_slots_and_stays_so(cli, tmp_path, name, option):
    source = corpus("luanti") / name
    assert (
        cli("convert", source, "a.obj", option)[0]
        == cli("convert", "a.obj", "b.obj", option)[0]
        == 0
    )
    text = (tmp_path / "a.obj").read_text("ascii")
    assert STRICT.fullmatch(text)
    assert (tmp_path / "b.obj").read_text() == text
    folded = "folded-face" in codes(check_obj(source))
    for before, after in zip(
        load_as_luanti(source).slots, load_as_luanti("a.obj").slots, strict=True
    ):
        np.testing.assert_allclose(after.bbox, before.bbox, atol=1e-6)
        assert after.area == pytest.approx(before.area, 1e-3) or (
            folded and after.area < before.area * 1.01
        )
    assert not codes(check_obj("a.obj")) & {"folded-face", "missing-normals", "zero-normals"}


def test_from_wavefront_gives_a_blockbench_model_a_slot_for_each_material(cli):
    source = corpus("luanti/VoxeLibre/mcl_beds_bed_top.obj")
    materials = list(dict.fromkeys(re.findall(r"usemtl (\S+)", source.read_text())))
    assert len(materials) > len(load_as_luanti(source).slots)
    assert cli("convert", source, "a.obj", "--from", "wavefront")[0] == 0
    assert [slot.name for slot in load_as_luanti("a.obj").slots] == materials


@pytest.mark.parametrize(
    ("options", "far_corner"),
    [
        ("", (1, 2, 3)),
        ("--target entity", (1, 2, 3)),
        ("--from-target entity", (1, 2, 3)),
        ("--from-target node --target entity", (10, 20, 30)),
        ("--from-target entity --target node --global-scale 5", (0.5, 1, 1.5)),
        ("--flip-x", (-1, 2, 3)),
        ("--forward-axis negative_z", (-1, 2, -3)),
        ("--origin floor --target entity", (1, -3, 3)),
    ],
)
def test_moving(cli, tmp_path, options, far_corner):
    write(tmp_path / "a.obj", blocks([(0, 0, 0, 1, 2, 3)]))
    assert cli("convert", "a.obj", "b.obj", *options.split())[0] == 0
    assert tuple(read_obj("b.obj").positions[-1]) == far_corner
    assert signed_volume(load_as_luanti("b.obj").slots[0]) > 0


def test_faces_are_lost_only_when_told(cli, tmp_path):
    write(tmp_path / "a.obj", groups(1) + "f 1 2 9\n")
    assert cli("convert", "a.obj", "b.obj")[0] == 1
    assert not (tmp_path / "b.obj").exists()
    status, text = cli("convert", "a.obj", "b.obj", "--skip-invalid")
    assert (status, load_as_luanti("b.obj").slots[0].triangles) == (0, 1)
    assert "left out" in text


def test_in_place_keeps_material_names_unless_told(cli, tmp_path):
    path = write(tmp_path / "a.obj", TWO_MATERIALS)
    status, [found] = cli("convert", "a.obj", path, "--json")
    assert (status, found["code"], path.read_text()) == (1, "names-dropped", TWO_MATERIALS)
    assert cli("convert", "a.obj", "a.obj", "--from", "wavefront")[0] == 0
    assert [(slot.name, slot.triangles) for slot in load_as_luanti(path).slots] == [
        ("oak", 2),
        ("iron", 1),
    ]
    assert cli("convert", "a.obj", "a.obj")[0] == 0


def test_the_inputs_own_library_is_never_overwritten(cli, tmp_path):
    write(tmp_path / "a.obj", TWO_MATERIALS)
    library = write(tmp_path / "a.mtl", "newmtl oak\nKd 1 0 0\nNs 20\nnewmtl iron\n")
    before = contents(tmp_path)[library]
    assert cli("convert", "a.obj", "a.obj", "--from", "wavefront", "--to", "wavefront")[0] == 0
    assert library.read_bytes() == before
    assert read_obj("a.obj", "wavefront").slots[0].color == (1, 0, 0, 1)


def test_to_corona_numbers_the_materials(cli, tmp_path):
    write(tmp_path / "a.obj", TWO_MATERIALS)
    status, text = cli("convert", "a.obj", "b.obj", "--from", "wavefront", "--to", "corona")
    assert status == 0
    assert re.search(r"1 +oak.*\n +2 +iron", text)
    assert check_obj("b.obj", "corona") == []


def test_another_programs_library_is_never_replaced(cli, tmp_path):
    write(tmp_path / "a.obj", TWO_MATERIALS)
    library = write(tmp_path / "b.mtl", "newmtl mine")
    for _ in range(2):
        assert cli("convert", "a.obj", "b.obj", "--from", "wavefront", "--to", "wavefront")[0] == 0
    assert library.read_text() == "newmtl mine"
    assert "mtllib b_2.mtl" in (tmp_path / "b.obj").read_text()


def test_the_credit_at_the_top_is_kept(cli, tmp_path):
    path = write(tmp_path / "a.obj", "\ufeff# Café chair\r\n\r\n# CC BY-SA\r\n" + groups(1))
    assert cli("convert", "a.obj", "a.obj")[0] == 0
    assert path.read_text().startswith("# Cafe chair\n# CC BY-SA\n")


def test_a_slot_that_skipping_empties_is_reported(cli, tmp_path):
    write(tmp_path / "a.obj", f"{TRIANGLE}g a\n{FACE}g b\nf 1 2 9\ng c\n{FACE}")
    _, found = cli("convert", "a.obj", "b.obj", "--skip-invalid", "--json")
    assert [(f["code"], f["line"]) for f in found] == [
        ("slot-vanishes", 10),
        ("bad-vertex-index", 11),
    ]
