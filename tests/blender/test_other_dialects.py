"""Wavefront against Blender's own operators, and Corona against its rules."""

import re

import numpy as np
import pytest
from luanti_obj.core import check_obj

from support import FACE, TRIANGLE, write

WAVEFRONT = {"dialect": "WAVEFRONT", "forward_axis": "NEGATIVE_Z"}


def build_scene(bpy, scenes, folder):
    image = bpy.data.images.new("oak", 4, 4)
    (folder / "my maps").mkdir()
    image.save(filepath=str(folder / "my maps" / "old oak.png"))
    oak = scenes.showing("Oak", bpy.data.images.load(str(folder / "my maps" / "old oak.png")))
    glass = scenes.showing("Glass", None)
    shader = glass.node_tree.nodes["Principled BSDF"]
    glass.node_tree.links.remove(shader.inputs["Base Color"].links[0])
    shader.inputs["Base Color"].default_value, shader.inputs["Alpha"].default_value = (
        (0, 0.5, 1, 1),
        0.25,
    )

    bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=4)
    ball = bpy.context.object.data
    crate = scenes.box("Crate", (0, 0, 0), (1, 2, 3), oak, glass)
    crate.data.polygons[2].material_index = 1
    crate.vertex_groups.new(name="Lid").add(
        [v.index for v in crate.data.vertices if v.co.z], 1, "ADD"
    )
    crate.location, crate.rotation_euler = (1, 2, 3), (0.3, 0, 0)
    ball.shade_smooth()
    colors = ball.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    ball.color_attributes.active_color_name = ball.color_attributes.default_color_name = "Color"
    for vertex in ball.vertices:
        colors.data[vertex.index].color = (abs(vertex.co.z), 0.25, 0.5, 1)
    bpy.ops.mesh.primitive_circle_add(vertices=5)


def describe(bpy):
    """Each object's faces, edges, colours and groups, independent of their numbering."""

    def rounded(vector, places=3):
        return tuple(np.round(np.array(vector) + 1e-5, places).tolist())

    def look(material):
        if not material:
            return None
        shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        color, alpha = shader.inputs["Base Color"], shader.inputs["Alpha"].default_value
        shown = (
            color.links[0].from_node.image.filepath[-11:]
            if color.links
            else rounded(color.default_value)
        )
        return material.name, shown, alpha

    bpy.context.view_layer.update()
    scene = {}
    for added in bpy.data.objects:
        mesh, matrix = added.data, added.matrix_world
        places = [rounded(matrix @ vertex.co) for vertex in mesh.vertices]
        faces = {
            (
                look(mesh.materials[face.material_index] if mesh.materials else None),
                tuple(places[vertex] for vertex in face.vertices),
                tuple(rounded(mesh.uv_layers[0].uv[c].vector) for c in face.loop_indices),
                tuple(
                    rounded(matrix.to_3x3() @ mesh.corner_normals[c].vector, 1)
                    for c in face.loop_indices
                ),
            )
            for face in mesh.polygons
        }
        edges = {frozenset(places[vertex] for vertex in edge.vertices) for edge in mesh.edges}
        colors = {
            (places[i], rounded(c.color, 2))
            for a in mesh.color_attributes
            for i, c in enumerate(a.data)
        }
        lid = added.vertex_groups.get("Lid")
        in_lid = {
            places[v.index]
            for v in mesh.vertices
            if lid and lid.index in [g.group for g in v.groups]
        }
        scene[added.name] = faces, edges, colors, in_lid
    return scene


@pytest.mark.parametrize(
    ("writer", "reader"), [("ours", "blender"), ("blender", "ours"), ("ours", "ours")]
)
def test_the_same_scene_comes_back(bpy, scenes, export, load, tmp_path, writer, reader):
    build_scene(bpy, scenes, tmp_path)
    before, path = describe(bpy), tmp_path / "my scene.obj"
    if writer == "ours":
        export(path.name, triangulate=False, **WAVEFRONT)
    else:
        bpy.ops.wm.obj_export(filepath=str(path), export_colors=True, export_vertex_groups=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    if reader == "ours":
        load(path, **WAVEFRONT)
    else:
        bpy.ops.wm.obj_import(filepath=str(path), import_vertex_groups=True)
    after = describe(bpy)
    assert after.keys() == before.keys()
    for name, parts in before.items():
        # Blender gives a face to the group of most of its vertices, so groups can only grow.
        count = 4 if writer == reader else 3
        assert after[name][:count] == parts[:count], name
        assert after[name][3] >= parts[3], name


def test_smoothing_groups_and_loose_points(bpy, load, export, tmp_path):
    text = TRIANGLE + "v 0 0 1\nv 5 5 5\ns 1\nf 1 2 3\nf 1 3 4\ns 2\nf 1 4 2\ns off\nf 2 4 3\np 5\n"
    path = write(tmp_path / "a.obj", text)
    for _ in range(2):
        bpy.ops.wm.read_homefile(use_empty=True)
        mesh = load(path, **WAVEFRONT).data
        assert [face.use_smooth for face in mesh.polygons] == [True, True, True, False]
        assert not next(e for e in mesh.edges if set(e.vertices) == {0, 2}).use_edge_sharp
        assert next(e for e in mesh.edges if set(e.vertices) == {0, 1}).use_edge_sharp
        assert len(mesh.vertices) == 5
        lines = export(**WAVEFRONT).read_text().splitlines()
        path.write_text("\n".join(re.sub(r"//\d+", "", line) for line in lines))


def test_corona_both_ways(bpy, scenes, export, load, reports):
    scenes.chair()
    bpy.ops.mesh.primitive_cylinder_add(vertices=6)
    path = export(dialect="CORONA", triangulate=False)
    assert "Materials: 1 Wood, 2 Paint, 3 (no material), 4 Cushion" in reports("Info")
    assert check_obj(path, "corona") == []
    assert {line.split()[0] for line in path.read_text().splitlines()} == {
        "v",
        "vn",
        "vt",
        "Usemtl",
        "f",
    }
    mesh = load(path, dialect="CORONA").data
    assert len(mesh.materials) == 4
    assert sorted({len(face.vertices) for face in mesh.polygons}) == [3, 4]


def test_corona_numbers_survive_a_gap(load, export, tmp_path):
    load(write(tmp_path / "a.obj", f"{TRIANGLE}Usemtl 3\n{FACE}"), dialect="CORONA")
    assert "Usemtl 3" in export(dialect="CORONA").read_text()


def test_a_scene_of_nothing_but_edges(bpy, export, load):
    bpy.ops.mesh.primitive_circle_add(vertices=5)
    assert len(load(export(**WAVEFRONT), **WAVEFRONT).data.edges) == 5
    with pytest.raises(RuntimeError, match="nothing to export"):
        export()
