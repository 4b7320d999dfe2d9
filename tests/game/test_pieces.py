"""Pieces that are exported with no option set behave in play as they look."""

import numpy as np
import pytest

import game
from support import write
from working import enter_collection

GROUND = """
core.register_node("rock:stone", {tiles = {"[combine:1x1^[noalpha^[invert:b"}})
core.register_entity("rock:body", {
    initial_properties = {physical = true, stepheight = 0.6,
        collisionbox = {-0.3, 0, -0.3, 0.3, 1.77, 0.3}},
    on_step = function(self)
        self.highest = math.max(self.highest or -9, self.object:get_pos().y)
        self.object:set_acceleration(vector.new(0, -9.81, 0))
        self.object:set_velocity(vector.new(0, self.object:get_velocity().y, 4))
    end})
function lay_ground(y)
    for x = -8, 8 do for z = -8, 15 do
        core.set_node(vector.new(x, y, z), {name = "rock:stone"})
    end end
end
"""


@pytest.fixture
def mods(village, tmp_path):
    """Export the scene, and give the mods that a world needs."""

    def export():
        village()
        write(tmp_path / "rock/init.lua", GROUND)
        return [tmp_path / "village", tmp_path / "rock"]

    return export


def stairs(scenes, material, size, steps):
    for step in range(steps):
        front, height = size * step / steps - size / 2, size * (step + 1) / steps
        scenes.box("Step", (-0.5, front, 0), (0.5, front + size / steps, height), material)


def slope(scenes, material, size):
    wedge = scenes.box("Slope", (-0.5, -size / 2, 0), (0.5, size / 2, size), material)
    for vertex in wedge.data.vertices:
        if vertex.co.y < 0 < vertex.co.z:
            vertex.co.z = 0.001


def test_a_body_walks_up_stairs_and_slopes_but_not_up_a_block(bpy, scenes, mods, tmp_path):
    wood = bpy.data.materials.new("Wood")
    shapes = {
        "block": (0, lambda: stairs(scenes, wood, 1, 1)),
        "stairs": (1, lambda: stairs(scenes, wood, 1, 2)),
        "steps": (1, lambda: stairs(scenes, wood, 1, 5)),
        "slope": (1, lambda: slope(scenes, wood, 1)),
        "flight": (2, lambda: stairs(scenes, wood, 2, 6)),
        "ramp": (3, lambda: slope(scenes, wood, 3)),
    }
    for name, (_, build) in shapes.items():
        enter_collection(bpy, name)
        build()
    stage = f"""lay_ground(0)
        core.forceload_block(vector.new(0, 0, 0), true, -1)
        core.forceload_block(vector.new(-1, 0, 0), true, -1)
        local bodies = {{}}
        core.after(0.5, function()
            for i, name in ipairs({{"{'", "'.join(shapes)}"}}) do
                core.set_node(vector.new(2 * i - 7, 1, 4), {{name = "village:" .. name}})
                bodies[name] = core.add_entity(vector.new(2 * i - 7, 0.5, 1), "rock:body")
            end
        end)
        core.after(3, function()
            for name, body in pairs(bodies) do bodies[name] = body:get_luaentity().highest - 0.5 end
            answer(bodies)
        end)"""
    heights, _ = game.ask_server(tmp_path / "run", mods(), stage)
    wanted = {name: height for name, (height, _) in shapes.items()}
    assert heights == pytest.approx(wanted, abs=0.05)


