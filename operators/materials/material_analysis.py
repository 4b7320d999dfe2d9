"""Proving a material plain. One that is not proved to be has to be baked."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, TypeAlias

from bpy.types import Material

from ...core.colors import DEFAULT_GREY, GLASS_OPACITY
from ..settings.blend_data import TILE_NODE, settings
from .bake_inputs import BakeInputs, attribute_name, bake_inputs_of
from .images import is_readable
from .node_graph import Feed, Graph, output_of, uses_nodes
from .shader_colors import NEUTRAL, is_shader, parts_of
from .texture_mapping import Texture

Color: TypeAlias = tuple[float, float, float, float]


class Method(Enum):
    """The ways in which a material can be shown in the game."""

    COLOR = auto()
    IMAGE = auto()
    VERTEX_COLORS = auto()
    BAKE = auto()


@dataclass(frozen=True, eq=False)
class MaterialAnalysis:
    """How a material can be shown in the game.

    Where the method cannot be used, `color` and `texture` are the nearest plain things.
    """

    method: Method
    color: Color
    """The colour, in Blender's working space."""
    texture: Texture | None = None
    attribute: str = ""
    """The name of the attribute that holds the vertex colours."""
    shows_alpha: bool = False
    """Whether the texture's alpha counts; for a bake, whether any of it may be see-through."""
    light: float = 0.0
    """The brightest channel of what it emits; for a bake, above 0 if it may emit."""
    difference: str = ""
    """What the nearest plain thing lacks."""
    inputs: BakeInputs = field(default_factory=BakeInputs)
    is_tinted: bool = False
    """Whether its image is shown through the tint of the tile that it was imported from."""


def analyse_material(material: Material) -> MaterialAnalysis:
    """Return how a material can be shown in the game: as something plain, or baked."""
    red, green, blue, alpha = material.diffuse_color
    in_viewport = red, green, blue, alpha
    if not (uses_nodes(material) and (output := output_of(material))):
        return MaterialAnalysis(Method.COLOR, in_viewport)
    # An imported tile's tint goes back into the game as a part of that tile, and not as pixels.
    if tint := _untouched_tint(material):
        analysis = _analyse_nodes(material, output, Graph(passed_over=tint), in_viewport)
        if (
            analysis.method is Method.IMAGE
            and analysis.texture.node.image == settings(material).image
        ):
            return replace(analysis, is_tinted=tint.outputs[0].is_linked)
    return _analyse_nodes(material, output, Graph(), in_viewport)


def _untouched_tint(material: Material) -> Any:
    node: Any = material.node_tree.nodes.get(TILE_NODE)
    if (
        not node
        or node.mute
        or len(node.inputs) != 5
        or any(each.is_linked for each in node.inputs[2:])
    ):
        return None
    values = (*node.inputs["Multiply"].default_value, *node.inputs["Add"].default_value)
    return node if values == settings(material).tint[:] else None


def _analyse_nodes(
    material: Material, output: Any, graph: Graph, in_viewport: Color
) -> MaterialAnalysis:
    surface = graph.feed(output.inputs["Surface"])
    inputs = bake_inputs_of(graph, surface)
    _note_the_rest(material, output, inputs)
    if not surface.node:
        return MaterialAnalysis(Method.COLOR, (0, 0, 0, 1), inputs=inputs)
    shaders = [_inputs(graph, feed) for feed in inputs.nodes if is_shader(feed.node)]
    plain = None
    if is_shader(surface.node):
        plain = _plain(shaders[0], inputs, in_viewport)
    elif surface.socket.type == "RGBA":  # Blender shows a colour as it is, unlit
        unlit = surface._replace(is_exact=output.inputs[0].links[0].from_node == surface.node)
        plain = _plain(NEUTRAL | {"color": _value_of(unlit)}, inputs, (*DEFAULT_GREY, 1))
    return plain or _to_bake(shaders, inputs, in_viewport)


def is_default_grey(color: Any) -> bool:
    return all(abs(value - grey) < 1e-4 for value, grey in zip(color, DEFAULT_GREY, strict=False))


def _inputs(graph: Graph, shader: Feed) -> dict[str, Any]:
    """Return each part of what a shader shows: its value if that is known, or else its feed."""
    sources = parts_of(shader.node)

    def read(name: str) -> Any:
        source = sources[name]
        if isinstance(source, str):
            return _value_of(graph.input(shader, source))
        return source

    parts = {name: read(name) for name in ("color", "alpha", "transmission")}
    strength = read("strength")
    if strength == 0 or _is_black(emission := read("emission")):
        return NEUTRAL | parts
    return parts | {"emission": emission, "strength": strength}


def _value_of(feed: Feed) -> Any:
    value = feed.constant
    if value is None:
        return feed
    if isinstance(value, float):
        return value
    return tuple(value)


def _is_black(value: Any) -> bool:
    return not isinstance(value, Feed) and not any(value[:3])


