"""Node trees in a few words, and shapes to wear them."""

import bpy
import numpy as np

import scenes


class Tree:
    """A new material, whose `shader` has no highlights."""

    def __init__(self, name="Material"):
        self.material = bpy.data.materials.new(name)
        if not self.material.node_tree:
            self.material.use_nodes = True
        self.tree = self.material.node_tree
        self.shader, self.output = (
            self.tree.nodes[name] for name in ("Principled BSDF", "Material Output")
        )
        self.shader.inputs["Specular IOR Level"].default_value = 0

    def node(self, kind, *inputs, **settings):
        """Inputs go by position; settings are properties, or inputs with _ for a blank."""
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            if name[0].islower():
                setattr(node, name, value)
        for socket, value in zip([s for s in node.inputs if s.enabled], inputs, strict=False):
            self.feed(socket, value)
        return self.set(node, **{name: v for name, v in settings.items() if name[0].isupper()})

    def set(self, node, **inputs):
        for name, value in inputs.items():
            self.feed(node.inputs[name.replace("_", " ")], value)
        return node

    def feed(self, socket, value):
        if isinstance(value, bpy.types.Node):
            value = next(output for output in value.outputs if output.enabled)
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        elif value is not None:
            is_short = socket.type == "RGBA" and len(value) == 3
            socket.default_value = (*value, 1) if is_short else value

    def show(self, color=None, **inputs):
        self.set(self.shader, Base_Color=color, **inputs)
        return self.material

    def surface(self, shader):
        self.set(self.output, Surface=shader)
        return self.material

    def picture(self, source, vector=None, **settings):
        """Of an image, or of pixels from the top row down."""
        image = source if isinstance(source, bpy.types.Image) else image_of(source)
        return self.node("TexImage", vector, image=image, interpolation="Closest", **settings)

    def coordinates(self, name="UV", **settings):
        return self.node("TexCoord", **settings).outputs[name]

    def mix(self, factor, first, second, blend="MIX"):
        return self.node("Mix", factor, first, second, data_type="RGBA", blend_type=blend)

    def grouped(self, build, value):
        """A group with one colour in, and out what `build(tree, that colour)` gives."""
        inner = object.__new__(Tree)
        inner.tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
        inner.tree.interface.new_socket("In", socket_type="NodeSocketColor")
        result = build(inner, inner.tree.nodes.new("NodeGroupInput").outputs[0])
        is_shader = isinstance(result, bpy.types.Node) and result.outputs[0].type == "SHADER"
        kind = "NodeSocketShader" if is_shader else "NodeSocketColor"
        inner.tree.interface.new_socket("Out", in_out="OUTPUT", socket_type=kind)
        inner.feed(inner.tree.nodes.new("NodeGroupOutput").inputs[0], result)
        return self.node("Group", value, node_tree=inner.tree)


def image_of(pixels, name="image", **options):
    height, width, channels = np.shape(pixels)
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., :channels] = np.array(pixels)[::-1]
    image = bpy.data.images.new(name, width, height, alpha=True, **options)
    image.pixels.foreach_set(rgba.ravel())
    return image


def patchwork(seed=0, side=4):
    return np.random.default_rng(seed).integers(1, 6, (side, side, 3)) / 5


def panel(*materials, name="Panel", uvs=((0, 0), (1, 0), (1, 1), (0, 1))):
    """One node square, facing -Y."""
    corners = [(-0.5, 0, -0.5), (0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5)]
    added = scenes.sheet(name, corners, *materials)
    add_uvs(added, "UVMap", uvs)
    return added


def add_uvs(member, name, uvs):
    member.data.uv_layers.new(name=name).data.foreach_set("uv", np.ravel(uvs).astype("f4"))


def add_colors(member, colors, name="Color", kind="FLOAT_COLOR", domain="CORNER"):
    layer = member.data.color_attributes.new(name, kind, domain)
    rgba = np.resize(np.pad(colors, ((0, 0), (0, 1)), constant_values=1), (len(layer.data), 4))
    layer.data.foreach_set("color", rgba.ravel().astype("f4"))
    member.data.color_attributes.default_color_name = member.data.color_attributes[0].name
    return member


def primitive(kind, *materials, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    for material in materials:
        bpy.context.object.data.materials.append(material)
    return bpy.context.object
