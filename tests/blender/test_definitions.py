"""Importing what a mod registers, switching between definitions, and exporting tiles again."""

import numpy as np
import pytest
from luanti_obj.core import read_obj

from extension import MODULE
from judging import cycles_picture, fields, texture
from support import contents, corpus, names, write
from working import QUADS, pixels_of, png

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


@pytest.fixture
def mod(tmp_path):
    def make(*definitions):
        png(tmp_path / "m/textures/m_red.png", np.full((2, 2, 4), RED))
        png(tmp_path / "m/textures/m_white.png", np.full((2, 2, 4), 255))
        line = 'core.register_node("m:n{}", {{drawtype = "mesh", mesh = "m" .. ".obj", {}}})\n'
        write(
            tmp_path / "m/init.lua", "".join(line.format(*each) for each in enumerate(definitions))
        )
        return write(tmp_path / "m/models/m.obj", QUADS)

    return make


@pytest.fixture
def colors(bpy, nodes, tmp_path):
    """What each of an object's materials shows, as bytes."""

    def of(member):
        materials, found = list(member.data.materials), []
        for material in materials:
            panel = nodes.panel(material)
            panel.location.z = 50
            picture = cycles_picture(tmp_path / "c.png", (4, 4), (0, -3, 50), width=0.9)
            found.append(tuple(np.rint(picture[1, 1] * 255).astype(int).tolist()))
            bpy.data.meshes.remove(panel.data)
        return found

    return of


def fault(name):
    [model] = corpus(f"faults/{name}").rglob("*.obj")
    return model


def test_tile_colour(load, colors):
    assert colors(load(fault("tile-colour"))) == [(0, 128, 0, 255)]


@pytest.mark.parametrize("name", ["joined-mesh-name", "stray-visual", "suffix-added-later"])
def test_a_textured_node(load, colors, name):
    added = load(model := fault(name))
    [image] = model.parents[1].glob("textures/*")
    assert colors(added)[0][:3] == tuple(pixels_of(image)[0, 0, :3])
    assert max(added.dimensions) == pytest.approx(np.ptp(read_obj(model).positions, axis=0).max())


def test_joined_overlay(load):
    model = fault("joined-overlay")
    under, over = (pixels_of(model.parents[1] / f"textures/overlay_{n}.png") for n in "ab")
    stacked = np.where(over[..., 3:] > 0, over, under)
    brighter = np.dstack([(127.5 + stacked[..., :3] / 2).astype(int), stacked[..., 3]])
    images = [material.luanti_obj.image for material in load(model).data.materials]
    shown = [np.rint(np.reshape(image.pixels, stacked.shape)[::-1] * 255) for image in images]
    np.testing.assert_array_equal(shown, [stacked, stacked, brighter])


def test_negative_size_is_applied_and_undone(load, export):
    model = fault("negative-size")
    points = np.array([vertex.co for vertex in load(model).data.vertices])
    np.testing.assert_allclose(
        points, read_obj(model).positions[:, (0, 2, 1)] * (0.5, -0.5, -0.5), atol=1e-6
    )
    again = export("neg/models/neg_n.obj", write_mod=True, triangulate=False)
    np.testing.assert_allclose(read_obj(again).positions, read_obj(model).positions, atol=1e-6)
    assert fields(again)["visual_size"] == dict.fromkeys("xyz", -5)


def test_a_node_is_opaque_unless_it_says_otherwise(load):
    [material] = load(fault("check-no-alpha")).data.materials
    assert not material.node_tree.nodes["Principled BSDF"].inputs["Alpha"].is_linked


def test_an_untouched_tile_goes_back_with_all_its_fields(mod, load, export, reports):
    tinted = '{name = "m_white.png", color = {r = 1, g = 2, b = 3}, align_style = "world"}'
    composed = '"m_red.png^(m_white.png^[opacity:9)"'
    load(mod(f'tiles = {{{tinted}, {composed}}}, overlay_tiles = {{"", "m_red.png"}}'))
    model = export("other/models/other.obj", write_mod=True)
    lua = (model.parents[1] / "generated/other.lua").read_text()
    assert tinted in lua and composed in lua and 'overlay_tiles = {"", "m_red.png"}' in lua
    assert (sorted(path.name for path in model.parents[1].glob("textures/*")), reports()) == (
        ["other_other_icon.png"],
        "",
    )
    assert "depends = m" in (model.parents[1] / "mod.conf").read_text()
    entity = fields(export("e/models/e.obj", write_mod=True, target="ENTITY"))
    assert entity["textures"][0] == "m_white.png^[multiply:#010203"


def test_a_tinted_tile_can_be_painted(bpy, mod, load, tmp_path):
    image = load(mod('tiles = {"m_white.png"}, color = "blue"')).active_material.luanti_obj.image
    image.pixels[:4] = (0, 0, 0, 1)
    bpy.ops.luanti_obj.export_again()
    assert pixels_of(tmp_path / "m/textures/m_white.png")[-1].tolist() == [
        [0, 0, 0, 255],
        [255] * 4,
    ]


