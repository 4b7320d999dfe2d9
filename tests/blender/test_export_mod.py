"""A whole scene as one mod."""

import hashlib
import json
import shutil

import numpy as np
import pytest
from luanti_obj.cli import main
from luanti_obj.core import read_obj
from luanti_obj.core.findings import Findings

from judging import fields, texture
from support import ROOT, contents, write
from working import enter_collection, hut, part, piece, registered, reopen, save


def files(tmp_path):
    return sorted(path.name for path in contents(tmp_path / "village"))


def test_each_model_is_about_its_own_origin_and_a_shared_image_is_one_file(
    bpy, scenes, village, tmp_path, reports
):
    wood = scenes.grained("Wood", (1, 0.5, 0))
    for x, name in enumerate(("Low Table", "Stool", "Bench")):
        piece(bpy, name, 2 * x, wood)
    assert (sorted(village()), reports()) == (
        ["village:bench", "village:low_table", "village:stool"],
        "",
    )
    models = sorted((tmp_path / "village/models").iterdir())
    assert [path.name for path in models] == [
        f"village_{n}.obj" for n in ("bench", "low_table", "stool")
    ]
    for model in models:
        np.testing.assert_allclose(
            read_obj(model).positions.min(axis=0), (-0.4, -0.5, -0.4), atol=1e-6
        )
    assert [path.name for path in (tmp_path / "village/textures").iterdir()] == ["village_wood.png"]
    before = contents(tmp_path)
    village()
    bpy.ops.luanti_obj.export_again(all_models=True)
    assert contents(tmp_path) == before
    wood.node_tree.nodes.active.image.pixels[:3] = (0, 0, 1)
    bpy.ops.luanti_obj.export_again()
    assert [texture(model)[-1, 0, 2] for model in models] == [255] * 3
    assert main(["check", "--strict", str(tmp_path / "village")]) == 0


def test_recolouring_one_model_leaves_its_former_twin_alone(bpy, village, tmp_path):
    for x, name in enumerate("ab"):
        piece(bpy, name, x, bpy.data.materials.new(name))
    village()
    bpy.data.materials["b"].diffuse_color = (1, 0, 0, 1)
    bpy.ops.luanti_obj.export_again(all_models=True)
    assert [texture(tmp_path / f"village/models/village_{n}.obj")[0, 0, 1] for n in "ab"] == [
        231,
        0,
    ]


def test_renaming_and_removing_clean_up_and_leave_aliases(bpy, village, tmp_path):
    for x, name in enumerate(("Chair", "Lamp", "Stool")):
        piece(bpy, name, x)
    village()
    reopen(bpy, save(bpy, tmp_path / "a.blend"))
    painted = write(tmp_path / "village/textures/village_stool.png", "by hand")
    for name in ("Lamp", "Stool"):
        bpy.data.collections.remove(bpy.data.collections[name])
    village(remove="lamp, Stool")
    for name in ("Seat", "Throne"):
        bpy.data.collections[0].name = name
        assert list(village()) == [f"village:{name.lower()}"]
    ours = [
        "index.lua",
        "register.lua",
        "village_chair.png",
        "village_throne.lua",
        "village_throne.obj",
    ]
    assert files(tmp_path) == sorted(
        [".luanti_obj.json", "init.lua", "mod.conf", painted.name, *ours]
    )
    aliases = json.loads((tmp_path / "village/.luanti_obj.json").read_text())["aliases"]
    assert aliases == {
        "village:chair": "village:throne",
        "village:seat": "village:throne",
        "village:lamp": "air",
        "village:stool": "air",
    }
    bpy.ops.luanti_obj.export_again(all_models=True)
    piece(bpy, "Lamp", 3)
    assert sorted(village()) == ["village:lamp", "village:throne"]
    assert '"village:lamp", "air"' not in (tmp_path / "village/generated/index.lua").read_text()


def test_another_blend_files_models_stay(bpy, village):
    piece(bpy, "Chair", 0)
    village()
    bpy.ops.wm.read_homefile(use_empty=True)
    piece(bpy, "Lamp", 0)
    assert sorted(village()) == ["village:chair", "village:lamp"]


