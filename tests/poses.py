"""A model's pose as Blender evaluates it, as its file holds it, and as the client would draw it."""

import numpy as np
from luanti_obj.core.animation.skinning import posed
from luanti_obj.core.findings import Findings
from luanti_obj.core.formats.mesh_formats import format_of

import game
from judging import fields

KINDS = [
    "arm",
    "inverse_kinematics",
    "constraint_and_driver",
    "windmill",
    "sword_in_hand",
    "mirrored",
    "in_centimetres",
    "mirror_modifier",
    "procedural",
    "dense",
    "stretchy",
    "popping_up",
    "instanced",
]
"""The names in `rigs.RIGS`, which cannot be imported before Blender has started."""
SLOTS = ("Red", "Green", "Blue")


def read(path):
    return format_of(path).read(path, Findings())


def frames_of(bpy, model):
    """Each animation's frames, as its name, Blender's frame and the game's."""
    for name, animation in fields(model)["animations"].items():
        action, scene = bpy.data.actions.get(name), bpy.context.scene
        first, last = (
            map(round, action.frame_range) if action else (scene.frame_start, scene.frame_end)
        )
        times = np.linspace(animation["range"]["x"], animation["range"]["y"], last - first + 1)
        yield from ((name, first + number, time) for number, time in enumerate(times.tolist()))


class Player:
    """Plays actions in the scene itself, as a person would, and not as the add-on does."""

    def __init__(self, bpy):
        self.bpy = bpy
        self.playing = {
            each: each.animation_data.action for each in bpy.data.objects if each.animation_data
        }

    def show(self, name, frame):
        """The triangles of each material, about the model's origin."""
        bpy, action = self.bpy, self.bpy.data.actions.get(name)
        for member, own in self.playing.items():
            member.animation_data.action = own
        bpy.context.scene.frame_set(bpy.context.scene.frame_start)
        for member, own in self.playing.items():
            if member.pose and own:
                for bone in member.pose.bones:
                    bone.matrix_basis.identity()
                member.animation_data.action = action or own
                if action and len(getattr(action, "slots", ())) == 1:
                    member.animation_data.action_slot = action.slots[0]
            elif action and own != action:
                member.animation_data.action = None
        bpy.context.scene.frame_set(frame)
        return evaluated_triangles(bpy)


def evaluated_triangles(bpy):
    triangles = {}
    for entry in bpy.context.evaluated_depsgraph_get().object_instances:
        if entry.object.type != "MESH":
            continue
        mesh, matrix = entry.object.data, np.array(entry.matrix_world)
        points = np.empty(3 * len(mesh.vertices), np.float32)
        mesh.vertices.foreach_get("co", points)
        points = points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        corners, slots = (np.empty(n * len(mesh.loop_triangles), np.int32) for n in (3, 1))
        mesh.loop_triangles.foreach_get("vertices", corners)
        mesh.loop_triangles.foreach_get("material_index", slots)
        corners = corners.reshape(-1, 3)[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
        for slot in np.unique(slots):
            name = (
                entry.object.material_slots[int(slot)].name if entry.object.material_slots else ""
            )
            triangles.setdefault(name, []).append(points[corners[slots == slot]])
    origin = origin_of(bpy)
    return {name: np.vstack(own) - origin for name, own in triangles.items()}


def origin_of(bpy):
    holders = [
        each for each in (*bpy.data.collections, bpy.context.scene.collection) if each.exporters
    ]
    return np.array(holders[0].instance_offset if holders else (0, 0, 0))


def file_triangles(model, time, is_seconds=False):
    """The triangles of each slot of an entity's file at a time in the game, in Blender's space."""
    frame = round(time * model._rig.frame_rate if is_seconds else time)
    statue = posed(model, frame)
    points = statue.positions[statue.corner_positions].reshape(-1, 3, 3)[..., [0, 2, 1]]
    points = points * (-0.1, 0.1, 0.1)
    names = np.array([slot.name for slot in model.slots])[model.face_slots]
    return {str(name): points[names == name] for name in np.unique(names)}


def distance(first, second):
    """How far the farthest vertex of either is from the nearest of the same slot in the other."""
    assert first.keys() == second.keys()
    worst = 0
    for name in first:
        both = [np.unique(each[name].reshape(-1, 3).round(6), axis=0) for each in (first, second)]
        for some, others in (both, both[::-1]):
            some = some[:: len(some) * len(others) // 2_000_000 + 1]
            worst = max(worst, np.linalg.norm(some[:, None] - others, axis=2).min(axis=1).max())
    return worst


def volume(triangles):
    a, b, c = np.vstack([*triangles.values()]).transpose(1, 0, 2)
    return (a * np.cross(b, c)).sum() / 6


def draw(triangles, place, labels, depths):
    """Draw the fronts of triangles as the client would, with their origin at a place in the game."""
    focus = game.HEIGHT / 2 / np.tan(game.FIELD_OF_VIEW / 2)
    for name, own in triangles.items():
        x, y, z = np.moveaxis(own[..., [0, 2, 1]] + place, -1, 0)
        x, y = game.WIDTH / 2 + focus * x / z - 0.5, game.HEIGHT / 2 - focus * y / z - 0.5
        areas = (x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (x[:, 2] - x[:, 0]) * (
            y[:, 1] - y[:, 0]
        )
        has_pixels = (np.ceil(x.min(1)) <= x.max(1)) & (np.ceil(y.min(1)) <= y.max(1))
        for n in np.flatnonzero((areas < -1e-9) & has_pixels):
            rows, columns = np.mgrid[
                max(int(np.ceil(y[n].min())), 0) : min(int(y[n].max()) + 1, game.HEIGHT),
                max(int(np.ceil(x[n].min())), 0) : min(int(x[n].max()) + 1, game.WIDTH),
            ]
            dx, dy = x[n, :, None, None] - columns, y[n, :, None, None] - rows
            shares = (dx[[1, 2, 0]] * dy[[2, 0, 1]] - dx[[2, 0, 1]] * dy[[1, 2, 0]]) / areas[n]
            nearness = (shares / z[n, :, None, None]).sum(axis=0)
            hit = (shares.min(axis=0) >= 0) & (nearness > depths[rows, columns])
            labels[rows[hit], columns[hit]] = SLOTS.index(name) + 1
            depths[rows[hit], columns[hit]] = nearness[hit]


def slots_in(pixels):
    return np.where(np.ptp(pixels, axis=2) > 20, pixels.argmax(axis=2) + 1, 0)


def likeness(first, second):
    """The pixels that show the same slot, over those that show any in either picture."""
    shown = (first > 0) | (second > 0)
    return (first == second)[shown].mean()
