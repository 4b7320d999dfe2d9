"""Building shader nodes in a line each."""

from typing import Any


def add_node(tree: Any, kind: str, *inputs: Any, **settings: str) -> Any:
    """Each input is a value or a socket. Returns the node's first output."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        if isinstance(value, float | tuple):
            socket.default_value = value
        else:
            tree.links.new(value, socket)
    return node.outputs[0]
