from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from luanti_obj.core.lua.serializer import to_lua
from luanti_obj.core.lua.table_parser import LuaError, read_tables
from luanti_obj.core.mod_reader.static_definitions import read_definitions
from luanti_obj.core.mod_reader.tile_definitions import Tile, parse_tiles
from luanti_obj.core.options import OptionError


def definitions(source):
    return read_definitions(source.encode(), Path("init.lua"))


def tiles(source):
    [definition] = definitions(source)
    return [tile and tile.expression for tile in definition.tiles]


@pytest.mark.parametrize(
    "source",
    [
        'core.register_node("a:b", {mesh = "m.obj", tiles = {"a.png", "b.png"}})',
        "my.register{tiles={'a.png';[[b.png]],};mesh='m.obj'}",
        '\ufeffx = {["mesh"] = "m.obj", tiles = {[2] = "b.png", [1] = "a\\46png"}}',
        'x = {initial_properties = {mesh = "m.obj",\r\ntextures = {"a.png", "b.png"}}}',
        'x = {mesh = "m.obj", tiles = {{name = "a.png"}, {image = "b.png", scale = f(1, 2)}}}',
        '--[==[ {mesh = "m.obj", tiles = {"no.png"}} ]==]\n'
        "s = \"{mesh = 'm.obj'}\" -- }\n"
        'x = {mesh = "m.obj", tiles = {"a.png", --[[ "c.png", ]] "b.png"}}',
        'x = {mesh = "m.obj", tiles = {"a.png", "b.png"}, on_use = function(a, b)\n'
        'for i = 1, 2 do if a then b, tiles = 1, {"no.png"} elseif b then else end end\n'
        "repeat until a end}",
        'local def = {mesh = "m.obj", tiles = {"a.png", "b.png"}}\nregister(def)\ndef.tiles = {}',
    ],
)
def test_literal_definitions_are_found(source):
    assert tiles(source) == ["a.png", "b.png"]


@pytest.mark.parametrize(
    "computed",
    [
        'name .. ".png"',
        '"a.png^" .. overlay',
        "texture",
        'f("x.png", "y.png")',
        'on and "x.png" or "y.png"',
    ],
)
def test_a_computed_tile_stays_blank_and_keeps_its_place(computed):
    assert tiles(f'x = {{mesh = "m.obj", tiles = {{{computed}, "b.png"}}}}') == [None, "b.png"]


@pytest.mark.parametrize(
    "change",
    [
        'def.tiles = {"b.png"}',
        'def["tiles"] = {}',
        'def.tiles[1] = "b.png"',
        'table.insert(def.tiles, 1, "b.png")',
    ],
)
def test_tiles_that_are_changed_before_use_are_not_trusted(change):
    assert (
        tiles(f'local def = {{mesh = "m.obj", tiles = {{"a.png"}}}}\n{change}\nregister(def)') == []
    )


def test_unquoted_modifiers_keep_their_commas():
    expressions = ["a.png^[combine:2x2:0,0=b.png", "2.png"]
    assert [tile.expression for tile in parse_tiles(",".join(expressions))] == expressions


def test_a_mesh_that_is_computed_or_not_drawn_is_no_definition():
    assert definitions('x = {mesh = "m.obj", drawtype = "nodebox"}') == []
    assert definitions('x = {mesh = "m" .. n .. ".obj", tiles = {"a.png"}}') == []


@pytest.mark.parametrize(
    ("fields", "target", "scale"),
    [
        ("tiles = {}, visual_scale = 0.5", "NODE", 0.5),
        ("drawtype = 'mesh', visual_scale = 1 / size", "NODE", None),
        ("textures = {}, visual_size = {x = 2, y = 2}", "ENTITY", 2),
        ("visual = 'mesh', visual_size = {x = 2, y = 2, z = 1}", "ENTITY", (2, 2, 1)),
        ("visual = 'mesh', visual_size = {x = -1, y = -1}", "ENTITY", -1),
        ("visual = 'mesh', drawtype = 'front'", "ENTITY", 1),
        ("physical = true", None, 1),
    ],
)
def test_target_and_scale(fields, target, scale):
    [found] = definitions(f"\n\nx = {{{fields},\nmesh = 'm.obj'}}")
    assert (found.target, found.size, found.line) == (
        target,
        scale if not isinstance(scale, int | float) else (scale,) * 3,
        4,
    )


def test_deep_nesting_names_the_limit():
    with pytest.raises(LuaError, match="limit of 200"):
        definitions("x = " + "{" * 100_000)


@pytest.mark.parametrize(
    "text",
    [
        "a.png, b.png",
        " a.png b.png ",
        "tiles = {a.png; b.png}",
        '"a.png", "b.png",',
        "“a.png”, “b.png”",
        '{"a.png", {name = "b.png", backface_culling = true}}',
        '{name = "a.png"}, "b.png"',
        "\ttextures = {\n'a.png', -- lid\n'b.png'},",
    ],
)
def test_tiles_as_typed_or_pasted(text):
    assert [tile.expression for tile in parse_tiles(text)] == ["a.png", "b.png"]


@pytest.mark.parametrize("text", ['{"a.png"', '"a.png" "b.png"', '"a.png', '"a.png", b.png"'])
def test_garbled_tiles_are_an_error(text):
    with pytest.raises(OptionError, match="Tiles"):
        parse_tiles(text)


@pytest.mark.parametrize(
    ("expression", "base"),
    [
        ("a.png^b.png", "a.png"),
        ("(a.png^[invert:r)^b.png", "a.png"),
        ("[combine:1x1:0,0=a.png", None),
    ],
)
def test_base_image(expression, base):
    assert Tile(expression).base_image == base


@given(st.text())
def test_any_text_survives_as_a_string(text):
    [table] = read_tables(to_lua([text]).encode())
    assert table.items() == [text]
