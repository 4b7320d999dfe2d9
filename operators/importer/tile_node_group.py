"""The node group that tints and cuts out an image as the game does, which is in sRGB."""

from functools import partial
from typing import Any

import bpy

from ..materials.node_building import add_node
from ..settings.blend_data import TILE_NODE

_INPUTS = {
    "Color": "Color",
    "Alpha": "Float",
    "Multiply": "Vector",
    "Add": "Vector",
    "Clip": "Float",
}


def tile_group(made: list[Any]) -> Any:
    """Return the tile node group, which is made if the file does not have it yet."""
    found: Any = bpy.data.node_groups.get((TILE_NODE, None))
    if found and [each.name for each in found.interface.items_tree][2:] == list(_INPUTS):
        return found
    tree: Any = bpy.data.node_groups.new(TILE_NODE, "ShaderNodeTree")
    made.append(tree)
    for name in ("Color", "Alpha"):
        tree.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{_INPUTS[name]}")
    for name, kind in _INPUTS.items():
        tree.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
    given, result = tree.nodes.new("NodeGroupInput").outputs, tree.nodes.new("NodeGroupOutput")

    node = partial(add_node, tree)

    def scaled(vector: Any, factor: float, offset: float) -> Any:
        return node("VectorMath", vector, (factor,) * 3, (offset,) * 3, operation="MULTIPLY_ADD")

    def lower(first: Any, second: Any) -> Any:
        return node("VectorMath", first, second, operation="MINIMUM")

    def higher(first: Any, second: Any) -> Any:
        return node("VectorMath", first, second, operation="MAXIMUM")

    # sRGB is a straight line up to a point, and a curve from there on.
    curve = scaled(node("Gamma", given["Color"], 1 / 2.4), 1.055, -0.055)
    srgb = lower(scaled(given["Color"], 12.92, 0), higher(curve, (0.04045,) * 3))
    tinted = node("VectorMath", srgb, given["Multiply"], given["Add"], operation="MULTIPLY_ADD")
    curve = node("Gamma", scaled(tinted, 1 / 1.055, 0.055 / 1.055), 2.4)
    line = scaled(tinted, 1 / 12.92, 0)
    tree.links.new(higher(lower(line, (0.0031308,) * 3), lower(curve, tinted)), result.inputs[0])
    cut = node("Math", given["Alpha"], 0.499, operation="GREATER_THAN")
    change = node("Math", cut, given["Alpha"], operation="SUBTRACT")
    alpha = node("Math", change, given["Clip"], given["Alpha"], operation="MULTIPLY_ADD")
    tree.links.new(alpha, result.inputs[1])
    for number, each in enumerate([*tree.nodes[:1], *tree.nodes[2:], result]):
        each.location = 170 * number, 0
    return tree