@pytest.mark.parametrize("fault", ["same name", "variant's name", "someone's file", "changed file"])
def test_after_a_refusal_nothing_is_written(bpy, village, tmp_path, fault):
    piece(bpy, "Low Table", 0)
    village()
    piece(bpy, "A New One", 1)
    if fault == "same name":
        piece(bpy, "low_table", 2)
    elif fault == "variant's name":
        piece(bpy, "Low", 2)
        bpy.data.collections["Low"].luanti_obj.variants.add().material = bpy.data.materials.new(
            "Table"
        )
    else:
        write(
            tmp_path
            / f"village/models/village_{'a_new_one' if 'some' in fault else 'low_table'}.obj",
            "mine",
        )
    before = contents(tmp_path)
    with pytest.raises(RuntimeError, match="Rename one" if "name" in fault else "overwrite=True"):
        village()
    assert (contents(tmp_path), bpy.data.collections["A New One"].instance_offset.x) == (before, 0)


def test_a_models_settings(bpy, village, tmp_path):
    piece(bpy, "Lamp", 0)
    stored = bpy.data.collections["Lamp"].luanti_obj
    stored.description, stored.light, stored.is_solid, stored.placement = (
        'A "lamp"\n',
        9,
        False,
        "FIXED",
    )
    village()
    node = fields(tmp_path / "village/models/village_lamp.obj")
    assert (node["light_source"], node["walkable"], "paramtype2" in node) == (9, False, False)
    assert (
        r'description = "A \"lamp\"\010"' in (tmp_path / "village/generated/index.lua").read_text()
    )


@pytest.mark.parametrize(
    ("low", "said"), [((3, 0, 0), "beside its"), ((-0.4, -0.4, -0.4), "buried")]
)
def test_set_origin_mends_where_a_model_stands(bpy, scenes, export, reports, low, said):
    enter_collection(bpy, "It")
    scenes.box("It", low, np.add(low, 0.8))
    export(origin="FLOOR")
    assert said in reports("Warning" if "beside" in said else "Info")
    bpy.ops.luanti_obj.set_origin()
    points = read_obj(export(origin="FLOOR")).positions
    assert (points[:, 1].min(), np.abs(points).max() < 1) == (pytest.approx(-0.5), True)
    assert said not in reports("Info")


def test_a_door_gets_no_warning_and_a_hut_is_a_structure(bpy, scenes, village, tmp_path, reports):
    enter_collection(bpy, "Door")
    scenes.box("Door", (9.5, 0.4, 0), (10.5, 0.5, 2))
    hut(bpy)
    names = village()
    assert (reports(), names["village:door_0_1_0"].drawtype, names["village:hut"].drawtype) == (
        "",
        "mesh",
        "airlike",
    )
    parts = [each for name, each in names.items() if name.startswith("village:hut_")]
    assert len({each.mesh for each in parts}) < 0.6 * len(parts)
    assert main(["check", "--strict", str(tmp_path / "village")]) == 0
    bpy.data.objects.remove(bpy.data.objects["Roof"])
    assert (names["village:hut_0_3_0"].drawtype, village()["village:hut_0_3_0"].drawtype) == (
        "mesh",
        "airlike",
    )
    used = {each.mesh for each in registered(tmp_path / "village").values()} - {""}
    assert {path.name for path in (tmp_path / "village/models").iterdir()} == used


def test_a_structure_has_a_limit(scenes, export):
    scenes.box("Plain", (-40, -40, 0), (40, 40, 0.1))
    with pytest.raises(RuntimeError, match="limit of 2,000"):
        export("m/models/m_plain.obj", target="STRUCTURE")


def test_eight_woods_are_eight_nodes_and_one_file(bpy, scenes, village, tmp_path):
    bpy.context.view_layer.objects.active = piece(bpy, "Chair", 0)
    for number in range(7):
        bpy.ops.luanti_obj.add_variant()
        bpy.data.collections["Chair"].luanti_obj.variants[-1].material = scenes.grained(
            f"Wood {number}", (0, number / 7, 1)
        )
    nodes = village()
    assert (len(nodes), {each.mesh for each in nodes.values()}) == (8, {"village_chair.obj"})
    assert len({each.tiles[0].expression for each in nodes.values()}) == 8
    bpy.ops.luanti_obj.remove_variant(index=0)
    bpy.ops.luanti_obj.export_again()
    assert not [name for name in files(tmp_path) if "wood_0" in name]
    assert (
        '"village:chair_wood_0", "village:chair"'
        in (tmp_path / "village/generated/index.lua").read_text()
    )


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_mod_of_1_0_takes_a_new_model(bpy, addon, export, tmp_path, is_edited):
    mod = shutil.copytree(ROOT / "tests/released/1.0/study", tmp_path / "study")
    init = mod / "init.lua"
    if is_edited:
        init.write_text(mine := init.read_text().replace("study:chair", "study:throne"))
    before = contents(mod / "models") | contents(mod / "textures") | contents(mod / "generated")
    part(bpy, "top")
    export("study/models/study_table.obj", write_mod=True)
    if is_edited:
        assert init.read_text() == mine
        copy_lua = addon("operators.ui.check_and_order_buttons").lua_for
        init.write_text(mine + copy_lua(bpy.context, bpy.context.scene.collection, Findings()))
    assert sorted(registered(mod)) == sorted(
        ["study:throne" if is_edited else "study:chair", "study:table"]
    )
    assert before.items() <= contents(mod).items()