@pytest.mark.parametrize(
    ("low", "high", "nodes"),
    [
        ((-1, -0.45, 0), (1, 0.45, 0.9), 2),
        ((4, 0, 0), (7, 1, 0.9), 3),
        ((-0.5, 0.4, 0), (0.5, 0.5, 2), 2),
        ((-0.6, -0.4, 0), (0.6, 0.4, 1.2), 1),
    ],
    ids=["sofa", "long sofa", "door", "armchair"],
)
def test_a_piece_needs_its_room_and_keeps_it(bpy, scenes, mods, tmp_path, low, high, nodes):
    enter_collection(bpy, "Piece")
    scenes.box("Piece", low, high, bpy.data.materials.new("Cloth"))
    stage = """lay_ground(-1)
        local function place(name, pos)
            local pointed = {type = "node", above = pos, under = vector.new(pos.x, -1, pos.z)}
            return core.registered_items[name].on_place(ItemStack(name), nil, pointed):get_count()
        end
        local function standing()
            return core.find_nodes_in_area(vector.new(-4, 0, -4), vector.new(4, 4, 4), "group:handy")
        end
        local origin = vector.new(0, 0, 0)
        place("village:piece", origin)
        local taken, refused, items = standing(), 0, 0
        for _, pos in ipairs(taken) do refused = refused + place("rock:stone", pos) end
        core.dig_node(taken[#taken])
        for _, entity in pairs(core.luaentities) do
            items = items + ItemStack(entity.itemstring):get_count()
        end
        core.set_node(taken[#taken], {name = "rock:stone"})
        return {#taken, refused, items, place("village:piece", origin), #standing()}"""
    assert game.ask_server(tmp_path / "run", mods(), stage)[0] == [nodes, nodes, 1, 1, 0]


def test_sunlight_passes_thin_pieces_only(bpy, scenes, mods, tmp_path):
    wood = bpy.data.materials.new("Wood")
    for name, radius, height in (("post", 0.1, 1), ("mast", 0.1, 3), ("crate", 0.45, 1)):
        enter_collection(bpy, name)
        scenes.box(name, (-radius, -radius, 0), (radius, radius, height), wood)
    enter_collection(bpy, "plant")
    for y in (-0.5, 0.5):
        scenes.sheet("Leaf", [(-0.5, y, 0), (0.5, -y, 0), (0.5, -y, 1), (-0.5, y, 1)], wood)
    stage = """local light = {}
        for i, name in ipairs({"post", "mast", "plant", "crate"}) do
            core.set_node(vector.new(3 * i, 1, 0), {name = "village:" .. name})
            light[name] = core.get_node_light(vector.new(3 * i, 0, 0), 0.5)
        end
        return light"""
    light, _ = game.ask_server(tmp_path / "run", mods(), stage)
    assert light == {"post": 15, "mast": 15, "plant": 15, "crate": 14}


def square(scenes, radius, height, material):
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    scenes.sheet("Sheet", [(x * radius, y * radius, height) for x, y in corners], material)


def test_a_rug_can_be_pointed_at(bpy, scenes, mods, tmp_path):
    enter_collection(bpy, "Rug")
    square(scenes, 0.5, 0, bpy.data.materials.new("Wool"))
    stage = """lay_ground(-1)
        core.set_node(vector.new(0, 0, 0), {name = "village:rug"})
        local function first_hit(from, to)
            local hit = core.raycast(from, to):next()
            return hit and core.get_node(hit.under).name or "nothing"
        end
        return {first_hit(vector.new(0, 1, -2), vector.new(0, -2, 2)),
            first_hit(vector.new(0, -0.46, -2), vector.new(0, -0.46, 2))}"""
    assert game.ask_server(tmp_path / "run", mods(), stage)[0] == ["village:rug"] * 2


@pytest.mark.parametrize("piece", ["rug", "tub"])
def test_a_sheet_shows_without_stripes(bpy, scenes, mods, tmp_path, piece):
    red, blue = (bpy.data.materials.new(name) for name in ("Red", "Blue"))
    red.diffuse_color, blue.diffuse_color = (1, 0, 0, 1), (0, 0, 1, 1)
    enter_collection(bpy, "Piece")
    height = 0
    if piece == "tub":
        height = 0.5
        scenes.box("Tub", (-0.5, -0.5, 0), (0.5, 0.5, height), blue)
    square(scenes, 0.43, height, red)
    stage = """lay_ground(-2)
        core.set_node(vector.new(0, -1, 2), {name = "village:piece"})
        player:set_look_vertical(0.55)"""
    pixels = game.look(tmp_path / "run", mods(), stage).astype(int)
    is_red = pixels[..., 0] > pixels[..., 2] + 60
    # Without stripes, each row and each column crosses the sheet's outline twice at most.
    crossings = max(np.diff(is_red, axis=axis).sum(axis=axis).max() for axis in (0, 1))
    assert (is_red.sum() > 10_000, crossings) == (True, 2)
