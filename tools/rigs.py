"""Models that move, for the tests and the benchmark. Each is about a node high, at the origin.

Each material is one pure colour, so that a picture shows which slot a pixel belongs to.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Action, Material, Object

import scenes

COLORS = {"Red": (1, 0, 0), "Green": (0, 1, 0), "Blue": (0, 0, 1)}
Keys = Mapping[str, Mapping[int, Any]]
"""For each data path, its value in some frames."""


def paint(name: str) -> Material:
    if name not in bpy.data.materials:
        scenes.textured(name, np.array([[COLORS[name]]], float)).use_backface_culling = True
    return bpy.data.materials[name]


def empty(name: str, location: Sequence[float] = (0, 0, 0), parent: Object | None = None) -> Object:
    added = bpy.data.objects.new(name, None)
    bpy.context.collection.objects.link(added)
    added.location, added.parent = location, parent
    return added


def armature(bones: Sequence[tuple[str, str, Any, Any]], name: str = "Rig") -> Object:
    """An armature of bones, each given as its name, its parent, its head and its tail."""
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone, parent, head, tail in bones:
        added = rig.data.edit_bones.new(bone)
        added.head, added.tail, added.parent = head, tail, rig.data.edit_bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return rig


def chain(count: int = 3, name: str = "Rig", x: float = 0) -> Object:
    """Bones named b0, b1 and so on, one above the other."""
    heights = np.linspace(0, 1, count + 1)
    bones = [
        (f"b{n}", f"b{n - 1}", (x, 0, heights[n]), (x, 0, heights[n + 1])) for n in range(count)
    ]
    return armature(bones, name)


def tube(name: str, sides: int = 6, rings: int = 7, x: float = 0) -> Object:
    """A closed column that is red below and green above."""
    angles = np.tile(np.arange(sides) * 2 * np.pi / sides + 0.3, rings)
    heights = np.linspace(0, 1, rings).repeat(sides)
    points = np.stack([x + 0.15 * np.cos(angles), 0.15 * np.sin(angles), heights], axis=1)
    starts = [
        (ring * sides + side, ring * sides + (side + 1) % sides)
        for ring in range(rings - 1)
        for side in range(sides)
    ]
    faces = [(a, b, b + sides, a + sides) for a, b in starts]
    faces = [[*range(sides)][::-1], *faces, [*range(len(points) - sides, len(points))]]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points.tolist(), [], faces)
    mesh.uv_layers.new()
    mesh.polygons.foreach_set("material_index", [2 * n >= len(faces) for n in range(len(faces))])
    return scenes.add(name, mesh, [paint("Red"), paint("Green")])


def bind(body: Object, rig: Object, bones: Sequence[str] = (), reach: float = 1) -> Object:
    """Weight a column to a chain of bones by height. Each bone fades out over `reach` bones."""
    bones = bones or rig.data.bones.keys()
    heights = np.array([vertex.co.z for vertex in body.data.vertices]) * len(bones) - 0.5
    for number, bone in enumerate(bones):
        group = body.vertex_groups.new(name=bone)
        weights = (1 - np.abs(heights - number) / reach).round(4)
        for weight in np.unique(weights[weights > 0]):
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    body.parent = rig
    return body


def act(owner: Any, name: str, keys: Keys) -> Action:
    """Give a data-block a new action, which it then plays. The one before stays in the file."""
    (owner.animation_data or owner.animation_data_create()).action = None
    for path, values in keys.items():
        head, _, attribute = path.rpartition(".")
        holder = owner.path_resolve(head) if head else owner
        before = np.array(getattr(holder, attribute)).tolist()
        for frame, value in values.items():
            setattr(holder, attribute, value)
            owner.keyframe_insert(path, frame=frame)
        setattr(holder, attribute, before)
    action = owner.animation_data.action
    action.name, action.use_fake_user = name, True
    return action


def turn(bone: str) -> str:
    return f'pose.bones["{bone}"].rotation_euler'


def _sway(rig: Object, bones: Sequence[str] = ("b1", "b2")) -> None:
    act(rig, "bow", {turn(bones[0]): {3: (0, 0, 0), 7: (0.9, 0.5, -1.0)}})
    act(rig, "wave", {turn(bone): {1: (0, 0, -0.7), 5: (0.2, 0, 0.7)} for bone in bones})


def arm() -> Object:
    rig = chain()
    bind(tube("Body"), rig)
    _sway(rig)
    return rig


def inverse_kinematics() -> None:
    bones = [("b0", "", (0, 0, 0), (0.05, 0, 0.5)), ("b1", "b0", (0.05, 0, 0.5), (0, 0, 1))]
    rig = armature([*bones, ("target", "", (0, 0, 1), (0, 0, 1.2))])
    rig.data.bones["target"].use_deform = False
    reach = rig.pose.bones["b1"].constraints.new("IK")
    reach.target, reach.subtarget = rig, "target"
    bind(tube("Body"), rig, ("b0", "b1"))
    act(rig, "reach", {'pose.bones["target"].location': {1: (-0.5, -0.3, 0), 5: (0.5, -0.5, 0.2)}})


def constraint_and_driver() -> None:
    """An empty has the only keys. One bone copies its rotation, and a driver turns another."""
    rig, handle = chain(), empty("Handle", (0.5, 0, 0))
    bind(tube("Body"), rig)
    copy = rig.pose.bones["b1"].constraints.new("COPY_ROTATION")
    copy.target, copy.owner_space = handle, "LOCAL"
    driver = rig.driver_add(turn("b2"), 2).driver
    target = driver.variables.new().targets[0]
    driver.type, target.id, target.data_path = "SUM", handle, "rotation_euler[2]"
    act(handle, "steer", {"rotation_euler": {1: (0, 0, -0.7), 5: (0.3, 0, 0.7)}})


def windmill() -> None:
    """No bones: two objects play their own actions at once."""
    tower = scenes.box("Tower", (-0.1, 0, 0), (0.1, 0.2, 0.7), paint("Red"))
    sails = scenes.box("Sails", (-0.5, -0.5, -0.5), (0.5, 0.5, 0.5), paint("Green"))
    sails.location, sails.scale, sails.parent = (0, -0.1, 0.6), (1, 0.05, 0.3), tower
    flag = scenes.box("Flag", (0, 0.25, 0), (0.3, 0.3, 0.25), paint("Blue"))
    act(sails, "spin", {"rotation_euler": {1: (0, 0, 0), 5: (0, 2.5, 0)}})
    act(flag, "hoist", {"location": {1: (0.15, 0, 0), 5: (0.15, 0, 0.8)}})
    bpy.context.scene.frame_end = 5


def sword_in_hand() -> None:
    rig = arm()
    sword = scenes.box("Sword", (-0.3, -0.1, -0.04), (0.3, 0.05, 0.04), paint("Blue"))
    for member in (sword, empty("Grip")):
        member.parent, member.parent_type, member.parent_bone = rig, "BONE", "b2"


def mirrored() -> None:
    """The whole rig is mirrored and stretched, as is a part of it once more."""
    rig = arm()
    rig.scale = (-1.2, 1, 0.9)
    hat = scenes.box("Hat", (0, -0.1, -0.2), (0.3, 0.05, 0.2), paint("Blue"))
    hat.parent, hat.parent_type, hat.parent_bone, hat.scale = rig, "BONE", "b2", (1, 1, -1)


def in_centimetres() -> None:
    """As a download from an FBX file is: a hundred times as large, in an object that shrinks it."""
    rig = armature([(f"b{n}", f"b{n - 1}", (0, n * 33, 0), (0, n * 33 + 33, 0)) for n in range(3)])
    rig.scale, rig.rotation_euler.x = (0.01,) * 3, np.pi / 2
    body = bind(tube("Body"), rig)
    body.scale, body.rotation_euler.x = (100,) * 3, -np.pi / 2
    _sway(rig)


def mirror_modifier() -> None:
    sides = {"L": -0.25, "R": 0.25}
    rig = armature([(f"leg.{side}", "", (x, 0, 0), (x, 0, 1)) for side, x in sides.items()])
    body = tube("Body", x=-0.25)
    body.modifiers.new("Mirror", "MIRROR")
    bind(body, rig, ["leg.L"], reach=9).vertex_groups.new(name="leg.R")
    act(
        rig,
        "kick",
        {
            turn("leg.L"): {1: (0, 0, 0), 5: (0.5, 0, 0.7)},
            turn("leg.R"): {1: (0, 0, -0.6), 5: (0, 0, 0)},
        },
    )


def procedural() -> None:
    """A subdivided body whose lower half is a noise of reds, which must be baked."""
    rig, body = chain(), tube("Body")
    body.modifiers.new("Subdivision", "SUBSURF")
    bind(body, rig)
    tree = paint("Red").node_tree
    noise, ramp = (tree.nodes.new(kind) for kind in ("ShaderNodeTexNoise", "ShaderNodeValToRGB"))
    for stop, red in zip(ramp.color_ramp.elements, (0.5, 1), strict=True):
        stop.color = (red, 0, 0, 1)
    tree.links.new(noise.outputs[0], ramp.inputs[0])
    tree.links.new(ramp.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    _sway(rig)


def dense() -> None:
    """Its red slot has over 65,535 vertices."""
    rig, body = chain(), tube("Body", sides=130, rings=140)
    body.data.polygons.foreach_set("material_index", [0] * len(body.data.polygons))
    bind(body, rig)
    act(rig, "wave", {turn(bone): {1: (0, 0, -0.6), 3: (0, 0, 0.6)} for bone in ("b1", "b2")})


def stretchy() -> None:
    """A bone stretches, and its child does not inherit that."""
    rig = chain(2)
    bind(tube("Body"), rig)
    rig.data.bones["b1"].inherit_scale = "NONE"
    keys = {'pose.bones["b0"].scale': {1: (1.6, 0.5, 1), 5: (0.6, 1.3, 1)}}
    act(rig, "stretch", keys | {turn("b1"): {1: (0, 0, -1), 5: (0, 0, 1)}})


def popping_up() -> None:
    """A part grows from a scale of zero, with another on it."""
    scenes.box("Pot", (0.3, -0.1, 0), (0.5, 0.1, 0.2), paint("Red"))
    stem = scenes.box("Stem", (-0.15, -0.1, 0.2), (0.15, 0.1, 0.8), paint("Green"))
    scenes.box("Bloom", (-0.4, -0.15, 0.8), (0.4, 0.15, 1), paint("Blue")).parent = stem
    act(stem, "grow", {"scale": {1: (0, 0, 0), 5: (1, 1, 1)}})


def instanced() -> None:
    """An empty shows a rig whose collection is not in the scene, as a linked character's is."""
    before = set(bpy.data.objects)
    arm()
    character = bpy.data.collections.new("Character")
    for member in set(bpy.data.objects) - before:
        member.users_collection[0].objects.unlink(member)
        character.objects.link(member)
    character.instance_offset = (0.1, 0, 0)
    shown = empty("Shown", (0.1, 0, 0))
    shown.instance_type, shown.instance_collection = "COLLECTION", character
    shown.rotation_euler.z = 0.5


def character(frames: int, actions: int = 20, bones: int = 40) -> None:
    """A body of 5,000 triangles, whose every bone has keys in every action."""
    rig, body = chain(bones), tube("Body", sides=25, rings=100)
    shape = bmesh.new()
    shape.from_mesh(body.data)
    bmesh.ops.triangulate(shape, faces=shape.faces)
    shape.to_mesh(body.data)
    body.data.shade_smooth()
    bind(body, rig, reach=2)
    random = np.random.default_rng(0)
    for number in range(actions):
        times = np.linspace(1, frames, 4).astype(int).tolist()
        keys = {
            turn(b.name): {t: random.uniform(-0.1, 0.1, 3) for t in times} for b in rig.pose.bones
        }
        act(rig, f"action {number}", keys)


RIGS: dict[str, Callable[[], object]] = {
    each.__name__: each
    for each in (
        *(arm, inverse_kinematics, constraint_and_driver, windmill, sword_in_hand, mirrored),
        *(in_centimetres, mirror_modifier, procedural, dense, stretchy, popping_up, instanced),
    )
}