def test_a_cutter_has_no_say_in_where_a_model_stands(bpy, scenes, village):
    source = piece(bpy, "Source", 2).users_collection[0]
    scenes.box("Cutter", (2, 0, -3), (9, 1, 1)).hide_render = True
    enter_collection(bpy, "Stool")
    bpy.ops.object.collection_instance_add(collection="Source")
    bpy.context.scene.collection.children.unlink(source)
    assert list(village()) == ["village:stool"]
    assert bpy.data.collections["Stool"].instance_offset[:] == (2, 0, 0)


def test_a_house_around_the_origin_keeps_that_origin(bpy, scenes, village):
    house = enter_collection(bpy, "House")
    scenes.box("Floor", (-0.5, -0.5, 0), (4.5, 0.5, 0.5))
    village()
    assert house.instance_offset[:] == (0, 0, 0)


def test_the_parts_of_a_structure_that_became_a_node_are_no_longer_drawn(
    bpy, scenes, village, tmp_path
):
    wall = enter_collection(bpy, "Wall")
    box = scenes.box("Wall", (-0.5, -0.5, 0), (3.5, 0.5, 1))
    village()
    box.scale.x, wall.exporters[0].export_properties.target = 0.1, "NODE"
    drawn = {name: each.drawtype for name, each in village().items()}
    assert drawn == {"village:wall": "mesh"} | {
        f"village:wall_{x}_0_0": "airlike" for x in range(4)
    }


def test_a_marked_box_is_shared_out_among_a_structures_parts(bpy, scenes, village):
    enter_collection(bpy, "Wall")
    scenes.box("Wall", (-0.5, -0.5, 0), (3.5, 0.5, 1))
    scenes.box("Box", (0.75, -0.5, 0), (2, 0.5, 1)).luanti_obj.role = "COLLISION"
    solid = {name: each.collision_boxes for name, each in village().items() if each.is_solid}
    assert np.array(solid["village:wall_1_0_0"])[:, ::3].tolist() == [[-0.25, 0.5]]
    assert np.array(solid["village:wall_2_0_0"])[:, ::3].tolist() == [[-0.5, 0]]
    assert "village:wall_0_0_0" not in solid


def test_a_texture_that_is_open_in_blender_is_not_cleaned_up(bpy, village, tmp_path):
    for x, name in enumerate(("Chair", "Lamp")):
        piece(bpy, name, x)
    village()
    opened = tmp_path / "village/textures/village_lamp.png"
    bpy.data.images.load(str(opened)).use_fake_user = True
    bpy.data.collections.remove(bpy.data.collections["Lamp"])
    assert (list(village(remove="lamp")), opened.exists()) == (["village:chair"], True)


def test_a_ledger_cannot_have_a_file_outside_its_mod_removed(bpy, village, tmp_path):
    piece(bpy, "Chair", 0)
    village()
    outside, path = write(tmp_path / "mine.txt", "mine"), tmp_path / "village/.luanti_obj.json"
    ledger = json.loads(path.read_text())
    digest = hashlib.sha256(b"mine").hexdigest()
    ledger["files"]["../mine.txt"] = {"sha256": digest, "model": "village_chair.obj"}
    path.write_text(json.dumps(ledger))
    village()
    assert outside.exists()


@pytest.mark.parametrize(("placement", "height"), [("WALL", 2), ("FACING", 2.25)])
def test_a_wall_piece_keeps_its_height_within_its_node(bpy, scenes, village, placement, height):
    lamp = enter_collection(bpy, "Lamp")
    lamp.luanti_obj.placement = placement
    scenes.box("Lamp", (2.75, 0.25, 2.25), (3.25, 0.5, 2.75))
    village()
    assert lamp.instance_offset[:] == (3, 0, height)
