"""The benchmark's part on models that move."""

import shutil
from functools import partial
from pathlib import Path

import bpy

import rigs
from racing import Call, race, race_by_size, show, silence

PLAYER = Path("/usr/share/games/minetest/games/minetest_game/mods/player_api/models/character.b3d")


def run_export(folder: Path, rounds: int) -> None:
    """A character of 5,000 triangles, 40 bones and 20 actions, from the press of the button."""

    def set_up(frames: int) -> dict[str, Call]:
        bpy.ops.wm.read_homefile(use_empty=True)
        shutil.rmtree(folder / "zoo", ignore_errors=True)
        rigs.character(frames)
        return {
            "ours": partial(bpy.ops.luanti_obj.export_mod, directory=str(folder / "zoo")),
            "glTF": partial(bpy.ops.export_scene.gltf, filepath=str(folder / "character.glb")),
        }

    times = race_by_size([24, 240], rounds, set_up, lambda: None)
    for frames, own in times.items():
        show(f"20 actions of {frames} frames", own)
    print(f"ten times the frames take {times[240]['ours'].cpu / times[24]['ours'].cpu:.1f} times")


def run_import(folder: Path, rounds: int) -> None:
    """The player's model with all its actions, beside the same as Blender itself exports it."""
    if not PLAYER.exists():
        return
    clear = partial(bpy.ops.wm.read_homefile, use_empty=True)
    glb, mod = (
        str(folder / "character.glb"),
        shutil.copytree(PLAYER.parents[1], folder / "player_api"),
    )
    with silence():
        clear()
        bpy.ops.import_scene.luanti_obj(filepath=str(PLAYER))
        bpy.ops.export_scene.gltf(filepath=glb)
    for label, path in (("in its mod", mod / "models" / PLAYER.name), ("in its game", PLAYER)):
        calls = {
            "ours": partial(bpy.ops.import_scene.luanti_obj, filepath=str(path)),
            "glTF": partial(bpy.ops.import_scene.gltf, filepath=glb),
        }
        show(f"the player {label}", race(calls, rounds, clear))
