"""Pictures to judge an export by: Cycles' own, and the exported files looked at from -Y."""

import numpy as np
from luanti_obj.core import load_as_luanti, read_obj
from luanti_obj.core.lua.table_parser import Table, read_tables

import game
from working import pixels_of

TOLERANCE = 0.09
# A wall of nodes in front of the player.
COLUMNS, DISTANCE = 9, 9
CELL = game.HEIGHT / (2 * DISTANCE * np.tan(game.FIELD_OF_VIEW / 2))
SKY = 0x40 / 255


def place_of(number):
    row, column = divmod(number, COLUMNS)
    return column - COLUMNS // 2, 2 - row


def cell(pixels, number):
    x, y = place_of(number)
    left, top = game.WIDTH / 2 + (x - 0.5) * CELL, game.HEIGHT / 2 - (y + 0.5) * CELL
    return pixels[round(top) : round(top + CELL), round(left) : round(left + CELL)]


def cycles_picture(path, size, location, *, width=None, samples=16):
    """RGBA from 0 to 1, looking along +Y under an even white sky that nothing shades.

    With a `width` the view is orthographic; else it is the client's.
    """
    import bpy

    scene = bpy.context.scene
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.location, camera.rotation_euler = location, (np.pi / 2, 0, 0)
    if width:
        camera.data.type, camera.data.ortho_scale = "ORTHO", width
    else:
        camera.data.sensor_fit = "VERTICAL"
        camera.data.angle_y = game.FIELD_OF_VIEW
    scene.world = bpy.data.worlds.new("White")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.world.cycles.sampling_method = "NONE"
    for member in scene.objects:
        member.visible_diffuse = member.visible_glossy = member.visible_shadow = False
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.cycles.filter_width, scene.cycles.use_adaptive_sampling = 0.01, False
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.film_transparent, scene.render.dither_intensity = True, 0
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    bpy.data.objects.remove(camera)
    return pixels_of(path) / 255


def over(pixels, background=0.25):
    return pixels[..., :3] * pixels[..., 3:] + background * (1 - pixels[..., 3:])


def is_calm(pixels, reach=1):
    """Where a picture has no edge nearby."""
    shifts = [(y, x) for y in (-reach, 0, reach) for x in (-reach, 0, reach)]
    around = np.array([np.roll(pixels, shift, (0, 1)) for shift in shifts])
    return np.ptp(around, axis=0).max(axis=-1) < TOLERANCE


def share_wrong(shown, wanted, tolerance=TOLERANCE):
    """Of the pixels that are away from edges."""
    calm = is_calm(wanted)
    assert calm.mean() > 0.2, "the picture is too busy to judge"
    return (np.abs(shown - wanted).max(axis=-1) > tolerance)[calm].mean()


def plain(value):
    if not isinstance(value, Table):
        return value
    return [*map(plain, value.items())] or {key: plain(item) for key, item in value.fields.items()}


def fields(model):
    *_, table = read_tables((model.parents[1] / "generated" / f"{model.stem}.lua").read_bytes())
    return plain(table)


def texture(model, slot=0):
    tile = fields(model)["tiles"][slot]
    name, _, modifier = (tile if isinstance(tile, str) else tile["name"]).partition("^")
    pixels = pixels_of(model.parents[1] / "textures" / name)
    return pixels | np.uint8([0, 0, 0, 255 if modifier == "[noalpha" else 0])


def exported_picture(path, side, width=1.0, middle=(0, 0), frame=0):
    """What `cycles_picture` shows with that `width`, from a node's files. No light, no blending."""
    model, node = read_obj(path), fields(path)
    assert len(load_as_luanti(path).slots) == len(node["tiles"]) <= 6
    steps = ((np.arange(side) + 0.5) / side - 0.5) * width
    x, y = np.meshgrid(middle[0] + steps, middle[1] - steps)
    picture, nearest = np.zeros((side, side, 4)), np.full((side, side), np.inf)
    textures = [texture(path, slot) / 255 for slot in range(len(node["tiles"]))]
    for corners, slot in zip(
        np.arange(3 * model.face_count).reshape(-1, 3), model.face_slots, strict=True
    ):
        points = model.positions[model.corner_positions[corners]].astype(float) * (-1, 1, 1)
        tile = node["tiles"][slot] if isinstance(node["tiles"][slot], dict) else {}
        edges = (points[1:] - points[0])[:, :2].T
        area = edges[0, 0] * edges[1, 1] - edges[0, 1] * edges[1, 0]
        if abs(area) < 1e-12 or (area < 0 and tile.get("backface_culling")):
            continue
        dx, dy = x - points[0, 0], y - points[0, 1]
        b = (dx * edges[1, 1] - dy * edges[0, 1]) / area
        c = (dy * edges[0, 0] - dx * edges[1, 0]) / area
        weights = np.stack([1 - b - c, b, c], axis=-1)
        depth = (weights * points[:, 2]).sum(axis=-1)
        hit = (weights.min(axis=-1) > -1e-9) & (depth <= nearest)
        has_uvs = model.corner_uvs[corners].min() >= 0
        uvs = model.uvs[model.corner_uvs[corners]] if has_uvs else np.array([(0, 1)] * 3)
        u, v = (weights[hit][:, :, None] * uvs).sum(axis=1).T
        pixels = textures[slot]
        if animation := tile.get("animation"):
            pixels = pixels[frame * int(animation["aspect_h"]) :][: int(animation["aspect_h"])]
        rows, columns = pixels.shape[:2]
        at = np.floor((1 - v) * rows) % rows, np.floor(u * columns) % columns
        picture[hit], nearest[hit] = pixels[at[0].astype(int), at[1].astype(int)], depth[hit]
    if node["use_texture_alpha"] != "blend":
        is_cut = (picture[..., 3] < 0.5) & (node["use_texture_alpha"] == "clip")
        picture[..., 3] = np.isfinite(nearest) & ~is_cut
    return picture
