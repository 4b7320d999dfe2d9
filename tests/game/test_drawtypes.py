"""Each drawtype in the real client, beside its import after Export Mod has written that."""

import numpy as np
from PIL import Image

import game
import judging
from support import write
from working import png

SIX = "{'a.png', 'b.png', 'c.png', 'a.png^[invert:r', 'b.png^[invert:g', 'c.png^[invert:b'}"
PLANT = "drawtype = 'plantlike', tiles = {'a.png'}"
CHAIR = "drawtype = 'mesh', mesh = 't_chair.obj', tiles = {'a.png'}"
STEP = "{type = 'fixed', fixed = {{-.5, -.5, -.5, .5, 0, 0}, {0, 0, -.5, .5, .5, .5}}}"
NODES = {
    # These lie flat, and so come first, in the row that is seen from above.
    "sign": "drawtype = 'signlike', tiles = {'a.png'}, paramtype2 = 'wallmounted', visual_scale = 1.5",
    "rail": f"drawtype = 'raillike', tiles = {SIX}",
    "flowing": "drawtype = 'flowingliquid', tiles = {'c.png'}, special_tiles = {'a.png', 'b.png'}, "
    "liquid_alternative_flowing = 't:flowing'",
    "fence": "drawtype = 'fencelike', tiles = {'a.png'}",
    "framed": "drawtype = 'glasslike_framed', tiles = {'a.png', 'holes.png'}",
    "fire": "drawtype = 'firelike', tiles = {'holes.png'}",
    "plant": f"{PLANT}, visual_scale = 1.3",
    **{
        f"style_{param2}": f"{PLANT}, paramtype2 = 'meshoptions', place_param2 = {param2}"
        for param2 in (17, 2, 3, 4)
    },
    "swivelled": f"{PLANT}, paramtype2 = 'degrotate', place_param2 = 20",
    "rooted": f"drawtype = 'plantlike_rooted', tiles = {SIX}, special_tiles = {{'b.png'}}, "
    "paramtype2 = 'leveled', place_param2 = 12",
    "torch": f"drawtype = 'torchlike', tiles = {SIX}, visual_scale = 1.2",
    "chair": f"{CHAIR}, paramtype2 = 'colorwallmounted', palette = 'palette.png'",
    "dyed": f"{CHAIR}, paramtype2 = 'colorwallmounted', palette = 'palette.png', place_param2 = 66",
    "hung": f"{CHAIR}, paramtype2 = 'wallmounted', place_param2 = 0",
    "tank": "drawtype = 'glasslike_framed', tiles = {'a.png', 'holes.png'}, "
    "special_tiles = {'c.png'}, paramtype2 = 'glasslikeliquidlevel', place_param2 = 40",
    "step": f"drawtype = 'nodebox', node_box = {STEP}, tiles = {SIX}, paramtype2 = 'wallmounted'",
    "block": f"tiles = {SIX}, paramtype2 = 'wallmounted', place_param2 = 3",
    "plaque": f"drawtype = 'nodebox', tiles = {SIX}, paramtype2 = 'wallmounted', place_param2 = 5, "
    "node_box = {type = 'wallmounted', wall_side = {-.5, -.4, -.5, 0, .5, .3}}",
}
PARAM2 = {"sign": 1, "chair": 4, "step": 4}
ENTITIES = {
    "sprite": "textures = {'a.png'}, visual_size = {x = 1.4, y = 1}, spritediv = {x = 2, y = 1}, "
    "initial_sprite_basepos = {x = 1, y = 0}",
    "upright_sprite": "textures = {'a.png', 'b.png'}, visual_size = {x = 1, y = 1.4}",
    "cube": f"textures = {SIX}, visual_size = {{x = 1.2, y = 0.8, z = 0.6}}",
}
CHAIR_BACK = (
    "v 0.5 -0.4 -0.5\nv -0.3 -0.4 -0.5\nv -0.3 0 0.5\nv 0.5 0 0.5\n"
    "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 1 0\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"
)
PLACES = {
    name: (2 * (number % 6) - 5, 2 * (number // 6) - 3)
    for number, name in enumerate([*NODES, *ENTITIES])
}


def original_mod(mod):
    random = np.random.default_rng(0)
    for name in "abc":
        png(mod / f"textures/{name}.png", random.integers(0, 256, (4, 4, 3)))
    holes = random.integers(0, 256, (4, 4, 4))
    holes[..., 3] = 255 * np.tri(4, k=-1)
    png(mod / "textures/holes.png", holes)
    png(mod / "textures/palette.png", random.integers(80, 256, (2, 16, 3)))
    write(mod / "models/t_chair.obj", CHAIR_BACK)
    # What glows is not shaded, so the client shows its texture as it is.
    node = 'core.register_node("t:{}", {{paramtype = "light", light_source = 14, {}}})\n'
    entity = (
        'core.register_entity("t:{0}", {{initial_properties = '
        '{{visual = "{0}", shaded = false, glow = 14, {1}}}}})\n'
    )
    lines = [node.format(*each) for each in NODES.items()]
    lines += [entity.format(*each) for each in ENTITIES.items()]
    write(mod / "init.lua", "".join(lines))
    return mod


def window(pixels, name):
    x, y = PLACES[name]
    across = game.WIDTH / 2 + np.array([x - 1, x + 1]) * judging.CELL
    down = game.HEIGHT / 2 - np.array([y + 1.2, y - 0.8]) * judging.CELL
    (left, right), (top, bottom) = np.maximum([across, down], 0).astype(int)
    return pixels[top:bottom, left:right]


def test_each_drawtype_looks_the_same_after_export_mod(bpy, tmp_path):
    mod, copy = original_mod(tmp_path / "t"), tmp_path / "copy"
    before = after = ""
    for name, (x, y) in PLACES.items():
        bpy.ops.import_scene.luanti_node(directory=str(mod), name=name)
        model = bpy.context.object.users_collection[0]
        model.name, model.luanti_obj.in_mod, model.luanti_obj.light = name, "YES", 14
        model.luanti_obj.first_origin, model.luanti_obj.first_target = "CENTER", "NODE"
        place = f"vector.new({x}, {y}, {judging.DISTANCE})"
        if name in ENTITIES:
            before += f'core.add_entity({place}, "t:{name}")\n'
        else:
            param2 = PARAM2.get(name, f'core.registered_nodes["t:{name}"].place_param2')
            before += f'core.set_node({place}, {{name = "t:{name}", param2 = {param2}}})\n'
        after += f'core.set_node({place}, {{name = "copy:{name}"}})\n'
    assert bpy.ops.luanti_obj.export_mod(directory=str(copy)) == {"FINISHED"}

    wanted = game.look(tmp_path / "before", [mod], before) / 255
    shown = game.look(tmp_path / "after", [mod, copy], after) / 255
    Image.fromarray(np.uint8(np.hstack([wanted, shown]) * 255)).save(tmp_path / "both.png")
    is_drawn = np.abs(wanted - wanted[0, 0]).max(axis=-1) > 0.02
    differs = np.abs(shown - wanted).max(axis=-1) > judging.TOLERANCE
    assert min(window(is_drawn, name).sum() for name in PLACES) > 400
    shares = {name: window(differs, name).sum() / window(is_drawn, name).sum() for name in PLACES}
    assert {name: share for name, share in shares.items() if share > 0.03} == {}
