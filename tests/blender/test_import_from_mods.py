import shutil
from pathlib import Path

import numpy as np
import pytest
from luanti_obj.core import read_obj
from PIL import Image

from support import DEBIAN_DATA, contents, corner_values, groups, need, write


def make_game(folder, lua, slots=3):
    write(folder / "game.conf", "")
    write(folder / "mods/art/mod.conf", "name = art")
    write(folder / "mods/pack/modpack.conf", "")
    write(folder / "mods/pack/own/init.lua", lua)
    for path in ("mods/art/textures/deep/a.png", "mods/pack/own/textures/b.png"):
        Image.new("RGBA", (2, 2)).save(write(folder / path, ""))
    return write(folder / "mods/pack/own/models/m.obj", groups(slots))


def image_nodes(added):
    trees = [material.node_tree for material in added.data.materials]
    return [
        next((n for n in tree.nodes if n.type == "TEX_IMAGE"), None) if tree else None
        for tree in trees
    ]


def images(added):
    return [node and Path(node.image.filepath).name for node in image_nodes(added)]


def test_tiles_come_from_the_lua_and_the_last_repeats(load, tmp_path):
    added = load(
        make_game(
            tmp_path, 'f{mesh = "m.obj", tiles = {"a.png", "b.png"}, use_texture_alpha = true}'
        )
    )
    assert images(added) == ["a.png", "b.png", "b.png"]
    assert all(
        node.interpolation == "Closest" and node.outputs["Alpha"].links
        for node in image_nodes(added)
    )
    assert not added.data.materials[0].use_backface_culling


def test_what_is_computed_stays_blank_and_is_reported(load, tmp_path, reports):
    added = load(make_game(tmp_path, 'f{mesh = "m.obj", tiles = {"a.png", name .. ".png"}}'))
    assert images(added) == ["a.png", None, None]
    assert "computed when the mod runs" in reports("Info")


def test_the_first_definition_with_a_literal_tile_is_taken(load, tmp_path, reports):
    model = make_game(tmp_path, 'f{mesh = "m.obj", tiles = {"a.png"}}', slots=1)
    write(model.parents[1] / "a.lua", 'f{mesh = "m.obj", tiles = tiles}')
    write(model.parents[1] / "b.lua", 'f{mesh = "m.obj", tiles = {"b.png"}}')
    assert images(load(model)) == ["b.png"]
    assert "also named at a.lua:1, init.lua:1" in reports("Info")
    assert images(load(model, tiles='{"a.png"},')) == ["a.png"]


@pytest.mark.parametrize(
    ("fields", "size"),
    [
        ("tiles = {}", 1),
        ("tiles = {}, visual_scale = 0.5", 0.5),
        ("tiles = {}, visual_scale = 0.1", 0.1),
        ("textures = {}", 0.1),
        ("textures = {}, visual_size = {x = 5, y = 5}", 0.5),
        ("textures = {}, visual_size = {x = 5, y = 1}", 0.5),
    ],
)
def test_auto_gives_the_size_in_the_game_and_export_undoes_it(load, export, tmp_path, fields, size):
    model = make_game(tmp_path, f'f{{mesh = "m.obj", {fields}}}')
    assert max(load(model).dimensions) == pytest.approx(size)
    assert read_obj(export()).positions.tolist() == read_obj(model).positions.tolist()


def test_an_animated_torch_shows_one_frame_and_goes_back_undisturbed(
    load, export, tmp_path, reports
):
    default = DEBIAN_DATA / "games/minetest_game/mods/default"
    need(default.is_dir(), "Debian's minetest-data")
    shutil.copytree(default, tmp_path / "default")
    model = tmp_path / "default/models/torch_floor.obj"
    before, original = contents(tmp_path), read_obj(model)
    [texture] = image_nodes(load(model))
    mapping = texture.inputs["Vector"].links[0].from_node
    assert (
        mapping.inputs["Scale"].default_value.y,
        mapping.inputs["Location"].default_value.y,
    ) == (1 / 16, 15 / 16)

    export(model, write_mod=True, triangulate=False)
    assert reports() == ""
    np.testing.assert_allclose(
        corner_values(read_obj(model))[:, :5], corner_values(original)[:, :5], atol=1e-6
    )
    after = contents(tmp_path)
    assert {path.name for path in after if after[path] != before.get(path)} == {
        "torch_floor.lua",
        ".luanti_obj.json",
    }
    assert b"vertical_frames" in after[tmp_path / "default/generated/torch_floor.lua"]


def test_what_blender_does_not_show_of_a_tile_is_handed_back(load, export, tmp_path):
    tiles = '{name = "a.png^[invert:r", color = "red"}, "absent.png"'
    model = make_game(
        tmp_path, f'f{{mesh = "m.obj", tiles = {{{tiles}}}, use_texture_alpha = "blend"}}', 2
    )
    load(model)
    export(model, write_mod=True)
    lua = (model.parents[1] / "generated/m.lua").read_text()
    assert f"tiles = {{{tiles}}}" in lua
    assert 'use_texture_alpha = "blend"' in lua


def test_a_games_own_texture_overrides_its_mods(load, tmp_path):
    model = make_game(
        tmp_path, 'f{mesh = "m.obj", tiles = {"b.png"}, use_texture_alpha = "opaque"}', 1
    )
    Image.new("RGB", (1, 1)).save(override := write(tmp_path / "textures/b.png", ""))
    [node] = image_nodes(load(model))
    assert (node.image.filepath, node.outputs["Alpha"].is_linked) == (str(override), False)
