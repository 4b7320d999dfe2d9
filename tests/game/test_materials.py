"""Each material of the gallery in the real client, beside Cycles' picture of it."""

import numpy as np
import pytest
from PIL import Image

import game
import judging
from judging import DISTANCE, SKY, cell, place_of
from support import write
from working import enter_collection

INIT = """
for name in ("NAMES"):gmatch("%S+") do
    local path = core.get_modpath("g") .. "/generated/g_" .. name .. ".lua"
    for prefix, model in pairs({[""] = dofile(path), white_ = dofile(path)}) do
        if prefix ~= "" then
            model.tiles, model.textures = {WHITE}, {WHITE, WHITE, WHITE, WHITE, WHITE, WHITE}
        end
        if model.drawtype then core.register_node("g:" .. prefix .. name, model)
        else core.register_entity("g:" .. prefix .. name, {initial_properties = model}) end
    end
end""".replace("WHITE", '"[combine:1x1^[noalpha^[invert:rgb"')


@pytest.mark.parametrize(
    ("target", "bake"), [("NODE", "AUTO"), ("ENTITY", "AUTO"), ("ENTITY", "OFF")]
)
def test_materials_look_as_in_cycles(bpy, gallery, export, tmp_path, reports, target, bake):
    names = list(gallery.GALLERY)
    assert len(names) >= 30
    warned = set()
    for number, name in enumerate(names):
        x, z = place_of(number)
        enter_collection(bpy, name).instance_offset = gallery.build(name, tmp_path).location = (
            x,
            0,
            z,
        )
        export(f"g/models/g_{name}.obj", collection=name, write_mod=True, target=target, bake=bake)
        warned |= {name} if reports() else set()
    write(tmp_path / "g/init.lua", INIT.replace("NAMES", " ".join(names)))

    def look(prefix):
        put = "core.set_node({}, {{name = {}}})" if target == "NODE" else "core.add_entity({}, {})"
        stage = "\n".join(
            put.format(
                "vector.new({}, {}, {})".format(*place_of(n), DISTANCE), f'"g:{prefix}{name}"'
            )
            for n, name in enumerate(names)
        )
        return game.look(tmp_path / f"run{prefix}", [tmp_path / "g"], stage) / 255

    size = game.WIDTH, game.HEIGHT
    rendered = judging.cycles_picture(tmp_path / "cycles.png", size, (0, -DISTANCE, 0))
    # The game shades each face by its direction, as it shades the same shape in white.
    shown, shade = look(""), look("white_")
    wanted = judging.over(rendered * np.dstack([shade, np.ones(size[::-1])]), SKY)
    Image.fromarray(np.uint8(np.vstack([shown, wanted]) * 255)).save(tmp_path / "both.png")
    wrong = {
        name: judging.share_wrong(cell(shown, n), cell(wanted, n)) for n, name in enumerate(names)
    }
    failed = {name: round(share, 2) for name, share in wrong.items() if share > 0.03}
    if bake == "AUTO":
        assert (failed, warned - {"sequence"}) == ({}, set())
    else:  # an entity takes any number of slots
        needy = set(names) - gallery.AS_THEY_ARE - {"fourteen_colours", "nine_images"}
        assert set(failed) == warned - {"sequence"} == needy
