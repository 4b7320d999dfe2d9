"""Materials of the kinds that artists use, each on a shape of at most one node."""

import bpy
import numpy as np
from PIL import Image, PngImagePlugin

from nodes import Tree, add_colors, add_uvs, image_of, panel, patchwork, primitive
from working import png

RED, GREEN, BLUE, YELLOW = (0.9, 0.05, 0.05), (0.05, 0.7, 0.1), (0.05, 0.1, 0.9), (0.9, 0.8, 0.05)
HALVES = np.array([[[1.0] * 3, [0.0] * 3]] * 2)
GALLERY = {}
"""Each takes a `Tree` and a folder. One that returns a material is shown on a panel."""
AS_THEY_ARE = set()
"""Those that need no baking."""


def exhibit(build):
    GALLERY[build.__name__] = build
    return build


def plain_exhibit(build):
    AS_THEY_ARE.add(build.__name__)
    return exhibit(build)


def build(name, folder):
    made = GALLERY[name](Tree(name), folder)
    return panel(made) if isinstance(made, bpy.types.Material) else made


def loaded(path, pixels, **saving):
    Image.fromarray(np.uint8(pixels * 255)).save(path, **saving)
    return bpy.data.images.load(str(path))


def ramp(t, value, first=RED, second=BLUE):
    node = t.node("ValToRGB", value)
    for element, color in zip(node.color_ramp.elements, (first, second), strict=True):
        element.color = (*color, 1)
    return node


@plain_exhibit
def colour(t, _):
    return t.show(YELLOW)


@plain_exhibit
def image(t, _):
    return t.show(t.picture(patchwork()))


@plain_exhibit
def jpeg(t, folder):
    return t.show(t.picture(loaded(folder / "a.jpg", patchwork().repeat(16, 0).repeat(16, 1))))


@plain_exhibit
def gamma_chunk(t, folder):
    info = PngImagePlugin.PngInfo()
    info.add(b"gAMA", (100_000).to_bytes(4))
    return t.show(t.picture(loaded(folder / "gamma.png", patchwork(1) * 0.6, pnginfo=info)))


@plain_exhibit
def non_color(t, folder):
    data = loaded(folder / "data.png", patchwork(2) * 0.5)
    data.colorspace_settings.name = "Non-Color"
    return t.show(t.picture(data))


@plain_exhibit
def float_image(t, _):
    return t.show(t.picture(image_of(patchwork(3) * 0.5, float_buffer=True)))


@plain_exhibit
def cut_out(t, _):
    leaves = t.picture(np.dstack([patchwork(4), np.indices((4, 4)).sum(axis=0) % 2]))
    return t.show(leaves, Alpha=leaves.outputs["Alpha"])


@plain_exhibit
def half_alpha(t, _):
    return t.show(GREEN, Alpha=0.5)


@plain_exhibit
def lamp(t, _):
    return t.show((0, 0, 0), Emission_Color=(1, 0.3, 0), Emission_Strength=1)


@plain_exhibit
def glowing_image(t, _):
    return t.surface(t.node("Emission", t.picture(patchwork(5)), 1))


@plain_exhibit
def muted_node(t, _):
    return t.show(t.node("Invert", 1, t.picture(patchwork(6)), mute=True))


@plain_exhibit
def image_in_a_group(t, _):
    return t.show(t.grouped(lambda inner, _: inner.picture(patchwork(7)), RED))


@plain_exhibit
def sequence(t, folder):
    """Its frames are alike, since the client would show any of them."""
    for number in (1, 2):
        png(folder / f"fire_{number:03}.png", patchwork(8) * 255)
    frames = bpy.data.images.load(str(folder / "fire_001.png"))
    frames.source = "SEQUENCE"
    node = t.picture(frames)
    node.image_user.frame_duration = 2
    return t.show(node)


@exhibit
def mapping(t, _):
    moved = t.node("Mapping", t.coordinates(), (0.25, 0, 0), (0, 0, 0.5), (1.5, 1, 1))
    return t.show(t.picture(patchwork(9, 2), moved))


@exhibit
def second_uv_map(t, _):
    shape = panel(t.show(t.picture(patchwork(10), t.node("UVMap", uv_map="Other"))))
    add_uvs(shape, "Other", [(1, 1), (0.5, 1), (0.5, 0), (1, 0)])
    return shape


@exhibit
def tinted_and_repeated(t, _):
    tinted = t.show(t.mix(1, t.picture(patchwork(11, 2)), (1, 0.3, 0.1), "MULTIPLY"))
    return panel(tinted, uvs=[(0, 0), (2, 0), (2, 2), (0, 2)])


@exhibit
def two_images_two_scales(t, _):
    finer = t.picture(patchwork(12, 2), t.node("Mapping", t.coordinates(), Scale=(2, 2, 1)))
    return t.show(t.mix(0.6, t.picture(patchwork(13, 2)), finer))


@exhibit
def extended_edge(t, _):
    extended = t.show(t.picture(patchwork(14, 2), extension="EXTEND"))
    return panel(extended, uvs=[(-1, -1), (2, -1), (2, 2), (-1, 2)])


@exhibit
def hue_shift(t, _):
    return t.show(t.node("HueSaturation", 0.8, Color=t.picture(patchwork(15))))


@exhibit
def mixed_colours(t, _):
    return t.show(t.mix(0.5, RED, BLUE))


@exhibit
def checker_on_uvs(t, _):
    return t.show(t.node("TexChecker", t.coordinates(), RED, YELLOW, 3))


@exhibit
def noise(t, _):
    return t.show(ramp(t, t.node("TexNoise", Scale=2, Detail=0)))


