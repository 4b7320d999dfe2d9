"""The project's own models, built in code: for the example, the pictures and the tests.

One unit is one node, and each stands on Z = 0.
"""

from collections.abc import Sequence

import bmesh
import bpy
import numpy as np

Color = tuple[float, float, float]
Point = tuple[float, float, float]


def textured(name: str, pixels: np.ndarray) -> bpy.types.Material:
    """A material showing (height, width, 3 or 4) pixels, given from the top row down."""
    height, width, channels = pixels.shape
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., :channels] = pixels[::-1]
    image = bpy.data.images.new(name, width, height, alpha=True)
    image.pixels.foreach_set(rgba.ravel())
    return showing(name, image)


def showing(name: str, image: bpy.types.Image) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    texture = nodes.active = nodes.new("ShaderNodeTexImage")
    texture.image, texture.interpolation = image, "Closest"
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    return material


def grained(name: str, color: Color) -> bpy.types.Material:
    random = np.random.default_rng(0)
    shade = random.uniform(0.8, 1, (16, 1, 1)) * random.uniform(0.9, 1, (16, 16, 1))
    return textured(name, shade * color)


def add(
    name: str, mesh: bpy.types.Mesh, materials: Sequence[bpy.types.Material]
) -> bpy.types.Object:
    for material in materials:
        mesh.materials.append(material)
    added = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(added)
    return added


def box(name: str, low: Point, high: Point, *materials: bpy.types.Material) -> bpy.types.Object:
    """A cuboid whose upright sides each show the whole texture, upright."""
    shape = bmesh.new()
    bmesh.ops.create_cube(shape, size=1)
    shape.normal_update()
    uvs = shape.loops.layers.uv.new("UVMap")
    for face in shape.faces:
        for corner in face.loops:
            (x, y, z), normal = corner.vert.co, face.normal
            u, v = (x, y) if normal.z else (y * normal.x - x * normal.y, z)
            corner[uvs].uv = u + 0.5, v + 0.5
    for vertex in shape.verts:
        vertex.co = np.where(np.array(vertex.co) < 0, low, high)
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    shape.free()
    return add(name, mesh, materials)


def sheet(name: str, points: Sequence[Point], *materials: bpy.types.Material) -> bpy.types.Object:
    """One face, without UVs."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [range(len(points))])
    return add(name, mesh, materials)


def chair() -> None:
    """Four objects and three materials. Whoever sits in it looks along -Y."""
    wood = grained("Wood", (0.75, 0.45, 0.15))
    cushion = grained("Cushion", (0.85, 0.1, 0.15))
    paint = grained("Paint", (0.15, 0.35, 0.9))
    arms = box("Arms", (0.3125, -0.375, 0.625), (0.4375, 0.25, 0.6875), wood)
    arms.modifiers.new("Mirror", "MIRROR")
    box("Back", (-0.4375, 0.25, 0.5), (0.4375, 0.375, 1.125), paint)
    legs = box("Legs", (0.25, 0.25, 0), (0.375, 0.375, 0.375), wood)
    legs.modifiers.new("Mirror", "MIRROR").use_axis = (True, True, False)
    box("Seat", (-0.375, -0.375, 0.375), (0.375, 0.375, 0.5), cushion)


def boat() -> None:
    """A hull with its bow towards +Y, a mast, and a sail that is one face."""
    hull = box("Hull", (-0.5, -1, 0), (0.5, 1, 0.375), grained("Planks", (0.75, 0.45, 0.15)))
    for vertex in hull.data.vertices:
        vertex.co.x *= 0.15 if vertex.co.y > 0 else 1
    box("Mast", (-0.04, 0.21, 0.375), (0.04, 0.29, 1.75), grained("Mast", (0.15, 0.35, 0.9)))
    corners = [(0, 0.21, 0.5), (0, -0.75, 0.5), (0, 0.21, 1.7)]
    sail = sheet("Sail", corners, grained("Canvas", (0.2, 0.85, 0.3)))
    sail.data.uv_layers.new()
