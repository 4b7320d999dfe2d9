import sys

import numpy as np
import pytest
from luanti_obj.core import load_as_luanti

from support import FACE, TRIANGLE, corpus, expected, groups, names_in, write


def points(added):
    return np.array([vertex.co for vertex in added.data.vertices]).reshape(-1, 3)


def census(bpy):
    return [
        len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "collections")
    ]


@pytest.mark.parametrize(
    ("options", "position"),
    [
        ({}, (-1, 3, 2)),
        ({"target": "ENTITY"}, (-0.1, 0.3, 0.2)),
        ({"target": "ENTITY", "origin": "FLOOR"}, (-0.1, 0.3, 0.7)),
        ({"global_scale": 2}, (-2, 6, 4)),
        ({"flip_x": True}, (1, 3, 2)),
        ({"forward_axis": "NEGATIVE_Z"}, (1, -3, 2)),
    ],
)
def test_the_space_is_baked_into_the_mesh(load, tmp_path, options, position):
    added = load(
        write(tmp_path / "a.obj", TRIANGLE.replace("v 0 0 0", "v 1 2 3") + FACE), **options
    )
    np.testing.assert_allclose(points(added)[0], position, atol=1e-6)
    assert np.array_equal(added.matrix_world, np.identity(4))


@pytest.mark.parametrize("forward", ["X", "Y", "NEGATIVE_Z"])
@pytest.mark.parametrize("up", ["NEGATIVE_X", "NEGATIVE_Y", "Z"])
def test_axes_mean_what_they_do_in_blenders_importer(bpy, load, tmp_path, forward, up):
    path = write(tmp_path / "a.obj", TRIANGLE.replace("v 0 0 0", "v 1 2 3") + FACE)
    if forward[-1] == up[-1]:
        with pytest.raises(RuntimeError, match="different axes"):
            load(path, forward_axis=forward, up_axis=up)
        return
    ours = points(load(path, forward_axis=forward, up_axis=up))[0]
    bpy.ops.wm.obj_import(filepath=str(path), forward_axis=forward, up_axis=up)
    theirs = bpy.context.selected_objects[0]
    np.testing.assert_allclose(ours, theirs.matrix_world @ theirs.data.vertices[0].co, atol=1e-5)


def test_the_specifications_examples(load):
    plane = load(corpus("cases/spec-plane.obj")).data
    assert [tuple(face.vertices) for face in plane.polygons] == [(0, 1, 2), (2, 3, 0)]
    assert [tuple(uv.vector) for uv in plane.uv_layers[0].uv][:3] == [(0, 0), (0, 1), (1, 1)]
    for name, left in (("spec-cube", (4, 6, 1, 7)), ("spec-cube-corrected", (5, 4, 6, 7))):
        cube = load(corpus(f"cases/{name}.obj")).data
        assert (len(cube.vertices), len(cube.polygons), len(cube.loops)) == (8, 6, 24)
        assert [face.material_index for face in cube.polygons] == [0, 1, 2, 3, 4, 5]
        assert tuple(cube.polygons[3].vertices) == left
    assert [m.name[:-4] for m in cube.materials] == [
        "right",
        "bottom",
        "front",
        "left",
        "top",
        "back",
    ]


def test_several_files_are_one_undo_step(bpy, tmp_path):
    files = [{"name": write(tmp_path / name, groups(2)).name} for name in ("a.obj", "b.obj")]
    bpy.ops.ed.undo_push()
    bpy.ops.import_scene.luanti_obj("EXEC_DEFAULT", True, directory=str(tmp_path), files=files)
    assert sorted(added.name for added in bpy.context.selected_objects) == ["a", "b"]
    bpy.ops.ed.undo()
    assert census(bpy) == [0, 0, 0, 0]


def test_one_bad_file_leaves_the_scene_as_it_was(bpy, scenes, tmp_path):
    scenes.chair()
    before = census(bpy)
    files = [
        {"name": write(tmp_path / n, text).name}
        for n, text in (("a.obj", groups(1)), ("b.obj", FACE))
    ]
    with pytest.raises(RuntimeError, match=r"b\.obj:1: .*vertex 1, which does not exist"):
        bpy.ops.import_scene.luanti_obj(directory=str(tmp_path), files=files)
    assert census(bpy) == before


def test_import_from_edit_mode(bpy, load, tmp_path):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    added = load(write(tmp_path / "a.obj", groups(1)))
    assert (bpy.context.mode, bpy.context.selected_objects) == ("OBJECT", [added])


def test_names_that_differ_only_in_the_middle_stay_apart(load, tmp_path):
    text = TRIANGLE + "".join(f"g {'é' * 150}{letter}{'x' * 200}\n{FACE}" for letter in "abc")
    assert len({m.name for m in load(write(tmp_path / "a.obj", text)).data.materials}) == 3


def test_two_sided_faces_survive(load, export, tmp_path):
    text = TRIANGLE + "vn 0.6 0 -0.8\n" + FACE + "f 3/3/2 2/2/2 1/1/2\n"
    assert len(load(write(tmp_path / "a.obj", text)).data.polygons) == 2
    normals = load_as_luanti(export()).slots[0].normals
    np.testing.assert_allclose(normals, [(0, 0, 1)] * 3 + [(-0.6, 0, -0.8)] * 3, atol=1e-3)


