"""What an entity looks like once it has spawned: its skins and its frame ranges."""

import shutil

import pytest
from luanti_obj.core.findings import Findings
from luanti_obj.core.importer.by_name import prepare_node, registered_in
from luanti_obj.core.importer.from_file import prepare_import
from luanti_obj.core.importer.source_file import ImportOptions
from luanti_obj.core.lua_sandbox import runner
from luanti_obj.core.mod_reader.lookup import Lookup
from luanti_obj.core.options import Target

from support import fault, write

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\ng a\nf 1 2 3\n"
LIBRARY = """
herd = {}
function herd.register(name, def)
    core.register_entity(name, {
        initial_properties = {visual = "mesh", mesh = def.mesh}, animation = def.animation,
        on_activate = function(self)
            self.health = math.random(10, 200)
            self.object:set_properties({
                textures = def.textures[math.random(#def.textures)], visual_size = def.visual_size})
            error("no world")
        end})
end
"""
COW = """herd.register("m:cow", {mesh = "m.obj", visual_size = {x = 3, y = 3},
    textures = {{"a.png"}, {"b.png"}, {"c.png"}}, animation = {walk_start = 2, walk_end = 9}})"""


def model_in(folder, lua, mesh="m.obj", content=TRIANGLE):
    write(folder / "m/mod.conf", "optional_depends = herd\n")
    write(folder / "m/init.lua", lua)
    return write(folder / "m/models" / mesh, content)


def entity(fields, name="m:e"):
    return f'core.register_entity("{name}", {{visual = "mesh", mesh = "m.obj", {fields}}})\n'


def skins(model):
    findings = Findings()
    found = Lookup().definitions_of(model, findings, with_skins=True)
    assert list(findings) == []
    return {each.name: [tile and tile.expression for tile in each.tiles] for each in found}


@pytest.mark.parametrize("library", [LIBRARY, ""], ids=["with its library", "without"])
def test_each_skin_is_offered_but_the_entity_is_listed_once(tmp_path, library):
    model = model_in(tmp_path, library + COW)
    wanted = {"m:cow": ["a.png"], "m:cow (skin 2)": ["b.png"], "m:cow (skin 3)": ["c.png"]}
    assert skins(model) == wanted
    [listed] = registered_in(tmp_path / "m", Lookup(), Findings())
    assert (listed.name, listed.size, listed.animations[0][:3]) == (
        "m:cow",
        (3, 3, 3),
        ("walk", 2, 9),
    )
    assert Lookup().definitions_of(model, Findings()) == [listed]
    imported = prepare_import(model, ImportOptions(), Lookup())
    assert (imported.definition.name, imported.choices) == ("m:cow", list(wanted))
    chosen = prepare_import(model, ImportOptions(definition="m:cow (skin 3)"), Lookup())
    assert chosen.definition.tiles[0].expression == "c.png"


def test_without_its_library_the_slots_tell_skins_from_tiles(tmp_path):
    lua = 'herd:register("m:e", {mesh = "m.obj", textures = {"a.png", "b.png"}})'
    assert skins(model_in(tmp_path / "one", lua)) == {"m:e": ["a.png"], "m:e (skin 2)": ["b.png"]}
    two_slots = model_in(tmp_path / "two", lua, content=TRIANGLE + "g b\nf 3 2 1\n")
    assert skins(two_slots) == {"m:e": ["a.png", "b.png"]}


def test_a_list_is_of_skins_only_if_an_absent_library_would_choose_from_it(tmp_path):
    model = model_in(tmp_path, entity('textures = {"a.png", "b.png"}, on_activate = herd.start'))
    assert skins(model) == {"m:e": ["a.png", "b.png"]}
    write(tmp_path / "m/mod.conf", "depends = herd\n")
    assert skins(model) == {"m:e": ["a.png"], "m:e (skin 2)": ["b.png"]}


def test_a_node_that_is_passed_to_an_absent_library_is_no_entity(tmp_path):
    model_in(tmp_path, 'decor.register("m:n", {mesh = "m.obj", tiles = {"a.png"}, textures = {}})')
    assert registered_in(tmp_path / "m", Lookup(), Findings()) == []


def test_each_of_several_meshes_has_its_own_skins(tmp_path):
    lua = """herd.register("m:e", {meshes = {"big.obj", "m.obj"}, child_mesh = "young.obj",
        mesh_textures = {{"big.png"}, {"a.png"}}, child_textures = {"young.png"}})"""
    assert skins(model_in(tmp_path, lua)) == {"m:e (skin 2)": ["a.png"]}
    assert skins(model_in(tmp_path, lua, "young.obj")) == {"m:e (skin 3)": ["young.png"]}


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("set(math.random(100) == 1 and 'rare.png' or 'a.png')", ["a.png", "rare.png"]),
        ("core.after(0, set, 'a.png')", ["a.png"]),
        ("self.object:set_texture_mod('^b.png')", ["own.png^b.png"]),
        ("set(saved)", ["own.png"]),
        ("set(absent.texture)", ["own.png"]),
        ("self.object:remove() set('a.png')", ["own.png"]),
        ("local n repeat n = math.random(2) until n == 2 set(n .. '.png')", ["2.png"]),
        ("os.execute('true') set('a.png')", ["a.png"]),
    ],
)
def test_what_an_entity_does_as_it_spawns(tmp_path, body, wanted):
    fields = f"""textures = {{"own.png"}}, on_activate = function(self, saved)
        local function set(name) self.object:set_properties({{textures = {{name}}}}) end {body} end"""
    assert [tile for [tile] in skins(model_in(tmp_path, entity(fields))).values()] == wanted


