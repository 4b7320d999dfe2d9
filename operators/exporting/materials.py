"""What a material shows, reduced to what the game can: one image, or one colour."""

from collections.abc import Callable, Collection
from typing import Any

import bpy
from bpy.types import Image, Material

from ...core.looks import Alpha, Look, Picture, Tile
from ...core.model import Slot
from ...core.mods.tiles import parse_tiles
from ...core.obj.mtl import DEFAULT_GREY
from ..stored import FRAME_NODE, settings
from .images import file_of

_COLOR_INPUTS = ("Base Color", "Color")


def slot_for(
    material: Material | None, uv_names: Collection[str], picture_of: Callable[[Image], Picture]
) -> Slot:
    """`uv_names` are the render UV maps of the meshes that use the material."""
    if not material:
        return Slot(_look=Look())
    nodes = _surface_nodes(material)
    shaders = list(filter(_is_shader, nodes))
    feeder = _feeder(_color_input(shaders[0])) if shaders else next(iter(nodes), None)
    color = _color(material, shaders[0] if shaders else None, feeder)
    texture = next(filter(_is_texture, _upstream(feeder)), None)

    difference = ""
    if len(shaders) > 1:
        difference = "its mix of shaders"
    elif feeder and feeder != texture and feeder.type != "RGB":
        difference = f"the colour from its {feeder.bl_label} node"
    elif texture and not _follows_uvs(texture, uv_names):
        difference = "the way its image is mapped"
    elif texture and color[3] < 1:
        difference = "its Alpha value, since only the image's own alpha counts"
    image = texture.image if texture else None
    tile = _imported_tile(material, image, color)
    look = Look(
        material.session_uid,
        picture_of(image) if image else None,
        material.use_backface_culling,
        tile,
        Alpha.__members__.get(settings(material).alpha.upper()) if tile else None,
        repeats=not texture or texture.extension == "REPEAT",
        difference=difference,
    )
    return Slot(material.name, color=color, image=file_of(image) if image else None, _look=look)


def _imported_tile(material: Material, image: Image | None, color: Any) -> Tile | None:
    """The tile that it was made from, unless the user has since given it another look."""
    stored = settings(material)
    if not stored.tile:
        return None
    [tile] = parse_tiles(stored.tile)
    if stored.image != image:
        # Another strip in the same material still shows one frame at a time.
        animated = image and FRAME_NODE in material.node_tree.nodes
        return Tile("replaced", tile.animation) if animated else None
    return tile if image or _is_default(color) else None


def _surface_nodes(material: Material) -> list[Any]:
    # From Blender 5.0 on every material uses nodes, and asking is deprecated.
    if not material.node_tree or (bpy.app.version < (5, 0) and not material.use_nodes):
        return []
    tree: Any = material.node_tree
    output = tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")
    return _upstream(_feeder(output.inputs["Surface"])) if output else []


def _color(material: Material, shader: Any, feeder: Any) -> tuple[float, float, float, float]:
    red, green, blue, alpha = material.diffuse_color
    if feeder and feeder.type == "RGB":
        (red, green, blue, _), alpha = feeder.outputs[0].default_value, 1
    # While the shader's colour is untouched, the viewport's is the one that was chosen.
    elif shader and not _is_default(_color_input(shader).default_value):
        (red, green, blue, _), alpha = _color_input(shader).default_value, 1
    opacity = shader.inputs.get("Alpha") if shader else None
    if opacity and not opacity.is_linked and opacity.default_value < 1:
        alpha = opacity.default_value
    return red, green, blue, alpha


def _is_shader(node: Any) -> bool:
    coloured = node.type.startswith("BSDF") or node.type == "EMISSION"
    return coloured and node.type != "BSDF_TRANSPARENT" and _color_input(node) is not None


def _is_texture(node: Any) -> bool:
    return bool(node.type == "TEX_IMAGE" and node.image)


def _color_input(node: Any) -> Any:
    return next((node.inputs[name] for name in _COLOR_INPUTS if name in node.inputs), None)


def _feeder(socket: Any) -> Any:
    """The node that a socket takes its value from, past any reroutes."""
    link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
    if link and link.from_node.type == "REROUTE":
        return _feeder(link.from_node.inputs[0])
    return link.from_node if link else None


def _upstream(start: Any) -> list[Any]:
    """A node and all that feed it, nearest first, and the insides of groups."""
    nodes = [start] if start else []
    for node in nodes:
        # A mix's factor comes first among its inputs, but is the last place to look for colour.
        inputs = sorted(node.inputs, key=lambda socket: socket.type == "VALUE")
        feeders = [_feeder(socket) for socket in inputs if socket.is_linked]
        if node.type == "GROUP" and node.node_tree:
            feeders += [inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT"]
        nodes += [feeder for feeder in dict.fromkeys(feeders) if feeder and feeder not in nodes]
    return nodes


def _follows_uvs(texture: Any, uv_names: Collection[str]) -> bool:
    mapping = _feeder(texture.inputs["Vector"])
    if texture.projection != "FLAT":
        return False
    if (
        mapping
        and mapping.type == "MAPPING"
        and (mapping.name == FRAME_NODE or _is_identity(mapping))
    ):
        texture, mapping = mapping, _feeder(mapping.inputs["Vector"])
    if mapping and mapping.type in ("UVMAP", "ATTRIBUTE"):
        name = mapping.uv_map if mapping.type == "UVMAP" else mapping.attribute_name
        return not name or set(uv_names) == {name}
    return not mapping or texture.inputs["Vector"].links[0].from_socket.name == "UV"


def _is_identity(mapping: Any) -> bool:
    values = [tuple(socket.default_value) for socket in list(mapping.inputs)[1:]]
    return values == [(0, 0, 0), (0, 0, 0), (1, 1, 1)]


def _is_default(color: Any) -> bool:
    return all(abs(value - grey) < 1e-4 for value, grey in zip(color, DEFAULT_GREY, strict=False))
