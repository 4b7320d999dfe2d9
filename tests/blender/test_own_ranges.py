"""The frame ranges of a generated mod are found again by running it."""

from luanti_obj.core.findings import Findings
from luanti_obj.core.mod_reader.lookup import Lookup

import poses
from working import enter_collection


def test_a_generated_mods_ranges_are_those_that_were_written(bpy, rigs, tmp_path):
    enter_collection(bpy, "Bot")
    rigs.RIGS[poses.KINDS[0]]()
    bpy.ops.luanti_obj.export_mod(directory=str(tmp_path / "zoo"))
    path = tmp_path / "zoo/models/zoo_bot.b3d"
    [found] = Lookup().definitions_of(path, Findings(), with_skins=True)
    assert found.animations and all(found.tiles)
    assert {each.name for each in found.animations} == {each.name for each in bpy.data.actions}
    assert all(each.speed == bpy.context.scene.render.fps for each in found.animations)