@pytest.mark.parametrize("change", ["tint", "unlinked tint", "paint"])
def test_a_changed_tile_is_exported_as_it_now_looks(mod, load, export, reports, change):
    tile = '"m_red.png^m_red.png"' if change == "paint" else '"m_white.png^[multiply:red"'
    material = load(mod(f"tiles = {{{tile}}}")).active_material
    tree = material.node_tree
    if change == "paint":
        material.luanti_obj.image.pixels = [0, 0, 1, 1] * 4
        export()
        assert "without the changes made here" in reports()
    elif change == "tint":
        tree.nodes["Luanti Tile"].inputs["Multiply"].default_value = (0, 0, 1)
    else:
        tree.links.new(tree.nodes.active.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    model = export("m/models/m_new.obj", write_mod=True)
    assert "^" not in fields(model)["tiles"][0]
    assert tuple(texture(model)[0, 0]) == ((255,) * 4 if change == "unlinked tint" else BLUE)


def test_boxes_arrive_as_marked_objects_and_go_back(bpy, mod, load, export):
    low, high = [-0.5, -0.5, -0.25, 0.5, 0, 0.5], [0, 0, 0, 0.25, 0.5, 0.5]
    boxes = "collision_box = {{type = 'fixed', fixed = {{{0}, {1}}}}}, selection_box = {{type = 'fixed', fixed = {0}}}"
    literals = (str(box).replace("[", "{").replace("]", "}") for box in (low, high))
    added = load(mod("tiles = {'m_red.png'}, " + boxes.format(*literals)), origin="FLOOR")
    assert bpy.context.selected_objects == [added]
    assert sorted(box.luanti_obj.role for box in added.children) == ["COLLISION"] * 2 + [
        "SELECTION"
    ]
    node = fields(export("n/models/n.obj", write_mod=True))
    assert (node["collision_box"]["fixed"], node["selection_box"]["fixed"]) == ([low, high], [low])


def test_the_sidebar_switches_between_definitions(bpy, mod, load, colors):
    box = "selection_box = {type = 'regular'}"
    model = mod(
        "tiles = {'m_red.png'}",
        f"tiles = {{'m_white.png'}}, color = 'blue', visual_scale = 2, {box}",
    )
    added, before = load(model), read_obj(model).positions
    assert added.users_collection[0].luanti_obj.definitions == "m:n0\nm:n1"
    bpy.ops.luanti_obj.use_definition(definition="m:n1")
    bpy.context.view_layer.update()
    assert (colors(added), max(added.dimensions), len(added.children)) == ([BLUE] * 2, 1, 1)
    bpy.ops.luanti_obj.export_again()
    assert (names(model), read_obj(model).positions.tolist()) == (
        ["part1", "part2"],
        before.tolist(),
    )
    bpy.ops.luanti_obj.use_definition(definition="m:n0")
    assert (colors(added), added.children, len(bpy.data.materials)) == ([RED] * 2, (), 2)
    assert colors(load(model, definition="m:n1")) == [BLUE] * 2
    with pytest.raises(RuntimeError, match="m:n0, m:n1 do"):
        load(model, definition="m:other")


def test_the_preference_turns_running_off(bpy, mod, load, reports):
    preferences = bpy.context.preferences.addons[MODULE].preferences
    preferences.run_mods = False
    try:
        assert not load(mod("tiles = {'m_red.png'}")).active_material.luanti_obj.image
    finally:
        preferences.run_mods = True
    assert "without running the mod" in reports("Info")


def test_a_model_still_imports_from_a_mod_that_never_ends(mod, load, colors, tmp_path, reports):
    model = mod("tiles = {'m_red.png', 'M_Red.png'}")
    write(tmp_path / "m/init.lua", (tmp_path / "m/init.lua").read_text() + "while true do end")
    added, said = load(model), reports()
    assert "was stopped" in said and 'so write "m_red.png"' in said
    assert colors(added)[0] == RED


def test_a_node_box_becomes_a_mesh_with_six_tiles(bpy, mod, export, addon, tmp_path):
    folder = mod().parents[1]
    boxes = "{{-0.5, -0.5, -0.5, 0.5, 0, 0.5}, {-0.5, 0, 0, 0.5, 0.5, 0.5}}"
    lua = f'core.register_node("m:stair", {{drawtype = "nodebox", tiles = {{"m_white.png", "m_red.png"}}, node_box = {{type = "fixed", fixed = {boxes}}}}})'
    write(folder / "init.lua", lua + ' core.register_node("m:gas", {drawtype = "airlike"})')
    before = contents(folder)
    bpy.ops.import_scene.luanti_node(directory=str(folder), name="m:stair")
    model = export("n/models/n_stair.obj", write_mod=True)
    assert names(model) == ["Top", "Bottom", "Right", "Left", "Back", "Front"]
    assert [tile["name"] for tile in fields(model)["tiles"]] == ["m_white.png"] + ["m_red.png"] * 5
    assert contents(folder) == before
    collection, findings = bpy.data.collections["m_stair"], addon("core.findings").Findings()
    copied = addon("operators.ui.check_and_order_buttons").lua_for(
        bpy.context, collection, findings, node_box=True
    )
    assert 'drawtype = "nodebox"' in copied and f"fixed = {boxes}" in copied
    for name, reason in (("m:gas", "airlike"), ("m:stairs", "it has m:stair")):
        with pytest.raises(RuntimeError, match=reason):
            bpy.ops.import_scene.luanti_node(directory=str(folder), name=name)


def test_a_muted_tint_is_not_exported(mod, load, export):
    material = load(mod('tiles = {"m_white.png^[multiply:#ff0000"}')).data.materials[0]
    material.node_tree.nodes["Luanti Tile"].mute = True
    model = export("n/models/n_it.obj", write_mod=True)
    first_tile = (model.parents[1] / "generated/n_it.lua").read_text().split('"m_white.png')[1]
    assert first_tile.startswith('"')
