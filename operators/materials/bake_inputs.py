"""The inputs of a material's colour and alpha, which decide where it can be baked."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from .node_graph import Feed, Graph
from .shader_colors import is_shader, parts_of, unshown_in
from .texture_mapping import Texture, texture_of, uv_map_of


class Reach(IntEnum):
    """How much a material depends on. Each level includes those before it."""

    NOTHING = 0
    IMAGES = 1
    UVS = 2
    MESH = 3
    OBJECT = 4
    """It also depends on where the object stands, and on which object it is."""


# Nodes whose result follows from their inputs alone. One that is not known counts as OBJECT.
_PURE = {
    *("RGB", "VALUE", "MATH", "VECT_MATH", "CLAMP", "MAP_RANGE", "MAPPING", "VECTOR_ROTATE"),
    *("MIX", "MIX_RGB", "MIX_SHADER", "ADD_SHADER", "LIGHT_PATH", "NORMAL"),
    *("VALTORGB", "RGBTOBW", "INVERT", "HUE_SAT", "GAMMA", "BRIGHTCONTRAST"),
    *("CURVE_RGB", "CURVE_VEC", "CURVE_FLOAT", "BLACKBODY", "WAVELENGTH"),
    *("SEPXYZ", "COMBXYZ", "SEPARATE_COLOR", "COMBINE_COLOR"),
}
_PATTERNS = {
    *("TEX_BRICK", "TEX_CHECKER", "TEX_GABOR", "TEX_GRADIENT", "TEX_MAGIC", "TEX_NOISE"),
    *("TEX_VORONOI", "TEX_WAVE", "TEX_WHITE_NOISE"),
}
_OF_THE_VIEW = {
    *("FRESNEL", "LAYER_WEIGHT", "CAMERA", "SHADERTORGB", "LIGHT_FALLOFF"),
    *(("TEX_COORD", output) for output in ("Camera", "Window", "Reflection")),
    *(("NEW_GEOMETRY", output) for output in ("Incoming", "Backfacing")),
}
_OF_THE_SCENE = {"AMBIENT_OCCLUSION", "BEVEL", "PARTICLE_INFO", "SCRIPT", "RAYCAST"}


@dataclass
class BakeInputs:
    """Everything that a material's colour and alpha depend on."""

    reach: Reach = Reach.NOTHING
    nodes: list[Feed] = field(default_factory=list)
    """All the nodes that affect the result, those nearest to the output first."""
    textures: list[Texture] = field(default_factory=list)
    uv_maps: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    """An empty name is the colour attribute that a mesh renders with."""
    object_properties: set[str] = field(default_factory=set)
    generated: bool = False
    """Whether it uses Generated coordinates."""
    doubts: list[str] = field(default_factory=list)
    """Why a texture cannot be trusted to show it, each as the end of a sentence."""
    unshown: set[str] = field(default_factory=set)

    def has(self, kind: str) -> bool:
        """Return whether a node of this type affects the result."""
        return any(feed.kind == kind for feed in self.nodes)

    def masks(self) -> set[Any]:
        """Return the grey images without alpha of which only the alpha is used.

        Blender's OBJ importer links a `map_d` so. It can only be meant as a mask.
        """
        used = [feed for feed in self.nodes if feed.kind == "TEX_IMAGE" and feed.node.image]
        for_color = {feed.node.image for feed in used if feed.socket.name == "Color"}
        return {
            image for image in {feed.node.image for feed in used} - for_color if image.depth == 8
        }


def bake_inputs_of(graph: Graph, surface: Feed) -> BakeInputs:
    """Walk the nodes that feed the surface, and return what they depend on."""
    inputs, seen = BakeInputs(), set()
    waiting = [surface]
    for feed in waiting:
        if feed.node and (key := (feed.socket, feed.groups)) not in seen:
            seen.add(key)
            inputs.nodes.append(feed)
            waiting += [graph.feed(socket, feed.groups) for socket in _visit(graph, feed, inputs)]
    if inputs.has("ADD_SHADER") and inputs.has("BSDF_TRANSPARENT"):
        inputs.doubts.append("adds its colour to what is behind it")
    return inputs