@exhibit
def bricks(t, _):
    wall = t.node("TexBrick", t.coordinates(), RED, YELLOW, BLUE, Scale=1, Mortar_Size=0.03)
    return t.show(wall)


@exhibit
def height_in_the_world(t, _):
    height = t.node("SeparateXYZ", t.node("NewGeometry")).outputs["Z"]
    return t.show(ramp(t, t.node("Math", t.node("Math", height, 0.5), operation="FRACT"), GREEN))


@exhibit
def object_colour(t, _):
    shape = panel(t.show(t.node("ObjectInfo").outputs["Color"]))
    shape.color = (*BLUE, 1)
    return shape


@exhibit
def random_per_object(t, _):
    wheel = t.node("CombineColor", t.node("ObjectInfo").outputs["Random"], 1, 0.8, mode="HSV")
    return panel(t.show(wheel), name="Würfel")


@exhibit
def object_property(t, _):
    shape = panel(t.show(t.node("Attribute", attribute_type="OBJECT", attribute_name="tint")))
    shape["tint"] = GREEN
    return shape


@exhibit
def vertex_colours(t, _):
    return add_colors(panel(t.show(t.node("VertexColor"))), [RED, GREEN, BLUE, YELLOW])


@exhibit
def vertex_colours_on_an_image(t, _):
    shaded = t.show(t.mix(1, t.picture(patchwork(16, 2)), t.node("VertexColor"), "MULTIPLY"))
    return add_colors(panel(shaded), [RED, YELLOW], kind="BYTE_COLOR", domain="POINT")


@exhibit
def shader_in_a_group(t, _):
    def inverted(inner, color):
        return inner.node("BsdfDiffuse", inner.node("Invert", 1, color))

    return t.surface(t.grouped(inverted, t.picture(patchwork(17))))


@exhibit
def mixed_shaders(t, _):
    paints = (t.node("BsdfDiffuse", color) for color in (RED, GREEN))
    return t.surface(t.node("MixShader", t.picture(HALVES), *paints))


@exhibit
def udim(t, folder):
    for number, color in ((1001, RED), (1002, GREEN)):
        png(folder / f"skin.{number}.png", patchwork(number, 2) * color * 255)
    tiles = bpy.data.images.load(str(folder / "skin.1001.png"))
    tiles.source = "TILED"
    tiles.reload()
    assert len(tiles.tiles) == 2
    return panel(t.show(t.picture(tiles)), uvs=[(0, 0), (2, 0), (2, 1), (0, 1)])


@exhibit
def mask(t, _):
    return t.show(t.picture(patchwork(18)), Alpha=t.picture(HALVES))


@exhibit
def threshold(t, _):
    across = t.node("SeparateXYZ", t.coordinates())
    return t.show(RED, Alpha=t.node("Math", across, 0.4, operation="GREATER_THAN"))


@exhibit
def transparent_mix(t, _):
    t.show(t.picture(patchwork(19)))
    return t.surface(t.node("MixShader", 0.6, t.node("BsdfTransparent"), t.shader))


@exhibit
def glow_on_an_image(t, _):
    glow = t.mix(t.picture(HALVES), (0, 0, 0), (0.7, 0.3, 0))
    return t.show(t.picture(patchwork(20) * 0.5), Emission_Color=glow, Emission_Strength=1)


@exhibit
def sphere(t, _):
    material = t.show(ramp(t, t.node("TexNoise", Scale=2, Detail=0), YELLOW))
    shape = primitive("uv_sphere", material, radius=0.48, rotation=(0.4, 0, 1.57))
    shape.data.shade_smooth()
    return shape


@exhibit
def box_projection(t, _):
    boxed = t.picture(patchwork(21, 2), t.coordinates("Object"), projection="BOX")
    return primitive("cube", t.show(boxed), size=0.6, rotation=(0.5, 0, 0.7))


@exhibit
def monkey(t, _):
    gradient = t.show(ramp(t, t.node("TexGradient"), GREEN))
    shape = primitive("monkey", gradient, size=0.7)
    shape.modifiers.new("Smooth", "SUBSURF").render_levels = 1
    return shape


@exhibit
def twisted(t, _):
    material = t.show(t.node("TexChecker", None, RED, BLUE, 2))
    shape = primitive("cylinder", material, radius=0.3, depth=0.8)
    shape.modifiers.new("Cut", "SUBSURF").subdivision_type = "SIMPLE"
    shape.modifiers["Cut"].levels = 2
    bend = shape.modifiers.new("Twist", "SIMPLE_DEFORM")
    bend.deform_axis, bend.angle = "Z", 2.5
    return shape


def stripes(materials):
    shape = primitive("grid", *materials, x_subdivisions=4, y_subdivisions=4, size=1)
    shape.rotation_euler.x = np.pi / 2
    for face in shape.data.polygons:
        face.material_index = face.index % len(materials)
    return shape


def fourteen_colours(_t=None, _folder=None):
    return stripes([Tree(f"c{n}").show(tuple(patchwork(n)[0, 0])) for n in range(14)])


def nine_images(_t=None, _folder=None):
    """The faces repeat them, and start anywhere."""
    trees = [Tree(f"i{n}") for n in range(9)]
    shape = stripes([t.show(t.picture(patchwork(n, 1 + n % 2))) for n, t in enumerate(trees)])
    for corner in shape.data.uv_layers[0].data:
        corner.uv = corner.uv.x * 4 - 1.5, corner.uv.y * 5
    return shape


exhibit(fourteen_colours)
exhibit(nine_images)
