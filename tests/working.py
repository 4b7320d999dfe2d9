"""Things that a person does in Blender, for tests that tell a story."""

import numpy as np
from luanti_obj.core.findings import Findings
from luanti_obj.core.importer.by_name import registered_in
from luanti_obj.core.mod_reader.lookup import Lookup
from PIL import Image

from support import write

QUADS = (
    "# Copyright (C) the mod's author, CC BY-SA 4.0\n"
    "v 0 0 0\nv 0.5 0 0\nv 0.5 0.5 0\nv 0 0.5 0\nv 0 0 0.5\nv 0.5 0 0.5\n"
    "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nvn 0 -1 0\n"
    "g part1\nf 1/1/1 2/2/1 3/3/1 4/4/1\ng part2\nf 1/1/2 2/2/2 6/3/2 5/4/2\n"
)


def png(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.array(pixels, np.uint8)).save(path)
    return path


def pixels_of(path):
    return np.array(Image.open(path).convert("RGBA"))


def mod_by_hand(folder):
    """A node of two quads with a red and a blue tile. Returns its model."""
    tiles = 'tiles = {"edit_a.png", "edit_b.png"}'
    write(folder / "init.lua", f'f("edit:n", {{drawtype = "mesh", mesh = "edit_n.obj", {tiles}}})')
    png(folder / "textures/edit_a.png", np.full((4, 4, 4), (255, 0, 0, 255)))
    png(folder / "textures/edit_b.png", np.full((4, 4, 4), (0, 0, 255, 255)))
    return write(folder / "models/edit_n.obj", QUADS)


def enter_collection(bpy, name, parent=None):
    """New objects go into it."""
    (parent or bpy.context.scene.collection).children.link(bpy.data.collections.new(name))
    layer = bpy.context.view_layer
    layers = [layer.layer_collection]
    for each in layers:
        layers += each.children
    layer.active_layer_collection = next(each for each in layers if each.name == name)
    layer.objects.active = None
    return bpy.data.collections[name]


def part(bpy, name, collection=None):
    """A small box with a material of its name, which becomes the active object."""
    import scenes

    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    added = scenes.box(name, (0, 0, -0.5), (0.25, 0.25, -0.25), material)
    if collection:
        added.users_collection[0].objects.unlink(added)
        collection.objects.link(added)
    bpy.context.view_layer.objects.active = added
    return added


def edit(member):
    member.location.x += 0.0625


def duplicate(bpy, collection):
    """As the outliner's Duplicate Collection does. The copy's first object becomes active."""
    copy = collection.copy()
    for member in list(copy.objects):
        copy.objects.unlink(member)
        copy.objects.link(member.copy())
    bpy.context.scene.collection.children.link(copy)
    bpy.context.view_layer.objects.active = copy.objects[0]
    return copy


def save(bpy, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)
    return path


def reopen(bpy, path):
    bpy.ops.wm.open_mainfile(filepath=str(path))


def bring_in(bpy, blend, name, *, link):
    with bpy.data.libraries.load(str(blend), link=link) as (_, wanted):
        wanted.collections = [name]
    [collection] = wanted.collections
    bpy.context.scene.collection.children.link(collection)
    bpy.context.view_layer.objects.active = collection.objects[0]
    return collection


def registered(mod):
    return {each.name: each for each in registered_in(mod, Lookup(), Findings())}


def hut(bpy):
    """Five nodes wide, six deep and four high, with a door in the middle of its -Y wall."""
    import scenes

    enter_collection(bpy, "Hut")
    stone = scenes.textured("Stone", np.random.default_rng(1).uniform(0.4, 0.9, (2, 2, 3)))
    for name, low, high in (
        ("Left", (-2.5, -2.5, 0), (-2.25, 3.5, 3)),
        ("Right", (2.25, -2.5, 0), (2.5, 3.5, 3)),
        ("Back", (-2.25, 3.25, 0), (2.25, 3.5, 3)),
        ("Front left", (-2.25, -2.5, 0), (-0.5, -2.25, 3)),
        ("Front right", (0.5, -2.5, 0), (2.25, -2.25, 3)),
        ("Lintel", (-0.5, -2.5, 2), (0.5, -2.25, 3)),
        ("Roof", (-2.5, -2.5, 3), (2.5, 3.5, 4)),
    ):
        mesh = scenes.box(name, low, high, stone).data
        for face in mesh.polygons:  # the texture repeats at every node
            axes = [axis for axis in range(3) if abs(face.normal[axis]) < 0.5]
            for corner in face.loop_indices:
                point = mesh.vertices[mesh.loops[corner].vertex_index].co
                mesh.uv_layers[0].data[corner].uv = [
                    point[axis] + 0.5 * (axis < 2) for axis in axes
                ]
    for vertex in bpy.data.objects["Roof"].data.vertices:
        vertex.co.x *= 0.3 if vertex.co.z > 3.5 else 1


def piece(bpy, name, x=0, material=None, parent=None):
    """A collection with one box in it, which stands on the node at `x`."""
    import scenes

    enter_collection(bpy, name, parent)
    material = material or scenes.grained(name, (1, x / 9, 0))
    return scenes.box(name, (x - 0.4, -0.4, 0), (x + 0.4, 0.4, 0.5), material)


def layer_of(bpy, collection):
    layers = [bpy.context.view_layer.layer_collection]
    for each in layers:
        layers += each.children
    return next(each for each in layers if each.collection == collection)
