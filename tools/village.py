"""The README's scene: a house, a pack of furniture and a prop, mostly in procedural materials."""

import bpy

import scenes
from scenes import Color


def procedural(name: str, kind: str, dark: Color, light: Color, scale: float) -> bpy.types.Material:
    """Two colours, mixed by a texture node that runs along upright walls and through floors."""
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    place, turn, texture, ramp = (
        nodes.new(f"ShaderNode{each}") for each in ("TexCoord", "Mapping", kind, "ValToRGB")
    )
    turn.vector_type = "TEXTURE"
    turn.inputs["Rotation"].default_value = (1.5708, 0, 0.7854)
    texture.inputs["Scale"].default_value = scale
    for stop, color in zip(ramp.color_ramp.elements, (dark, light), strict=True):
        stop.color = (*color, 1)
    link(place.outputs["Object"], turn.inputs[0])
    link(turn.outputs[0], texture.inputs[0])
    link(next(each for each in texture.outputs if each.type == "VALUE"), ramp.inputs[0])
    link(ramp.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
    nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
    return material


def house() -> None:
    bricks = procedural("Bricks", "TexBrick", (0.5, 0.14, 0.07), (0.75, 0.7, 0.6), 1.5)
    for name, low, high in (
        ("Left", (-2.5, -1.5, 0), (-2.25, 2.5, 3)),
        ("Right", (2.25, -1.5, 0), (2.5, 2.5, 3)),
        ("Rear", (-2.25, 2.25, 0), (2.25, 2.5, 3)),
        ("Front left", (-2.25, -1.5, 0), (-0.5, -1.25, 3)),
        ("Front right", (0.5, -1.5, 0), (2.25, -1.25, 3)),
        ("Lintel", (-0.5, -1.5, 2), (0.5, -1.25, 3)),
    ):
        scenes.box(name, low, high, bricks)
    slate = procedural("Slate", "TexNoise", (0.01, 0.03, 0.08), (0.2, 0.3, 0.45), 4)
    roof = scenes.box("Roof", (-2.9, -1.9, 3), (2.9, 2.9, 4.4), slate)
    for vertex in roof.data.vertices:
        vertex.co.x *= 0.1 if vertex.co.z > 3 else 1


def table() -> None:
    marble = procedural("Marble", "TexWave", (0.25, 0.3, 0.35), (0.9, 0.9, 0.85), 1.5)
    marble.node_tree.nodes["Wave Texture"].inputs["Distortion"].default_value = 9
    scenes.box("Top", (-0.5, -0.5, 0.7), (0.5, 0.5, 0.8), marble)
    scenes.box("Foot", (-0.15, -0.15, 0), (0.15, 0.15, 0.7), marble)


def boulder() -> None:
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.5, location=(0, 0, 0.5))
    moss = procedural("Moss", "TexVoronoi", (0.02, 0.15, 0.01), (0.6, 0.55, 0.45), 6)
    bpy.context.object.data.materials.append(moss)


PLACES = {"house": (0, 0), "table": (0, -5), "chair": (1, -5), "boulder": (-3, -4)}
"""The node that each stands on."""


def build() -> None:
    """Each in a collection of its name."""
    layer = bpy.context.view_layer
    for model in (house, table, scenes.chair, boulder):
        x, y = PLACES[model.__name__]
        collection = bpy.data.collections.new(model.__name__.title())
        bpy.context.scene.collection.children.link(collection)
        layer.active_layer_collection = layer.layer_collection.children[collection.name]
        model()
        for member in collection.objects:
            member.location.x += x
            member.location.y += y