def _plain(
    parts: dict[str, Any], inputs: BakeInputs, in_viewport: Color
) -> MaterialAnalysis | None:
    if not any(isinstance(value, Feed) for value in parts.values()):
        return _plain_color(parts, inputs, in_viewport)
    is_lamp = _is_black(parts["color"]) and parts["strength"] == 1
    shown = parts["color"]
    if is_lamp:
        shown = parts["emission"]
    alpha = parts["alpha"]
    is_all_there_is = parts["transmission"] == 0 and (is_lamp or parts["strength"] == 0)
    if not (is_all_there_is and isinstance(shown, Feed) and shown.is_exact):
        return None
    analysis = MaterialAnalysis(Method.IMAGE, in_viewport, light=float(is_lamp), inputs=inputs)
    if shown.kind in ("VERTEX_COLOR", "ATTRIBUTE") and inputs.attributes and alpha == 1:
        method, name = Method.VERTEX_COLORS, attribute_name(shown.node)
        return replace(analysis, method=method, attribute=name, difference="its vertex colours")
    texture = next((each for each in inputs.textures if each.node == shown.node), None)
    if not texture or texture.matrix is None or not is_readable(texture.node.image):
        return None
    is_own_alpha = isinstance(alpha, Feed) and alpha.is_exact and alpha.node == shown.node
    if not (alpha == 1 or (is_own_alpha and alpha.groups == shown.groups)):
        return None
    shows_alpha = is_own_alpha and texture.node.image.alpha_mode != "NONE"
    color = _base_color(parts, in_viewport)
    return replace(analysis, color=color, texture=texture, shows_alpha=shows_alpha)


def _plain_color(parts: dict[str, Any], inputs: BakeInputs, in_viewport: Color) -> MaterialAnalysis:
    # While the shader's colour is untouched, the viewport's is the one that was chosen.
    is_untouched = len(inputs.nodes) == 1 and is_default_grey(parts["color"])
    if is_untouched:
        *base, opacity = in_viewport
    else:
        base = list(parts["color"][:3])
        opacity = 1
    glow = [channel * parts["strength"] for channel in parts["emission"][:3]]
    red, green, blue = (max(lit, 0) + own for lit, own in zip(base, glow, strict=True))
    if parts["alpha"] < 1:
        opacity = _fraction(parts["alpha"])
    opacity *= 1 - (1 - GLASS_OPACITY) * _fraction(parts["transmission"])
    return MaterialAnalysis(
        Method.COLOR, (red, green, blue, opacity), light=max(glow), inputs=inputs
    )


def _base_color(parts: dict[str, Any], in_viewport: Color) -> Color:
    color, alpha = parts["color"], parts["alpha"]
    is_chosen = not isinstance(color, Feed) and not is_default_grey(color)
    red, green, blue, opacity = in_viewport
    if is_chosen:
        red, green, blue = color[:3]
        opacity = 1
    if isinstance(alpha, Feed) or alpha >= 1:
        return red, green, blue, opacity
    return red, green, blue, alpha


def _to_bake(
    shaders: list[dict[str, Any]], inputs: BakeInputs, in_viewport: Color
) -> MaterialAnalysis:
    may_be_clear = any(parts["alpha"] != 1 or parts["transmission"] != 0 for parts in shaders)
    # Importers of glTF make an unlit material of a lamp that only the camera sees.
    may_emit = any(parts["strength"] != 0 for parts in shaders) and not inputs.has("LIGHT_PATH")
    coloured = next((parts for parts in shaders if not _is_black(parts["color"])), None)
    color = in_viewport
    if coloured:
        color = _base_color(coloured, in_viewport)
    return MaterialAnalysis(
        Method.BAKE,
        color,
        next(iter(inputs.textures), None),
        shows_alpha=may_be_clear,
        light=float(may_emit),
        difference=_difference(shaders, inputs),
        inputs=inputs,
    )


def _difference(shaders: list[dict[str, Any]], inputs: BakeInputs) -> str:
    if not shaders:
        return "what its nodes make"
    if len(shaders) > 1:
        return "its mix of shaders"
    [parts] = shaders
    shown = parts["color"]
    if _is_black(shown):
        shown = parts["emission"]
    if isinstance(shown, Feed) and shown.node and shown.kind != "TEX_IMAGE":
        return f"the colour from its {shown.node.bl_label} node"
    if any(texture.matrix is None for texture in inputs.textures):
        return "the way its image is mapped"
    if parts["strength"] != 0:
        return "its emission"
    if parts["alpha"] != 1 or parts["transmission"] != 0:
        return "its alpha, since only an image's own alpha counts"
    return "what its nodes make"


def _note_the_rest(material: Material, output: Any, inputs: BakeInputs) -> None:
    if output.inputs["Volume"].is_linked:
        inputs.doubts.append("has a volume")
    if output.inputs["Displacement"].is_linked:
        inputs.unshown.add("displacement")
    if (animation := material.node_tree.animation_data) and animation.action:
        inputs.unshown.add("keyframes")


def _fraction(value: float) -> float:
    return min(max(value, 0), 1)
