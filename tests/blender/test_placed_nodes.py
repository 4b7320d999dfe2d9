"""Importing a node as it stands when placed, and what its materials are called."""

import numpy as np
import pytest
from luanti_obj.core import read_obj

from support import write
from working import png

# It is a node tall along the file's Z, and its back is at -Y.
CHAIR = "v -0.25 -0.5 -0.5\nv 0.125 0 -0.5\nv 0 -0.5 0.5\nf 1 2 3\n"
CANDLE = "v -0.125 -0.5 -0.125\nv 0.125 -0.5 0.125\nv 0 0.25 0\nf 1 2 3\n"
UPRIGHT = [(-0.125, 0, -0.5), (0, 0.5, 0.5), (0.25, 0.5, -0.5)]
UNTURNED = [(-0.125, -0.5, 0), (0, 0.5, -0.5), (0.25, -0.5, -0.5)]


def mod_with(folder, fields, mesh=CHAIR):
    for name in ("wood", "cloth"):
        png(folder / f"m/textures/{name}.png", np.full((2, 2, 3), 200))
    png(folder / "m/textures/palette.png", [[(255, 0, 0), (0, 0, 255)]])
    look = 'drawtype = "mesh", mesh = "m_chair.obj", tiles = {"wood.png", "cloth.png^[invert:r"}'
    lua = f'core.register_node("m:chair", {{{look}, {fields}}})\n'
    write(folder / "m/init.lua", f'{lua}core.register_node("m:still", {{{look}}})')
    return write(folder / "m/models/m_chair.obj", mesh)


def points(added):
    return sorted(vertex.co[:] for vertex in added.data.vertices)


def positions(path):
    return sorted(read_obj(path).positions.tolist())


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ("", UPRIGHT),
        ("selection_box = {type = 'wallmounted', wall_side = {-.5, 0, 0, 0, .5, .5}}", UPRIGHT),
        ("selection_box = {type = 'wallmounted', wall_bottom = {-.5, 0, 0, 0, .5, .5}}", UNTURNED),
        ("node_box = {type = 'wallmounted', wall_side = {-.5, 0, 0, 0, .5, .5}}", UPRIGHT),
        ("place_param2 = 1", UNTURNED),
    ],
)
def test_a_wallmounted_model_stands_as_placed(load, tmp_path, fields, wanted):
    assert points(load(mod_with(tmp_path, f"paramtype2 = 'wallmounted', {fields}"))) == wanted


def test_a_wallmounted_post_stays_on_the_floor(load, tmp_path):
    assert load(mod_with(tmp_path, "paramtype2 = 'wallmounted'", CANDLE)).dimensions.z == 0.75


@pytest.mark.parametrize("origin", ["CENTER", "FLOOR"])
def test_only_its_own_mod_gets_the_model_unturned(bpy, load, village, tmp_path, origin):
    box = "selection_box = {type = 'fixed', fixed = {-.5, -.5, -.5, .5, 0, .25}}"
    fields = f"paramtype2 = 'colorwallmounted', palette = 'palette.png', place_param2 = 128, {box}"
    file = mod_with(tmp_path, fields)
    original = positions(file)
    added = load(file, definition="m:chair", origin=origin)
    added.users_collection[0].luanti_obj.in_mod = "YES"
    [copy] = village().values()
    in_game = sorted([-x, z, y] for x, y, z in UPRIGHT)
    assert positions(tmp_path / "village/models" / copy.mesh) == in_game
    assert copy.selection_boxes == ((-0.5, -0.5, 0, 0.5, 0.25, 0.5),)
    assert (copy.fields["paramtype2"], copy.tiles[0].extras) == ("facedir", {"color": "#0000ff"})

    added.location.z += 0.25
    bpy.ops.luanti_obj.export_mod(directory=str(tmp_path / "m"))
    assert positions(file) == [[x, y, z + 0.25] for x, y, z in original]


def test_export_again_writes_it_back_unturned(bpy, load, tmp_path):
    file = mod_with(tmp_path, "paramtype2 = 'wallmounted'")
    original = positions(file)
    load(file, definition="m:chair").location.z += 0.25
    bpy.ops.luanti_obj.export_again()
    assert positions(file) == [[x, y, z + 0.25] for x, y, z in original]


def test_show_as_turns_the_model(bpy, load, tmp_path):
    added = load(mod_with(tmp_path, "paramtype2 = 'wallmounted'"), definition="m:chair")
    for name, wanted in (("m:still", UNTURNED), ("m:chair", UPRIGHT)):
        bpy.ops.luanti_obj.use_definition(definition=name)
        assert points(added) == wanted


@pytest.mark.parametrize(
    ("headings", "names"),
    [
        (["g 1", "g 2", "g 3"], ["wood", "cloth", "cloth_2"]),
        (["g Brush.001", "g seat", "g 3\nusemtl legs"], ["wood", "seat", "legs"]),
    ],
)
def test_materials_are_not_named_by_numbers(load, export, tmp_path, headings, names):
    text = CHAIR.replace("f 1 2 3\n", "") + "".join(f"{each}\nf 1 2 3\n" for each in headings)
    added = load(mod_with(tmp_path, "", text))
    assert [material.name for material in added.data.materials] == names
    assert [slot.name for slot in read_obj(export()).slots] == names


@pytest.mark.parametrize(
    ("lua", "message"),
    [
        ('node("m:a", {drawtype = "airlike"})', "has no shape: it is airlike"),
        ('entity("m:a", {visual = "wielditem"})', "has no shape of its own"),
        ('entity("m:a", {visual = "mesh", mesh = "a.x"})', r"\(\.x\) files cannot be imported"),
    ],
)
def test_what_cannot_be_imported_gets_a_plain_message(bpy, tmp_path, lua, message):
    write(tmp_path / "m/init.lua", f"core.register_{lua}")
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.import_scene.luanti_node(directory=str(tmp_path / "m"), name="a")