@pytest.mark.parametrize(
    ("body", "others"),
    [
        ("while true do pcall(function() while true do end end) end", "b.png"),
        ("string.find(('a'):rep(200), ('a*'):rep(20) .. 'b')", "a.png"),
        ("local text = ('x'):rep(1e8)", "a.png"),
    ],
)
def test_an_entity_that_runs_wild_loses_no_definition(tmp_path, monkeypatch, body, others):
    monkeypatch.setattr(runner, "_SILENT_SECONDS", 2)
    monkeypatch.setattr(runner, "MAX_MOD_MEMORY", 32 << 20)
    start = 'textures = {"a.png"}, on_activate = function(self)'
    lua = entity(f"{start} {body} end")
    lua += entity(f'{start} self.object:set_properties({{textures = {{"b.png"}}}}) end', "m:f")
    assert skins(model_in(tmp_path, lua)) == {"m:e": ["a.png"], "m:f": [others]}


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        (
            "animations = {die = {range = {x = 5, y = 9}, speed = 12, loop = false},"
            " idle = {range = {x = 5, y = 9}}, walk = {range = {0, 4}}}",
            [("walk", 0, 4, None, True), ("idle", 5, 9, None, True), ("die", 5, 9, 12, False)],
        ),
        (
            "animation = {speed_normal = 15, speed_run = 30, run_start = 1, run_end = 2,"
            " die_start = 3, die_end = 4, die_loop = false, fly_start = 7}",
            [("run", 1, 2, 30, True), ("die", 3, 4, 15, False)],
        ),
        ("animation_speed = 30, child_anims = {sit = {x = 1, y = 2}}", [("child_sit", 1, 2, 30, True)]),
        ("on_step = function() return animations end", [("open", 0, 7, None, True)]),
        (
            "on_activate = function(self) self.object:set_animation({x = 0, y = 8}, 4) end",
            [("default", 0, 8, 4, True)],
        ),
        ("animal = {size = {x = 1, y = 2}}, timers = {fire_start = 1, fire_end = 5}", []),
    ],
)  # fmt: skip
def test_frame_ranges_are_found_by_their_shape(tmp_path, fields, wanted):
    model = model_in(tmp_path, "local animations = {open = {x = 0, y = 7}}\n" + entity(fields))
    [found] = Lookup().definitions_of(model, Findings())
    assert list(found.animations) == wanted


@pytest.mark.parametrize(
    ("library", "run"),
    [
        ("api = {models = {}} function api.add(name, def) api.models[name] = def end", True),
        ("local api = {add = function() end}", True),
        ("", True),
        ("", False),
    ],
)
def test_a_players_model_is_an_entity_with_no_name(tmp_path, library, run):
    lua = f"""{library}
        api.add("hero.b3d", {{textures = {{"a.png"}}, animations = {{sit = {{x = 1, y = 5}}}}}})"""
    [found] = Lookup(run=run).definitions_of(model_in(tmp_path, lua, "hero.b3d"), Findings())
    assert (found.target, found.line, found.size) == (Target.ENTITY, 2, (1, 1, 1))
    assert (found.tiles[0].expression, found.animations[0][:3]) == ("a.png", ("sit", 1, 5))
    assert registered_in(tmp_path / "m", Lookup(), Findings()) == []


def test_a_model_of_any_format_is_found_where_lua_names_it(tmp_path):
    model_in(tmp_path, 'local file = "hero.glb"')
    assert Lookup().mods_naming("hero.glb", tmp_path / "m") == [tmp_path / "m"]


@pytest.mark.parametrize("has_conf", [False, True])
@pytest.mark.parametrize("name", ["m:a", "m:b"])
def test_a_folder_inside_a_mod_is_not_a_mod(tmp_path, name, has_conf):
    mod = shutil.copytree(fault("subfolder-init") / "m", tmp_path / "m")
    start = mod / "part"
    if has_conf:
        start = write(mod / "part/mod.conf", "name = part").parents[1]
    imported = prepare_node(start, name, ImportOptions(), Lookup())
    assert imported.model.slots[0].image == mod / "textures/m.png"


@pytest.mark.parametrize(
    ("case", "name"), [("unknown-api-name", "m:e"), ("modpack-with-mod-conf", "inner:n")]
)
def test_mods_are_taken_as_the_engine_takes_them(case, name):
    assert [each.name for each in registered_in(fault(case), Lookup(), Findings())] == [name]
