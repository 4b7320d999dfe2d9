import numpy as np
import pytest
from luanti_obj.core import check_obj, load_as_luanti, read_obj

from support import codes, contents, names, signed_volume, write


def slots(path):
    return load_as_luanti(path).slots


def cube(scenes, name="Cube", *materials):
    import bpy

    made = [bpy.data.materials.get(m) or bpy.data.materials.new(m) for m in materials]
    return scenes.box(name, (0, 0, 0), (0.125, 0.25, 0.375), *made)


def test_the_chair(scenes, export, reports):
    scenes.chair()
    path = export(origin="FLOOR")
    assert reports("Info").endswith("Tiles: 1 Wood, 2 Paint, 3 Cushion")
    wood, back, seat = slots(path)
    assert (wood.triangles, back.triangles, seat.triangles) == (72, 12, 12)
    assert wood.bbox.tolist() == [[-0.4375, -0.5, -0.375], [0.4375, 0.1875, 0.375]]
    assert back.bbox[:, 2].tolist() == [0.25, 0.375], "the player who places it is towards -Z"
    assert check_obj(path) == []


def test_the_boat(scenes, export):
    scenes.boat()
    hull, mast, sail = slots(export(target="ENTITY", origin="FLOOR"))
    assert (hull.name, mast.name, sail.name) == ("Planks", "Mast", "Canvas")
    assert hull.bbox.tolist() == [[-5, -5, -10], [5, -1.25, 10]]
    assert np.abs(hull.positions[hull.positions[:, 2] > 0, 0]).max() == 0.75, "the bow is at +Z"


def test_export_changes_nothing_and_ignores_the_selection(bpy, scenes, export):
    def state():
        per_object = [
            (o.name, o.select_get(), o.mode, len(o.data.vertices)) for o in bpy.data.objects
        ]
        return per_object, bpy.context.object, len(bpy.data.meshes), len(bpy.data.scenes)

    scenes.chair()
    first = export().read_bytes()
    bpy.context.view_layer.objects.active = bpy.data.objects["Seat"]
    bpy.ops.object.mode_set(mode="EDIT")
    before = state()
    assert export().read_bytes() == first
    assert state() == before


def test_visible_selected_or_collection(bpy, scenes, export):
    for name in "ABCD":
        cube(scenes, name, name.lower())
    group = bpy.data.collections.new("Group")
    bpy.context.collection.children.link(group)
    group.objects.link(bpy.data.objects["C"])
    bpy.data.objects["B"].select_set(True)
    bpy.data.objects["D"].hide_set(True)
    bpy.ops.object.camera_add()
    bpy.data.objects["B"].select_set(True)
    assert names(export()) == ["a", "b", "c"]
    assert names(export(export_selected_objects=True)) == ["b"]
    assert names(export(collection="Group")) == ["c"]
    with pytest.raises(RuntimeError, match='no collection named "Other"'):
        export(collection="Other")


@pytest.mark.parametrize("how", ["hide_viewport", "exclude", "disable"])
def test_a_hidden_collection_can_be_exported(bpy, scenes, export, how):
    group = bpy.data.collections.new("Group")
    bpy.context.collection.children.link(group)
    layer = bpy.context.view_layer.layer_collection.children["Group"]
    bpy.context.view_layer.active_layer_collection = layer
    scenes.chair()
    shown = export(collection="Group").read_bytes()
    setattr(*((group, "hide_viewport") if how == "disable" else (layer, how)), True)
    assert export(collection="Group").read_bytes() == shown
    assert len(bpy.data.scenes) == 1


def test_changes_still_in_edit_mode(bpy, export):
    bpy.ops.mesh.primitive_cube_add(size=1, enter_editmode=True)
    import bmesh

    for vertex in bmesh.from_edit_mesh(bpy.context.object.data).verts:
        vertex.co.z += 1
    for apply_modifiers in (True, False):
        assert slots(export(apply_modifiers=apply_modifiers))[0].bbox[:, 1].tolist() == [0.5, 1.5]
    assert bpy.context.mode == "EDIT_MESH"


def instancing_modifier(bpy, owner, instanced):
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = (
        "NodeGroupInput",
        "GeometryNodeObjectInfo",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    start, info, scatter, end = map(tree.nodes.new, kinds)
    info.inputs["Object"].default_value = instanced
    tree.links.new(start.outputs[0], scatter.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], end.inputs[0])
    owner.modifiers.new("Scatter", "NODES").node_group = tree


