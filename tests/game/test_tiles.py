"""Imported nodes, as Cycles shows them, beside the same nodes in the real client."""

import base64

import numpy as np
from luanti_obj.core import mod_folders
from luanti_obj.core.lua.serializer import to_lua
from PIL import Image, PngImagePlugin

import game
import judging
from support import DEBIAN_DATA, need, write
from working import png

PANEL = (
    "v 0.5 -0.5 0\nv -0.5 -0.5 0\nv -0.5 0.5 0\nv 0.5 0.5 0\n"
    "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 -1\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"
)
EXPRESSIONS = [
    *("a.png", "a.png^b.png", "a.png^small.png", "a.png^(b.png^[invert:rg)", "half.png^half.png"),
    *(f"a.png^[transform{way}" for way in ("R90", "2", "FXR90", "FY", "46", "7")),
    *("a.png^[brighten", "b.png^[noalpha", "a.png^[opacity:128", "a.png^[invert:gb"),
    *("a.png^[multiply:orange", "a.png^[colorize:#0f08", "a.png^[colorize:teal:90"),
    *("b.png^[colorize:red:alpha", "b.png^[noalpha^[makealpha:0,255,0", "a.png^[mask:b.png"),
    *("a.png^[resize:2x2", "a.png^[resize:3x5", "a.png^[sheet:2x2:1,0", "a.png^[verticalframe:2:1"),
    *("small.png^[resize:4x4^[lowpart:50:a.png", "[combine:6x6:-1,0=a.png:2,2=b.png"),
    *(
        "[combine:4x4:0,0=a.png\\^[invert\\:r:2,0=small.png",
        "a.png^[crack:1:1",
        "a.png^[cracko:2:1:1",
    ),
    *("[inventorycube{small.png{small.png&[invert:r{small.png", "gamma.png"),
]
DEFINITIONS = [
    *(f"tiles = {{{to_lua(each)}}}, use_texture_alpha = 'blend'" for each in EXPRESSIONS),
    "tiles = {{name = 'a.png', color = {r = 255, g = 128, b = 0}}}",
    "tiles = {{name = 'a.png', color = 0xff008000}}, color = 'blue'",
    "tiles = {'a.png^b.png'}, color = '#8080ff'",
    "tiles = {'a.png'}, paramtype2 = 'colorfacedir', palette = 'small.png', color = 'red'",
    "tiles = {'a.png'}, color = 'red', overlay_tiles = {{name = 'b.png', color = 'white'}}, use_texture_alpha = 'clip'",
    "tiles = {'b.png'}, use_texture_alpha = 'opaque'",
    "tiles = {'a.png^[opacity:200'}, use_texture_alpha = 'clip'",
    "tiles = {{name = 'strip.png^[invert:b', animation = {type = 'vertical_frames', aspect_w = 2, aspect_h = 2, length = 1}}}",
]


def textures_in(folder):
    random = np.random.default_rng(0)
    png(folder / "a.png", random.integers(0, 256, (4, 4, 3)))
    small = random.integers(60, 256, (2, 2, 3))
    png(folder / "small.png", small)
    png(folder / "strip.png", np.vstack([small, small]))
    png(folder / "half.png", np.full((2, 2, 4), (255, 128, 0, 128)))
    png(folder / "b.png", np.where(np.identity(4)[..., None], (255, 255, 0, 255), (0, 255, 0, 0)))
    png(
        folder / "crack_anylength.png",
        np.tile(np.identity(2)[..., None], (2, 1, 1)) * (0, 0, 0, 255),
    )
    info = PngImagePlugin.PngInfo()
    info.add(b"gAMA", (100_000).to_bytes(4))
    Image.fromarray(np.uint8(small // 2)).save(folder / "gamma.png", pnginfo=info)


def compare(bpy, tmp_path, mods, places, distance):
    """Both pictures of the nodes at those places. Where they differ is judged by the caller."""
    stage = ""
    for name, (x, y) in places.items():
        own = next(mod for mod in mods if mod.name == name.partition(":")[0])
        bpy.ops.import_scene.luanti_node(directory=str(own), name=name)
        bpy.context.object.location = x, 0, y
        stage += f'core.set_node(vector.new({x}, {y}, {distance}), {{name = "{name}"}})\n'
    # A node that glows is not shaded, so the client shows its texture as it is.
    glow = "".join(f'core.override_item("{name}", {{light_source = 14}})\n' for name in places)
    write(tmp_path / "glow/init.lua", f"core.register_on_mods_loaded(function()\n{glow}end)")
    shown = game.look(tmp_path / "run", [*mods, tmp_path / "glow"], stage) / 255
    rendered = judging.cycles_picture(
        tmp_path / "c.png", (game.WIDTH, game.HEIGHT), (0, -distance, 0)
    )
    wanted = judging.over(rendered, judging.SKY)
    Image.fromarray(np.uint8(np.vstack([shown, wanted]) * 255)).save(tmp_path / "both.png")
    return shown, wanted


def test_each_kind_of_tile_looks_as_in_the_client(bpy, tmp_path, reports):
    mod = tmp_path / "t"
    textures_in(mod / "textures")
    write(mod / "models/t.obj", PANEL)
    inline = base64.b64encode((mod / "textures/small.png").read_bytes()).decode()
    definitions = [*DEFINITIONS, f"tiles = {{'a.png^[png:{inline}'}}"]
    line = 'core.register_node("t:n{}", {{drawtype = "mesh", mesh = "t.obj", paramtype = "light", {}}})\n'
    write(mod / "init.lua", "".join(line.format(*each) for each in enumerate(definitions)))
    places = {f"t:n{number}": judging.place_of(number) for number in range(len(definitions))}
    shown, wanted = compare(bpy, tmp_path, [mod], places, judging.DISTANCE)
    wrong = {
        text: judging.share_wrong(
            judging.cell(shown, n),
            judging.cell(wanted, n),
            tolerance=0.03 + 0.06 * ("half" in text or "opacity" in text or "#0f08" in text),
        )
        for n, text in enumerate(definitions)
    }
    assert ({text: share for text, share in wrong.items() if share > 0.03}, reports()) == ({}, "")


def test_a_stair_a_fence_and_a_chest_look_as_in_the_client(bpy, tmp_path):
    debian = DEBIAN_DATA / "games/minetest_game"
    need(debian.is_dir(), "Debian's minetest-data")
    mods = [mod for mod in mod_folders.mods_under(debian) if mod.name in ("default", "stairs")]
    names = [
        "stairs:stair_brick",
        "default:fence_wood",
        "default:bookshelf",
        "stairs:stair_outer_cobble",
    ]
    places = dict(zip(names, [(-1, -1), (1, -1), (-1, 1), (1, 1)], strict=True))
    shown, wanted = compare(bpy, tmp_path, mods, places, 4)
    is_drawn = np.abs(wanted - judging.SKY).max(axis=-1) > 0.01
    assert is_drawn.mean() > 0.15
    assert (np.abs(shown - wanted).max(axis=-1) > 0.04)[is_drawn].mean() < 0.05
