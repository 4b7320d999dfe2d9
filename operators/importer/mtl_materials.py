"""Materials that look like a library's entries."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material

from ...core.formats.obj.wavefront.principled_bsdf import inputs_of, maps_of
from ...core.mtl_entry import Entry, Map
from ...core.slot_appearance import Alpha
from ...core.text import printable
from ..materials.images import picture_of
from ..materials.node_building import add_before, add_mapping, principled_of

_SHOWING_COLOR = ("Base Color", "Emission Color")
_CHANNELS = {"r": "Red", "g": "Green", "b": "Blue"}
_ROW_HEIGHT = 300


class LibraryMaterials:
    """A builder of materials from the entries of a material library."""

    def __init__(self, entries: Iterable[Entry], made: list[Any], interpolation: str) -> None:
        self._made, self._interpolation = made, interpolation
        self._template: Material | None = None
        self._images = _load_images(entries, made)
        self._has_alpha = cache(_has_alpha)
        self._holding_data: set[Image] = set()
        self._holding_color: set[Image] = set()

    def add(self, name: str, entry: Entry) -> Material:
        material = self._blank().copy()
        self._made.append(material)
        material.name, tree = name, material.node_tree
        nodes = {node.type: node for node in tree.nodes}
        shader, output = nodes["BSDF_PRINCIPLED"], nodes["OUTPUT_MATERIAL"]
        inputs = inputs_of(entry)
        for key, value in inputs.items():
            shader.inputs[key].default_value = value
        for row, (key, (keyword, own)) in enumerate(maps_of(entry).items()):
            node = output if key == "Displacement" else shader
            socket = node.inputs[key]
            self._connect(tree, socket, keyword, own, entry, row)
        self._cut_out(tree, shader, entry)
        tree.links.new(shader.outputs[0], output.inputs["Surface"])
        material.diffuse_color = entry.color
        material.roughness, material.metallic = inputs["Roughness"], inputs["Metallic"]
        return material

    def _cut_out(self, tree: Any, shader: Any, entry: Entry) -> None:
        """Let the colour image's own alpha count, on top of what the entry says of its opacity.

        Block editors, among others, write no `map_d` for an image with clear pixels.
        """
        diffuse, mask = entry.maps.get("map_Kd"), entry.maps.get("map_d")
        if not (diffuse and diffuse.is_found) or (mask and mask.file == diffuse.file):
            return
        if not self._has_alpha(self._images[diffuse.file]):
            return
        socket, alpha = shader.inputs["Alpha"], tree.nodes.active.outputs["Alpha"]
        if socket.is_linked or socket.default_value < 1:
            product = add_before(tree, "ShaderNodeMath", shader, -_ROW_HEIGHT)
            product.operation = "MULTIPLY"
            product.inputs[1].default_value = socket.default_value
            tree.links.new(alpha, product.inputs[0])
            if socket.is_linked:
                tree.links.new(socket.links[0].from_socket, product.inputs[1])
            alpha = product.outputs[0]
        tree.links.new(alpha, socket)

    def _blank(self) -> Any:
        """Return the material that each new one is copied from.

        Its shader leads nowhere, or each change would make Blender go through all materials.
        """
        if not self._template:
            self._made.append(template := bpy.data.materials.new("Luanti OBJ blank"))
            principled_of(template).id_data.links.clear()
            self._template = template
        return self._template

    def finish(self) -> None:
        """Remove the template, and mark the new images that hold only numbers as data."""
        if self._template:
            self._made.remove(self._template)
            bpy.data.materials.remove(self._template)
        # Numbers in an image are meant as they stand. An image that was there already is left.
        for image in (self._holding_data - self._holding_color).intersection(self._made):
            image.colorspace_settings.is_data = True

    def _connect(
        self, tree: Any, socket: Any, keyword: str, own: Map, entry: Entry, row: int
    ) -> None:
        image = self._images[own.file]
        uses_alpha = _uses_alpha(socket.name, own, image, entry)
        if not uses_alpha:
            if socket.name in _SHOWING_COLOR:
                self._holding_color.add(image)
            else:
                self._holding_data.add(image)
        if socket.name in ("Normal", "Displacement"):
            socket = _through_relief(tree, socket, keyword, own, image, row)
        if (channel := _CHANNELS.get(own.word("-imfchan"))) and socket.type == "VALUE":
            separate = add_before(tree, "ShaderNodeSeparateColor", socket.node, row * _ROW_HEIGHT)
            tree.links.new(separate.outputs[channel], socket)
            socket = separate.inputs[0]
        drop = 0
        if socket.node.type == "BSDF_PRINCIPLED":
            drop = row * _ROW_HEIGHT
        texture = add_before(tree, "ShaderNodeTexImage", socket.node, drop)
        texture.image, texture.interpolation = image, self._interpolation
        if own.word("-clamp") == "on":
            texture.extension = "EXTEND"
        if own.word("-type") == "sphere":
            texture.projection = "SPHERE"
        tree.links.new(texture.outputs["Alpha" if uses_alpha else "Color"], socket)
        if socket.name == "Base Color":
            tree.nodes.active = texture
        scale, location = own.vector("-s", 1), own.vector("-o", 0)
        if any(location) or scale != (1, 1, 1):
            add_mapping(tree, texture, scale, location)


def _load_images(entries: Iterable[Entry], made: list[Any]) -> dict[Path, Image]:
    """Load the images of all the entries.

    This is done before any material is made, since a change of an image's path goes through all
    materials.
    """
    maps = {own.file: own for entry in entries for _, own in maps_of(entry).values()}
    if not maps:
        return {}
    earlier = set(bpy.data.images)
    images = {}
    for file, own in maps.items():
        image = _loaded(file) if own.is_found else _placeholder(file)
        images[file] = image
        if image not in earlier:
            made.append(image)
        earlier.add(image)
    return images


def _loaded(file: Path) -> Image:
    try:
        return bpy.data.images.load(str(file), check_existing=True)
    except (RuntimeError, UnicodeError):
        return _placeholder(file)


def _placeholder(file: Path) -> Image:
    """Return an image for a missing file, which Find Missing Files can mend."""
    image = bpy.data.images.new(printable(file.name), 1, 1)
    image.source, image.filepath = "FILE", printable(str(file.absolute()))
    return image


def _uses_alpha(name: str, own: Map, image: Image, entry: Entry) -> bool:
    """Return whether a map is read from its image's alpha.

    A mask that has no alpha of its own is meant by its brightness.
    """
    if channel := own.word("-imfchan"):
        return channel == "m"
    if name != "Alpha":
        return False
    is_the_diffuse = "map_Kd" in entry.maps and entry.maps["map_Kd"].file == own.file
    return is_the_diffuse or not own.is_found or _has_alpha(image)


def _has_alpha(image: Image) -> bool:
    return picture_of(image).alpha is not Alpha.OPAQUE


def _through_relief(tree: Any, socket: Any, keyword: str, own: Map, image: Image, row: int) -> Any:
    """Put a displacement, bump or normal map node before a socket, and return its input.

    Blender writes normal maps as bump maps, so only an image's pixels tell which one it is.
    """
    if socket.name == "Displacement":
        kind, taking, strength = "ShaderNodeDisplacement", "Height", "Scale"
    elif keyword != "norm" and own.is_found and _is_grey(image):
        kind, taking, strength = "ShaderNodeBump", "Height", "Strength"
    else:
        kind, taking, strength = "ShaderNodeNormalMap", "Color", "Strength"
    node = add_before(tree, kind, socket.node, max(row, 2) * _ROW_HEIGHT)
    node.inputs[strength].default_value = own.vector("-bm", 1)[0]
    tree.links.new(node.outputs[0], socket)
    return node.inputs[taking]


def _is_grey(image: Image) -> bool:
    picture = picture_of(image)
    pixels = picture.pixels
    if pixels is None:
        pixels = picture.thumbnail
    return pixels is not None and bool(np.ptp(pixels[..., :3], axis=2).max() < 16)
