"""The benchmark's parts about whole mods."""

from functools import partial
from pathlib import Path

import bpy

import scenes
from racing import race, show, silence


def run_export_all(folder: Path, rounds: int) -> None:
    """Each model is a textured box in a collection of its own, and all are in one mod."""
    cpu = {}
    for count in (30, 300):
        with silence():
            bpy.ops.wm.read_homefile(use_empty=True)
            for number in range(count):
                _add_model(f"model{number}", folder / f"mod{count}")
        calls = {
            "ours": partial(bpy.ops.luanti_obj.export_again, all_models=True),
            "built-in": partial(_export_each_with_the_built_in, folder),
        }
        times = race(calls, rounds, _edit_all)
        show(f"export all of {count}", times)
        cpu[count] = times["ours"].cpu
    print(f"export all, 300 over 30: {cpu[300] / cpu[30]:.1f}")


def _add_model(name: str, mod: Path) -> None:
    model = bpy.data.collections.new(name)
    bpy.context.collection.children.link(model)
    box = scenes.box(name, (0, 0, -0.5), (0.5, 0.5, 0), scenes.grained(name, (1, 0.5, 0)))
    bpy.context.collection.objects.unlink(box)
    model.objects.link(box)
    path = mod / "models" / f"{mod.name}_{name}.obj"
    bpy.ops.export_scene.luanti_obj(filepath=str(path), collection=name, write_mod=True)


def _edit_all() -> None:
    for member in bpy.data.objects:
        member.location.x -= 0.01


def _export_each_with_the_built_in(folder: Path) -> None:
    for model in bpy.data.collections:
        bpy.ops.wm.obj_export(filepath=str(folder / f"{model.name}.obj"), collection=model.name)