def test_geometry_nodes_and_modifiers_off(bpy, scenes, export):
    stud = cube(scenes, "Stud", "iron")
    stud.hide_set(True)
    instancing_modifier(bpy, cube(scenes, "Cube", "oak"), stud)
    assert [(slot.name, slot.triangles) for slot in slots(export())] == [("iron", 96)]
    assert [(s.name, s.triangles) for s in slots(export(apply_modifiers=False))] == [("oak", 12)]


@pytest.mark.parametrize("apply_modifiers", [True, False])
def test_collection_instances_text_and_curves_come_once(bpy, scenes, export, apply_modifiers):
    bpy.ops.object.text_add()
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.bevel_depth = 0.1
    bpy.ops.object.metaball_add()
    cube(scenes)
    once = read_obj(export(apply_modifiers=apply_modifiers)).face_count
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert once == sum(
        len(o.evaluated_get(depsgraph).to_mesh().loop_triangles) for o in bpy.data.objects
    )
    parts = bpy.data.collections.new("Parts")
    for name in ("Text", "Cube"):
        parts.objects.link(bpy.data.objects[name])
    extra = sum(len(o.evaluated_get(depsgraph).to_mesh().loop_triangles) for o in parts.objects)
    bpy.ops.object.collection_instance_add(collection="Parts", location=(0, 0, 9))
    model = read_obj(export(apply_modifiers=apply_modifiers))
    assert model.face_count == once + extra
    assert model.positions[:, 1].max() == 9.375


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-1, -2, 1), (1, 3, -0.5)])
def test_mirrored_and_stretched_objects_face_outward(scenes, export, scale):
    added = scenes.sheet("Slope", [(1, 0, 0), (0, 1, 0), (0, 0, 1)])
    added.scale = scale
    [slot] = slots(export())
    a, b, c = slot.positions[slot.indices[0]]
    normal = np.cross(b - a, c - a)
    np.testing.assert_allclose(slot.normals, [normal / np.linalg.norm(normal)] * 3, atol=1e-4)
    assert signed_volume(slot) > 0


def test_one_slot_for_each_material_across_objects(bpy, scenes, export):
    second, first = cube(scenes, "B", "oak", "iron"), cube(scenes, "A", "unused", "iron")
    first.data.polygons.foreach_set("material_index", [1] * 6)
    second.data.polygons[0].material_index = 7  # Blender shows the last material for this
    cube(scenes, "C")
    linked = cube(scenes, "D", "oak").material_slots[0]
    linked.link = "OBJECT"
    linked.material = bpy.data.materials.new("gold")
    for groups in ("G", "G_USEMTL"):
        found = [(slot.name, slot.triangles) for slot in slots(export(groups=groups))]
        assert found == [("iron", 14), ("oak", 10), ("default", 12), ("gold", 12)]


def test_the_render_uv_map_is_used(scenes, export):
    mesh = cube(scenes).data
    second = mesh.uv_layers.new(name="Second")
    second.uv.foreach_set("vector", [0.25] * 48)
    second.active_render = True
    mesh.uv_layers.active_index = 0
    assert read_obj(export()).uvs.tolist() == [[0.25, 0.25]]
    assert read_obj(export(flip_v=True)).uvs.tolist() == [[0.25, 0.75]]


