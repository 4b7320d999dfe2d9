"""Adding shader nodes, each to the left of the one that it feeds."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Material


def principled_of(material: Material) -> Any:
    """Return the Principled BSDF node of a new material."""
    if not material.node_tree:
        material.use_nodes = True
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def add_before(tree: Any, kind: str, feeds: Any, drop: int = 0) -> Any:
    """Add a node to the left of the node `feeds`, and lower by `drop`."""
    node = tree.nodes.new(kind)
    node.location = (feeds.location.x - node.width - 60, feeds.location.y - drop)
    return node


def add_mapping(tree: Any, texture: Any, scale: Sequence[float], location: Sequence[float]) -> Any:
    """Feed an Image Texture node with UVs through a new Mapping node, and return that."""
    mapping = add_before(tree, "ShaderNodeMapping", texture)
    mapping.inputs["Scale"].default_value = scale
    mapping.inputs["Location"].default_value = location
    coordinates = add_before(tree, "ShaderNodeTexCoord", mapping)
    tree.links.new(coordinates.outputs["UV"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs["Vector"], texture.inputs["Vector"])
    return mapping


def add_node(tree: Any, kind: str, *inputs: Any, **settings: str) -> Any:
    """Add a node and return its first output. Each input is a value or a socket."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        if isinstance(value, float | tuple):
            socket.default_value = value
        else:
            tree.links.new(value, socket)
    return node.outputs[0]
