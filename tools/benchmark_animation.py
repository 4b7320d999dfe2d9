"""The benchmark's part on models that move."""

import shutil
from functools import partial
from pathlib import Path

import bpy

import rigs
from racing import Call, race_by_size, show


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
