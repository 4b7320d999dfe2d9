import math

import numpy as np
import pytest
from luanti_obj.core import ObjError, load_as_luanti, read_obj, write_obj
from luanti_obj.core.geometry.normals import face_area_vectors
from luanti_obj.core.geometry.winding import reversed_faces

from free_form import CIRCLE, CURVES, PLATE, SPHERE, length_of, loop, plate
from support import FACE, TRIANGLE, codes, write


def read(text):
    return read_obj(text.encode(), "wavefront")


def area_of(model):
    return np.linalg.norm(face_area_vectors(model), axis=1).sum() / 2


def open_edges(model):
    starts = model.corner_positions
    ends = np.concatenate([np.roll(f, -1) for f in np.split(starts, model.face_offsets[1:-1])])
    edges = set(zip(starts.tolist(), ends.tolist(), strict=True))
    return np.array([edge for edge in edges if edge[::-1] not in edges])


def test_a_rational_circle_is_round():
    [curve] = (model := read(CIRCLE))._curves
    assert np.linalg.norm(curve.at(np.linspace(0, 4, 99)), axis=1) == pytest.approx(1, abs=1e-6)
    assert (model.findings, len(model.points), curve.name) == ((), 0, "Ring")


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_written_as_it_was_read(tmp_path, name):
    write_obj(model := read(CURVES[name]), tmp_path / "a.obj", "wavefront")
    again = read_obj(tmp_path / "a.obj", "wavefront")
    assert length_of(again) == pytest.approx(length_of(model), rel=1e-5)
    assert again.findings == ()


def test_a_sphere_is_closed_smooth_and_within_a_percent():
    model = read(SPHERE)
    assert area_of(model) == pytest.approx(4 * math.pi, rel=0.005)
    assert (len(open_edges(model)), model.findings, model.face_count) == (0, (), 48 * 24)
    outward = model.positions[model.corner_positions]
    np.testing.assert_allclose(model.normals[model.corner_normals], outward, atol=1e-3)


def test_a_trimmed_plate_has_its_area_and_no_cracks(tmp_path):
    model = read(PLATE)
    assert area_of(model) == pytest.approx(16 * math.pi * (0.4**2 - 0.2**2), rel=0.005)
    rim = np.linalg.norm(model.positions[open_edges(model)].mean(axis=1) - (2, 2, 0), axis=1)
    assert np.minimum(abs(rim - 1.6), abs(rim - 0.8)).max() < 0.01
    assert (face_area_vectors(model)[:, 2] >= 0).all() and model.findings == ()
    write_obj(model, tmp_path / "a.obj", target="entity")
    assert load_as_luanti(tmp_path / "a.obj").slots[0].area == pytest.approx(area_of(model), 1e-4)


@pytest.mark.parametrize(
    ("loops", "share"),
    [
        ("hole 0 4 2", 1 - math.pi * 0.04),
        ("hole 4 0 -1", 1 - math.pi * 0.04),
        ("trim 0 2 1 2 4 1", math.pi * 0.16),
        ("trim 0 2 1", math.pi * 0.08),
        ("trim 0 4 2\ntrim 0 4 1", math.pi * 0.16),
    ],
)
def test_loops_in_any_direction_and_number(loops, share):
    assert area_of(read(plate(loops))) == pytest.approx(16 * share, rel=0.005)


def test_a_hole_in_a_bent_surface_follows_it():
    model = read(loop(0.8, (2, 1)) + SPHERE.replace("end", "hole 0 4 1\nend"))
    assert np.linalg.norm(model.positions[model.corner_positions], axis=1) == pytest.approx(
        1, abs=1e-5
    )
    cap = read(loop(0.8, (2, 1)) + SPHERE.replace("end", "trim 0 4 1\nend"))
    assert area_of(model) + area_of(cap) == pytest.approx(4 * math.pi, rel=0.005)
    assert area_of(model) > area_of(cap) > 1
    assert len(reversed_faces(model)) == 0


def test_a_surface_takes_the_material_object_and_uvs_in_force():
    patch = "cstype bezier\ndeg 1 1\nsurf 0 1 0 1 1/1 2/2 3/3 -1/3\nparm u 0 1\nparm v 0 1\nend\n"
    model = read(f"{TRIANGLE}v 1 1 0\no A\nusemtl oak\n{patch}o B\nusemtl iron\n{FACE}")
    assert (model.objects, [slot.name for slot in model.slots]) == (("A", "B"), ["oak", "iron"])
    assert model.uvs[model.corner_uvs[:4]].tolist() == [[0, 0], [1, 0], [0, 1], [0, 1]]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rat bspline", "cardinal", '"cardinal"'),
        ("rat bspline", "rat taylor", '"taylor"'),
        ("deg 2", "deg 0", "degree"),
        ("curv 0 4 1", "curv 0 4 99", "does not exist"),
        ("curv 0 4", "curv 4 4", "range"),
        ("1 1 2 2", "2 2 1 1", "rising"),
        ("v 1 0 0 1", "v 1 0 0 -1", "weight"),
        ("end", "end\ncon 1 0 1 1 2 0 1 1", '"con"'),
        ("end", "sp 1\nend", '"sp"'),
    ],
)
def test_what_is_not_read_is_named(old, new, words):
    [found] = (f for f in read(CIRCLE.replace(old, new)).findings if f.severity == "warning")
    assert (found.code, words in found.message) == ("not-imported", True)


def test_the_games_dialect_says_where_curves_are_read(tmp_path):
    path = write(tmp_path / "a.obj", TRIANGLE + FACE + CIRCLE)
    assert (
        "Wavefront" in next(f for f in read_obj(path).findings if f.code == "not-imported").remedy
    )
    assert "loose-geometry" in codes(write_obj(read_obj(path, "wavefront"), tmp_path / "b.obj"))


def test_endless_surfaces_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(
        "luanti_obj.core.formats.obj.wavefront.curves_and_surfaces.MAX_SURFACE_FACES", 2000
    )
    with pytest.raises(ObjError, match="limit of 2,000"):
        read(SPHERE * 2)
