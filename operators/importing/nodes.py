"""Adding shader nodes, each to the left of the one that it feeds."""

from typing import Any

from bpy.types import Material


def principled_of(material: Material) -> Any:
    """Of a new material."""
    if not material.node_tree:
        material.use_nodes = True
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def add_node(tree: Any, kind: str, feeds: Any, drop: int = 0) -> Any:
    node = tree.nodes.new(kind)
    node.location = (feeds.location.x - node.width - 60, feeds.location.y - drop)
    return node
