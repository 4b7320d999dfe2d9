"""Baking a canvas. The user's scene, materials and undo history are never touched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Object, Scene

from ...core.arrays import Array, Floats, blocks
from ...core.colors import to_bytes
from ...core.model import Progress
from ...core.textures.unwrapping import spread_edges
from ..materials.color_spaces import to_game_primaries
from ..materials.recipes import Recipe
from .canvases import Canvas, Patch
from .doubles import BAKE_UVS, make_double, random_of, undeform
from .rewiring import Rewired

_INVISIBLE = 1 / 512
_HOLDERS = {
    "IMAGE": "images",
    "MATERIAL": "materials",
    "MESH": "meshes",
    "NODETREE": "node_groups",
    "OBJECT": "objects",
    "SCENE": "scenes",
}


class Baked(NamedTuple):
    pixels: Array
    """The frames, one below the other."""
    light: float
    is_sure: bool = True
    """False if a pattern may lie differently on a bent mesh."""


def has_cycles() -> bool:
    return "cycles" in bpy.context.preferences.addons


def bake(
    material: Material, recipe: Recipe, canvas: Canvas, frames: Sequence[int], progress: Progress
) -> Baked:
    """Raises `RuntimeError` with Blender's reason."""
    width, height = canvas.size
    pixels = np.zeros((len(frames), height, width, 4), np.uint8)
    covered = np.zeros((height, width), bool)
    light, is_sure = 0.0, True
    with _scratch() as made:
        scene = _scene(made)
        rewired = Rewired(material, recipe.needs.masks(), made, exact_pixels=canvas.is_flat)
        for number, patch in enumerate(canvas.patches):
            (left, bottom), (columns, rows) = patch.corner, patch.size
            place = slice(bottom, bottom + rows), slice(left, left + columns)
            with _scratch() as own:
                double = make_double(patch.piece, patch.uvs, recipe.needs, own)
                if recipe.needs.generated:
                    is_sure &= undeform(double, patch.piece, scene, own)
                double.data.materials.append(rewired.material)  # type: ignore[union-attr]
                scene.collection.objects.link(double)
                for step, (frame, texture) in enumerate(zip(frames, pixels, strict=True)):
                    progress((number + step / len(frames)) / len(canvas.patches))
                    scene.frame_current = frame
                    values, covered[place], glow = _evaluate(scene, double, rewired, recipe, patch)
                    texture[place], light = values, max(light, glow)
    spread = (each if covered.all() else spread_edges(each, covered) for each in pixels)
    return Baked(np.vstack([each[::-1] for each in spread]), light, is_sure)


def placeholder(material: Material, recipe: Recipe, canvas: Canvas, frames: Sequence[int]) -> Baked:
    """Of the real size, and unlike any other, so that slots are merged as they will be."""
    width, height = canvas.size
    color = [*(material.session_uid % 2**24).to_bytes(3), 128 if recipe.shows_alpha else 255]
    return Baked(np.full((height * len(frames), width, 4), color, np.uint8), recipe.light)


def _evaluate(
    scene: Scene, double: Object, rewired: Rewired, recipe: Recipe, patch: Patch
) -> tuple[Array, Array, float]:
    """A patch's pixels from the bottom row up, which of them were baked, and its light."""
    values = _run(scene, double, rewired, patch, colors=True)
    covered, light = values[:, 3] > 0, 0.0
    if recipe.shows_alpha or recipe.light:
        amounts = np.nan_to_num(_run(scene, double, rewired, patch, colors=False))
        opacity = 1 - amounts[:, 0]
        light = float(amounts[:, 1].max()) if recipe.light else 0.0
        # What is only added to the background is as opaque as it is bright.
        opacity = np.where(opacity < _INVISIBLE, np.minimum(values[:, :3].max(axis=1), 1), opacity)
        values[:, :3] /= np.maximum(opacity, _INVISIBLE)[:, None]
        values[:, 3] = opacity
    pixels = np.empty(values.shape, np.uint8)
    for block in blocks(len(values)):
        pixels[block] = to_bytes(to_game_primaries(values[block]), linear=True)
    width, height = patch.size
    return pixels.reshape(height, width, 4), covered.reshape(height, width), light


def _run(scene: Scene, double: Object, rewired: Rewired, patch: Patch, *, colors: bool) -> Floats:
    width, height = patch.size
    with _scratch() as made:
        target: Any = bpy.data.images.new(
            "Luanti OBJ bake", width, height, alpha=True, float_buffer=True, is_data=True
        )
        made.append(target)
        target.generated_color = (0, 0, 0, 0)
        rewired.prepare(target, random_of(patch.piece), colors=colors)
        layer = scene.view_layers[0]
        layer.update()
        chosen: Any = {"selected_objects": [double], "active_object": double, "object": double}
        with bpy.context.temp_override(scene=scene, view_layer=layer, **chosen):
            result: Any = bpy.ops.object.bake(
                type="EMIT", margin=0, use_clear=False, uv_layer=BAKE_UVS
            )
        if "FINISHED" not in result:
            raise RuntimeError("Cycles stopped")
        values = np.empty((width * height, 4), np.float32)
        target.pixels.foreach_get(values.ravel())
        return values


def _scene(made: list[Any]) -> Scene:
    scene: Any = bpy.data.scenes.new("Luanti OBJ bake")
    made.append(scene)
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.cycles.use_light_tree = False
    return scene


@contextmanager
def _scratch() -> Iterator[list[Any]]:
    """What is added to the list is removed from Blender at the end."""
    made: list[Any] = []
    try:
        yield made
    finally:
        # Not `batch_remove`: on 4.2 that leaves a material's images and groups a user too many.
        for each in reversed(made):
            getattr(bpy.data, _HOLDERS[each.id_type]).remove(each)
