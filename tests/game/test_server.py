import re
import shutil

import pytest
from luanti_obj.core.lua.serializer import to_lua

import game
import survey
from support import contents, need

RAYS = """
core.set_node(vector.new(0, 0, 0), {name = "study:seat"})
core.add_entity(vector.new(0, 0, 3), "study:seat")
local function height(x, z)
    local hit = core.raycast(vector.new(x, 2, z), vector.new(x, -2, z), true):next()
    return hit and hit.intersection_point.y or "missed"
end
return {seat = height(0.3, -0.1), back = height(0.3, 0.4), gap = height(-0.3, -0.1),
    entity = height(0.3, 3), entity_gap = height(-0.3, 3)}
"""


def complaints(log):
    return [
        line for line in log.splitlines() if re.search("WARNING|ERROR", line) and "study" in line
    ]


def test_rays_hit_the_seat_and_miss_the_gap_beside_it(scenes, export, tmp_path):
    scenes.box("Seat", (0.125, -0.5, 0), (0.5, 0.25, 0.25))
    scenes.box("Back", (0.125, 0.25, 0), (0.5, 0.5, 0.875))
    export(
        "study/models/study_seat.obj", write_mod=True, target="BOTH", origin="FLOOR", boxes="FIT"
    )
    hits, log = game.ask_server(tmp_path / "run", [tmp_path / "study"], RAYS)
    assert (hits["seat"], hits["back"], hits["entity"]) == pytest.approx((-0.25, 0.375, 0.375))
    assert hits["gap"] == hits["entity_gap"] == "missed"
    assert complaints(log) == []


@pytest.mark.parametrize(("scene", "target"), [("chair", "NODE"), ("boat", "ENTITY")])
def test_the_server_loads_the_mod_without_complaint(scenes, export, tmp_path, scene, target):
    getattr(scenes, scene)()
    export("study/models/study_it.obj", write_mod=True, target=target, origin="FLOOR")
    stage = """local entity = core.registered_entities["study:it"]
        return (entity and entity.initial_properties or core.registered_nodes["study:it"]).mesh"""
    mesh, log = game.ask_server(tmp_path / "run", [tmp_path / "study"], stage)
    assert (mesh, complaints(log)) == ("study_it.obj", [])


def test_any_name_gives_valid_lua_inside_the_mod(scenes, export, tmp_path):
    names = ['"); error("', "]] --", "a\nb\\", "../../up", "木材", "Дерево"]
    for number, name in enumerate(names):
        scenes.box(name, (0, 0, 0), (1, 1, 1), scenes.grained(name, (number / 6, 0, 0)))
    mod = export('My "Mod" ]]\n木/models/End-1.v2.obj', write_mod=True).parents[1]
    assert all(mod in path.parents for path in contents(tmp_path))
    stage = f"""for name, def in pairs(core.registered_nodes) do
        if def.mesh then return {{name, def.tiles, {to_lua(names)}}} end end"""
    (name, tiles, echoed), _ = game.ask_server(tmp_path / "run", [mod], stage)
    assert (name, echoed) == ("my_mod_u6728:end_1_v2", names)
    assert sorted(tiles) == sorted(
        path.name for path in (mod / "textures").iterdir() if "icon" not in path.name
    )
    assert all(re.fullmatch(r"my_mod_u6728_\w+\.png", tile, re.ASCII) for tile in tiles)
    assert len(tiles) == 6


@pytest.mark.parametrize("write_mod", [True, False])
def test_copied_lua_registers_the_model(bpy, scenes, export, addon, tmp_path, write_mod):
    scenes.chair()
    export("study/models/study_chair.obj", write_mod=True)
    export("study/models/study_chair.obj", write_mod=write_mod)
    assert bpy.ops.luanti_obj.copy_lua() == {"FINISHED"}
    # Without a window there is no clipboard to read back.
    findings = addon("core.findings").Findings()
    lua = addon("operators.ui.check_and_order_buttons").lua_for(
        bpy.context, bpy.context.collection, findings
    )
    (tmp_path / "study/init.lua").write_text(lua)
    assert ("dofile" in lua) == write_mod
    if not write_mod:
        shutil.rmtree(tmp_path / "study/generated")
    tiles, _ = game.ask_server(
        tmp_path / "run", [tmp_path / "study"], 'return core.registered_nodes["study:chair"].tiles'
    )
    assert tiles == [f"study_chair_{name}.png" for name in ("wood", "paint", "cushion")]


def test_the_runner_agrees_with_a_server_on_every_definition(tmp_path):
    need(all(folder.is_dir() for folder in survey.DEBIAN_MODS), "Debian's mesecons and xdecor")
    theirs = survey.registered_by_a_server(tmp_path, survey.DEBIAN_MODS)
    ours = survey.registered_by_us(tmp_path / "world/game")
    assert len(theirs) > 1000
    assert ours.keys() == theirs.keys()
    assert {
        key: wrong for key in theirs if (wrong := survey.differences(ours[key], theirs[key]))
    } == {}


@pytest.mark.parametrize("target", ["NODE", "ENTITY", "BOTH"])
def test_copied_lua_registers_just_what_the_index_does(
    bpy, scenes, export, addon, tmp_path, target
):
    scenes.chair()
    stored = bpy.context.collection.luanti_obj
    stored.description, stored.is_solid, stored.placement = "A ghost's chair", False, "WALL"
    stage = """local node, entity = core.registered_nodes["study:chair"], core.registered_entities["study:chair"]
        local item = core.registered_items["study:chair_item"]
        return {
            node = node and {node.description, node.groups, node.walkable, node.on_place ~= core.nodedef_default.on_place},
            entity = entity and {entity.initial_properties.physical, item.description},
        }"""
    export("study/models/study_chair.obj", write_mod=True, target=target)
    by_index, _ = game.ask_server(tmp_path / "first", [tmp_path / "study"], stage)
    export("study/models/study_chair.obj", write_mod=False, target=target)
    findings = addon("core.findings").Findings()
    lua_for = addon("operators.ui.check_and_order_buttons").lua_for
    (tmp_path / "study/init.lua").write_text(lua_for(bpy.context, bpy.context.collection, findings))
    pasted, log = game.ask_server(tmp_path / "second", [tmp_path / "study"], stage)
    assert (pasted, complaints(log)) == (by_index, [])
    assert pasted.get("entity", [False, "A ghost's chair"]) == [False, "A ghost's chair"]