def _visit(graph: Graph, feed: Feed, inputs: BakeInputs) -> list[Any]:
    """Note what the node needs itself, and return those of its inputs that count."""
    node = feed.node
    if is_shader(node):
        inputs.unshown |= unshown_in(node)
        if feed.kind == "BSDF_TRANSPARENT":
            tint = graph.input(feed, "Color").constant
            if tint is None or min(tint[:3]) < 0.99:
                inputs.doubts.append("tints what is behind it")
        shown = (node.inputs[part] for part in parts_of(node).values() if isinstance(part, str))
        return [socket for socket in shown if socket.is_linked]
    if feed.kind == "TEX_IMAGE" and node.image:
        texture = texture_of(graph, feed)
        inputs.textures.append(texture)
        if texture.matrix is not None:
            inputs.uv_maps.add(texture.uv_map)
            inputs.reach = max(inputs.reach, Reach.IMAGES)
            return []
    inputs.reach = max(inputs.reach, _reach_of(graph, feed, inputs))
    # A mix's factor comes first among its inputs, but is the last place to look for colour.
    linked = (socket for socket in node.inputs if socket.is_linked and socket.enabled)
    return sorted(linked, key=lambda socket: socket.type == "VALUE")


def _reach_of(graph: Graph, feed: Feed, inputs: BakeInputs) -> Reach:
    node, kind, output = feed.node, feed.kind, feed.socket.name
    if kind in _PURE:
        return Reach.NOTHING
    if kind == "TEX_IMAGE":
        return _reach_of_image(graph, feed, inputs)
    if kind in _PATTERNS:
        is_implicit = node.inputs[0].enabled and not graph.feed(node.inputs[0], feed.groups).node
        inputs.generated |= is_implicit
        return Reach.MESH if is_implicit else Reach.NOTHING
    if kind != "ATTRIBUTE" and (uv_map := uv_map_of(feed)) is not None:
        inputs.uv_maps.add(uv_map)
        return Reach.UVS
    if kind == "VERTEX_COLOR" or (kind == "ATTRIBUTE" and node.attribute_type == "GEOMETRY"):
        inputs.attributes.add(attribute_name(node))
        return Reach.MESH
    if kind == "ATTRIBUTE" and node.attribute_type == "OBJECT":
        inputs.object_properties.add(node.attribute_name)
    elif kind == "ATTRIBUTE" or kind in _OF_THE_SCENE or getattr(node, "from_instancer", False):
        inputs.doubts.append(f"takes something from the scene with its {node.bl_label} node")
    elif kind in _OF_THE_VIEW or (kind, output) in _OF_THE_VIEW or _looks_through_camera(node):
        inputs.doubts.append(f"changes with the view or the light, by its {node.bl_label} node")
    elif kind == "TEX_COORD":
        inputs.generated |= output == "Generated"
        return Reach.OBJECT if node.object else Reach.MESH
    elif kind in ("NORMAL_MAP", "TANGENT"):
        inputs.uv_maps.add(node.uv_map)
    return Reach.OBJECT


def attribute_name(node: Any) -> str:
    return node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name


def _reach_of_image(graph: Graph, feed: Feed, inputs: BakeInputs) -> Reach:
    if not feed.node.image:
        inputs.doubts.append("has an Image Texture node without an image")
    if not graph.input(feed, "Vector").node:
        inputs.uv_maps.add("")
    return Reach.UVS if feed.node.projection == "FLAT" else Reach.MESH


def _looks_through_camera(node: Any) -> bool:
    return node.type == "VECT_TRANSFORM" and "CAMERA" in (node.convert_from, node.convert_to)