def test_missing_uvs_matter_only_with_an_image(scenes, export, reports):
    added = scenes.sheet("Leaf", [(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    export()
    assert reports() == ""
    added.data.materials.append(scenes.grained("Green", (0, 1, 0)))
    export()
    assert 'Object "Leaf": UVs are missing' in reports()


@pytest.mark.parametrize("triangulate", [True, False])
def test_faces_are_cut_as_the_viewport_shows_them(scenes, export, triangulate):
    scenes.sheet("Arrow", [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)])
    bent = scenes.sheet("Bent", [(0, 0, 1), (1, 0, 0), (2, 1, 1), (1, 2, 0), (0, 1, 0)])
    scenes.sheet("Square", [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    path = export(triangulate=triangulate)
    assert slots(path)[0].area == pytest.approx(
        4 + sum(t.area for t in bent.data.loop_triangles) + 1
    )
    assert read_obj(path).face_sizes[-1] == (3 if triangulate else 4)
    assert "folded-face" not in codes(check_obj(path))


def test_an_oversized_slot_is_split(bpy, scenes, export, reports):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=260, y_subdivisions=260)
    cube(scenes, "Last", "iron")
    found = slots(export())
    assert [slot.name for slot in found] == ["default", "iron", "default_2"]
    assert found[0].vertices <= 65_535
    assert found[0].triangles + found[2].triangles == 260 * 260 * 2
    assert "tile 3 must repeat tile 1" in reports()


def test_refusals_leave_the_earlier_file(bpy, scenes, export, tmp_path):
    def refused(pattern, name="model.obj", **options):
        with pytest.raises(RuntimeError, match=pattern):
            export(name, **options)
        assert contents(tmp_path) == {earlier: b"earlier"}

    earlier = write(tmp_path / "model.obj", "earlier")
    refused("nothing to export")
    added = cube(scenes)
    refused("cannot load a file named", "my model.obj")
    refused("Cannot write", "absent/model.obj")
    refused("inside a models folder", write_mod=True)
    added.data.attributes["position"].data.foreach_set("vector", [np.nan] + [0] * 23)
    added.data.update()
    refused('Object "Cube": A position is not a finite number')
    bpy.data.objects.remove(added)
    for name in "abcdefg":
        cube(scenes, name, name)
    refused("7 slots and a node takes 6.*Merge materials")
    refused("7 slots", target="BOTH")
    assert len(slots(export(target="ENTITY"))) == 7


def test_what_the_game_shows_differently_is_reported(bpy, scenes, export, reports):
    material = scenes.grained("Wood", (1, 1, 1))
    added = scenes.box("Plank", (0, 0, 0), (1, 1, 1), material)
    export()
    assert "floats half a node" in reports("Info")
    tree = material.node_tree
    mapping = tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Scale"].default_value = (4, 4, 4)
    tree.links.new(mapping.outputs[0], tree.nodes["Image Texture"].inputs[0])
    added.data.flip_normals()
    added.location.x = 2
    export()
    warnings = reports()
    assert all(
        words in warnings for words in ("way its image is mapped", "inside out", "3 nodes from")
    )


def test_instances_of_a_mesh_that_is_in_edit_mode(bpy, scenes, export):
    stud = bpy.context.view_layer.objects.active = cube(scenes, "Stud", "iron")
    instancing_modifier(bpy, cube(scenes, "Cube"), stud)
    before = export().read_bytes()
    bpy.ops.object.mode_set(mode="EDIT")
    assert export().read_bytes() == before
    assert len(bpy.data.meshes) == 2


def test_multires_in_sculpt_mode(bpy, export):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.modifiers.new("Multires", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Multires")
    bpy.ops.object.mode_set(mode="SCULPT")
    assert (slots(export())[0].triangles, bpy.context.mode) == (48, "SCULPT")


def test_a_hidden_models_disabled_parts_stay_out(bpy, scenes, export):
    door, cutters = bpy.data.collections.new("Door"), bpy.data.collections.new("Cutters")
    bpy.context.collection.children.link(door)
    door.children.link(cutters)
    for collection, name in ((door, "leaf"), (cutters, "cutter")):
        collection.objects.link(cube(scenes, name, name))
        bpy.context.collection.objects.unlink(bpy.data.objects[name])
    door.hide_viewport = cutters.hide_viewport = True
    assert names(export(collection="Door")) == ["leaf"]


@pytest.mark.parametrize("change", ["alpha", "mix", "extension"])
def test_materials_that_the_game_cannot_show(scenes, export, reports, change):
    material = scenes.grained("Wood", (1, 1, 1))
    mesh = scenes.box("Plank", (0, 0, -1), (1, 1, 0), material).data
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes["Image Texture"].extension = "CLIP"
    export()
    assert reports() == ""
    if change == "alpha":
        nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.3
    elif change == "mix":
        mix = nodes.new("ShaderNodeMixShader")
        links.new(nodes.new("ShaderNodeBsdfDiffuse").outputs[0], mix.inputs[1])
        links.new(nodes["Principled BSDF"].outputs[0], mix.inputs[2])
        links.new(mix.outputs[0], nodes["Material Output"].inputs[0])
    else:
        mesh.uv_layers[0].uv[0].vector = (2, 2)
    export()
    assert change in reports().lower()
