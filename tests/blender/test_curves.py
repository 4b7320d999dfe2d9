import itertools
import math

import numpy as np
import pytest
from luanti_obj.core import load_as_luanti, read_obj

from free_form import CIRCLE, CURVES, PLATE, SPHERE, length_of
from support import write

WAVEFRONT = {"dialect": "WAVEFRONT", "forward_axis": "Y", "up_axis": "Z"}


def shown(member, resolution=64):
    """The points and the length that the viewport has."""
    for spline in member.data.splines if resolution else ():
        spline.resolution_u = resolution
    mesh = member.to_mesh()
    points = np.array([member.matrix_world @ vertex.co for vertex in mesh.vertices])
    ends = points[np.array([edge.vertices for edge in mesh.edges])]
    return points, np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum()


def assert_same_curve(member, model):
    points, length = shown(member)
    exact = np.vstack([c.at(np.linspace(*c.basis[2:], 4000)) for c in model._curves])
    assert np.linalg.norm(points[::7, None] - exact, axis=2).min(axis=1).max() < 0.01
    assert length == pytest.approx(length_of(model), rel=0.005)


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_comes_in_with_its_shape_and_goes_out_with_it(
    load, export, tmp_path, reports, name
):
    path = write(tmp_path / "a.obj", CURVES[name])
    member = load(path, **WAVEFRONT)
    assert member.type == "CURVE"
    assert_same_curve(member, read_obj(path, "wavefront"))
    assert_same_curve(member, read_obj(export(**WAVEFRONT), "wavefront"))
    assert reports() == ""


@pytest.mark.parametrize(
    ("cyclic", "bezier", "endpoint", "order"), [*itertools.product(*[(False, True)] * 3, (2, 3, 4))]
)
def test_every_kind_of_blenders_knots(bpy, export, reports, cyclic, bezier, endpoint, order):
    bpy.ops.curve.primitive_nurbs_curve_add(location=(1, 2, 3), rotation=(1, 0, 2))
    member = bpy.context.object
    spline = member.data.splines[0]
    spline.points.add(2 + (not cyclic))
    spline.points.foreach_set(
        "co", np.random.default_rng(0).uniform(0.5, 2, 4 * len(spline.points))
    )
    spline.use_cyclic_u, spline.use_bezier_u, spline.use_endpoint_u = cyclic, bezier, endpoint
    spline.order_u = order
    assert_same_curve(member, read_obj(export(**WAVEFRONT), "wavefront"))
    assert reports() == ""


def test_a_circle_is_within_a_percent_as_it_is_shown(load, tmp_path):
    member = load(write(tmp_path / "a.obj", CIRCLE), dialect="AUTO")
    assert (member.name, member.data.splines[0].use_cyclic_u) == ("Ring", True)
    assert shown(member, None)[1] == pytest.approx(2 * math.pi, rel=0.001)


@pytest.mark.parametrize("name", CURVES)
def test_the_built_in_reads_our_curves_back(bpy, load, export, tmp_path, name):
    if bpy.app.version < (4, 5) and name not in ("clamped", "line"):
        pytest.skip("Blender 4.2's importer knows neither weights nor uneven knots")
    length = shown(load(write(tmp_path / "a.obj", CURVES[name]), **WAVEFRONT))[1]
    path = export(**WAVEFRONT)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(path))
    [member] = bpy.data.objects
    assert (member.type, shown(member)[1]) == ("CURVE", pytest.approx(length, rel=0.01))


def test_the_built_ins_curves_are_read(bpy, load, tmp_path):
    bpy.ops.curve.primitive_nurbs_path_add()
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "a.obj"), export_curves_as_nurbs=True)
    assert shown(load(tmp_path / "a.obj", **WAVEFRONT))[1] == pytest.approx(4)


def test_a_curve_with_a_bevel_is_a_mesh(bpy, export):
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.context.object.data.bevel_depth = 0.1
    model = read_obj(export(**WAVEFRONT), "wavefront")
    assert ([curve.name for curve in model._curves], len(model.objects)) == (["BézierCircle"], 1)


@pytest.mark.parametrize(
    ("text", "area"), [(SPHERE, 4 * math.pi), (PLATE, 1.92 * math.pi)], ids=["sphere", "plate"]
)
def test_a_surface_can_go_into_the_game(load, export, tmp_path, text, area):
    assert not load(write(tmp_path / "a.obj", text), dialect="AUTO").data.validate()
    assert load_as_luanti(export()).slots[0].area == pytest.approx(area, rel=0.01)


def test_a_file_whose_only_curve_is_unusable_is_refused_with_the_reason(load, tmp_path, reports):
    with pytest.raises(RuntimeError, match="Nothing in the file"):
        load(write(tmp_path / "a.obj", CIRCLE.replace("bspline", "taylor")), **WAVEFRONT)
    assert "taylor" in reports()


def test_a_far_curve_keeps_its_shape(load, tmp_path):
    points = "".join(f"v {5412345 + step / 10} {step % 2 / 10} 0\n" for step in range(3))
    text = f"{points}cstype bspline\ndeg 1\ncurv 0 2 1 2 3\nparm u 0 0 1 2 2\nend\n"
    [spline] = load(write(tmp_path / "a.obj", text), **WAVEFRONT).data.splines
    assert spline.calc_length() == pytest.approx(0.2 * 2**0.5, rel=1e-3)


def test_a_weight_of_zero_reads_back(bpy, export):
    bpy.ops.curve.primitive_nurbs_path_add()
    bpy.context.object.data.splines[0].points[2].co.w = 0
    assert len(read_obj(export(**WAVEFRONT), "wavefront")._curves) == 1


def test_an_instanced_curve_is_not_dropped_in_silence(bpy, export, reports):
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.data.collections.new("Rail").objects.link(bpy.context.object)
    bpy.ops.object.collection_instance_add(collection="Rail")
    export(**WAVEFRONT)
    assert 'instance "Rail"' in reports("Info")