@pytest.mark.parametrize("shading", ["flat", "smooth", "mixed", "custom"])
def test_plain_shading_is_used_where_it_gives_the_same(bpy, load, export, shading):
    bpy.ops.mesh.primitive_uv_sphere_add()
    mesh = bpy.context.object.data
    for face in mesh.polygons:
        face.use_smooth = shading != "flat" and (shading != "mixed" or face.center.z > 0)
    if shading == "custom":
        mesh.normals_split_custom_set_from_vertices(
            [(v.normal + v.normal.zxy / 2).normalized() for v in mesh.vertices]
        )
    again = load(export(triangulate=False)).data
    assert again.has_custom_normals == (shading == "custom")
    assert [face.use_smooth for face in again.polygons] == [
        face.use_smooth for face in mesh.polygons
    ]
    ours, theirs = ([tuple(n.vector) for n in each.corner_normals] for each in (again, mesh))
    np.testing.assert_allclose(ours, theirs, atol=3e-3)


@pytest.mark.parametrize("name", names_in("cases"))
def test_every_case_gives_a_sound_mesh_or_an_error(bpy, load, name):
    try:
        mesh = load(corpus("cases") / name, dialect="LUANTI").data
    except RuntimeError as error:
        assert name in str(error) and "Traceback" not in str(error)
        assert census(bpy) == [0, 0, 0, 0]
    else:
        assert all(len(set(face.vertices)) == len(face.vertices) for face in mesh.polygons)
        assert np.isfinite([normal.vector for normal in mesh.corner_normals]).all()


def test_a_face_that_repeats_a_vertex_keeps_its_surface_and_slot(load, export, tmp_path):
    text = TRIANGLE + "vn 0 1 1\ng a\nf 1/1/1 1/2/2 2/2/1\ng b\nf 1//2 2//1 3//1 3//1 1//2\n"
    load(write(tmp_path / "a.obj", text))
    assert [(slot.triangles, slot.area) for slot in load_as_luanti(export()).slots] == [
        (1, 0),
        (1, 0.5),
    ]


def test_ignored_materials_and_the_other_scale_are_explained(load, reports):
    assert len(load(corpus("cases/usemtl-only.obj")).data.materials) == 1
    assert "Dialect set to Wavefront, leaving the axes alone" in reports()
    assert len(load(corpus("cases/usemtl-only.obj"), dialect="WAVEFRONT").data.materials) == 3
    load(corpus("luanti/minetest_game/boats_boat.obj"))
    assert "probably made for an entity" in reports()
    load(corpus("luanti/minetest_game/boats_boat.obj"), target="ENTITY")
    assert reports() == ""


@pytest.mark.parametrize("name", names_in("wavefront", lambda truth: truth.get("positions") != 0))
def test_wavefront_corpus(bpy, load, name):
    load(corpus("wavefront") / name, dialect="WAVEFRONT", forward_axis="Y", up_axis="Z")
    meshes = [added.data for added in bpy.data.objects]
    everything = np.vstack([points(added) for added in bpy.data.objects])
    used = np.array([m.vertices[i].co for m in meshes for i in {c.vertex_index for c in m.loops}])
    measured = {
        "faces": sum(len(mesh.polygons) for mesh in meshes),
        "corners": sum(len(mesh.loops) for mesh in meshes),
        "positions": len(everything),
        "face_positions": len(used),
        "bbox": [everything.min(axis=0), everything.max(axis=0)],
        "face_bbox": [used.min(axis=0), used.max(axis=0)] if len(used) else None,
    }
    if name == "tobj/quad.obj":  # its three objects share vertices, and each needs its own
        measured["positions"] = measured["face_positions"] = len(np.unique(everything, axis=0))
    for field, value in expected("wavefront")[name].items():
        np.testing.assert_allclose(
            np.array(measured[field], float), np.array(value, float), 1e-6, 1e-6, err_msg=field
        )


def test_an_import_that_fails_halfway_is_taken_back(bpy, addon, tmp_path, monkeypatch):
    def fill_only_the_first(mesh, *arguments):
        if len(bpy.data.meshes) > 1:
            raise MemoryError
        fill(mesh, *arguments)

    module = addon("operators.importer.object_builder")
    fill = module.fill_mesh
    monkeypatch.setattr(module, "fill_mesh", fill_only_the_first)
    files = [{"name": write(tmp_path / name, groups(2)).name} for name in ("a.obj", "b.obj")]
    with pytest.raises(RuntimeError, match="not enough memory"):
        bpy.ops.import_scene.luanti_obj(directory=str(tmp_path), files=files)
    data = bpy.data
    assert not [*data.objects, *data.meshes, *data.materials, *data.collections]


def test_the_extension_needs_none_of_the_pip_packages_libraries(addon, load, tmp_path, monkeypatch):
    for name in ("PIL", "mapbox_earcut"):
        monkeypatch.setitem(sys.modules, name, None)
    path = write(tmp_path / "a.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n")
    core = addon("core")
    core.write_obj(core.read_obj(path), tmp_path / "b.obj")
    assert core.load_as_luanti(tmp_path / "b.obj").slots[0].area == load(path).data.polygons[0].area


def test_messages_leave_out_what_needs_the_command_line(load, tmp_path, reports):
    load(write(tmp_path / "a.obj", TRIANGLE + FACE.replace("\n", " # lid\n")))
    assert reports().endswith("Import and export it with Luanti OBJ.")
    with pytest.raises(RuntimeError, match=r"with Skip Invalid Faces\.$"):
        load(write(tmp_path / "a.obj", TRIANGLE + "f 1 2 9\n"))
