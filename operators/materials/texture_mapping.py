"""An Image Texture node, and the place on its image that each UV means."""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Euler, Matrix

from ...core.arrays import Floats
from ..settings.blend_data import FRAME_NODE
from .node_graph import Feed, Graph

_IDENTITY = np.identity(3)
_TEXTURE_MAPPING = {"translation": (0, 0, 0), "rotation": (0, 0, 0), "scale": (1, 1, 1)}


class Texture(NamedTuple):
    """An Image Texture node, with the way that UVs are mapped onto its image."""

    node: Any
    uv_map: str = ""
    """The UV map's name, which is empty for the one that a mesh renders with."""
    matrix: Floats | None = None
    """The 3x3 matrix from those UVs to the image, or None unless that is proved to be all."""
    is_framed: bool = False
    """Whether it shows one frame of an imported animation. `matrix` includes that."""

    @property
    def is_unmoved(self) -> bool:
        return self.matrix is not None and (self.is_framed or self.matrix is _IDENTITY)

    @property
    def repeats(self) -> bool:
        return bool(self.node.extension == "REPEAT" and self.node.image.source != "TILED")


def texture_of(graph: Graph, image_node: Feed) -> Texture:
    """Return an Image Texture node with its UV map and matrix, if those can be proved."""
    node = image_node.node
    if node.projection != "FLAT" or _has_own_mapping(node):
        return Texture(node)
    feed = graph.input(image_node, "Vector")
    matrix = Matrix()
    names: list[str] = []
    while feed.is_exact and feed.kind == "MAPPING":
        if not (step := _matrix_of(graph, feed)):
            return Texture(node)
        matrix = matrix @ step
        names.append(feed.node.name)
        feed = graph.input(feed, "Vector")
    is_implicit = feed.is_exact and feed.socket == node.inputs["Vector"]
    uv_map = "" if is_implicit else uv_map_of(feed)
    if uv_map is None or not feed.is_exact:
        return Texture(node)
    if matrix == Matrix():
        return Texture(node, uv_map, _IDENTITY)
    flat = np.array(matrix)[np.ix_((0, 1, 3), (0, 1, 3))]
    return Texture(node, uv_map, flat, is_framed=names == [FRAME_NODE])


def uv_map_of(feed: Feed) -> str | None:
    """Return the name of the UV map that a feed gives, or None if it gives no UVs."""
    if feed.kind == "ATTRIBUTE":
        gives_uvs = feed.socket.name == "Vector" and feed.node.attribute_type == "GEOMETRY"
        if gives_uvs and feed.node.attribute_name:
            return str(feed.node.attribute_name)
        return None
    if feed.kind not in ("UVMAP", "TEX_COORD") or feed.node.from_instancer:
        return None
    if feed.socket.name != "UV":
        return None
    return getattr(feed.node, "uv_map", "")


def _matrix_of(graph: Graph, mapping: Feed) -> Matrix | None:
    kind = mapping.node.vector_type
    values = [graph.feed(socket, mapping.groups).constant for socket in mapping.node.inputs[1:]]
    if kind == "NORMAL" or any(value is None for value in values):
        return None
    location, rotation, scale = values
    if kind == "VECTOR":
        location = None
    matrix = Matrix.LocRotScale(location, Euler(rotation), scale)
    if kind == "TEXTURE":
        return matrix.inverted(None)
    return matrix


def _has_own_mapping(node: Any) -> bool:
    """Return whether the Texture Mapping in the node's own sidebar has been changed."""
    own = node.texture_mapping
    is_moved = any(getattr(own, name)[:] != usual for name, usual in _TEXTURE_MAPPING.items())
    return is_moved or own.use_min or own.use_max or (own.mapping_x, own.mapping_y) != ("X", "Y")
