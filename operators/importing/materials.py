"""Materials that look like the game's tiles, or like a library's entries."""

from typing import Any

import bpy
from bpy.types import Image, Material

from ...core.codes import Code
from ...core.dialects import RULES
from ...core.findings import Findings
from ...core.jobs.importing import Imported
from ...core.looks import Alpha
from ...core.lua.writer import to_lua
from ...core.model import Slot, look_of
from ...core.mods.tiles import as_literal
from ...core.text import printable, quoted, shorten_apart
from ..stored import FRAME_NODE, settings

# Blender cuts a long name at its end, and may need room there for ".001".
_NAME_BYTES = 56 if bpy.app.version < (5, 0) else 248


def make_materials(
    imported: Imported, made: list[Any], findings: Findings
) -> list[Material | None]:
    """One new material for each slot; None for faces that have no material."""
    slots = imported.model.slots
    names = shorten_apart([printable(slot.name) for slot in slots], _NAME_BYTES)
    materials: list[Material | None] = []
    for name, slot in zip(names, slots, strict=True):
        look = look_of(slot)
        tile = look.tile
        if not (slot.name or tile):
            materials.append(None)
            continue
        made.append(material := bpy.data.materials.new(name or "Material"))
        materials.append(material)
        if RULES[imported.dialect].for_the_game:
            settings(material).tile_number = len(materials)
        image = _load_image(slot, made, findings)
        if tile and image and not all(image.size):
            message = f"The texture {quoted(image.name)} is not an image that Blender can read."
            findings.add(Code.MISSING_IMAGE, message, topic=image)
        if slot.color or image:
            _build_nodes(material, slot, image)
        material.use_backface_culling = look.backface_culling
        if tile:
            settings(material).tile = to_lua(as_literal(tile), depth=1)
            settings(material).image = image
            settings(material).alpha = imported.alpha
    return materials


def _load_image(slot: Slot, made: list[Any], findings: Findings) -> Image | None:
    if not slot.image:
        return None
    count = len(bpy.data.images)
    try:
        image = bpy.data.images.load(str(slot.image), check_existing=True)
    except (RuntimeError, UnicodeError):
        message = f"Blender cannot open the image {quoted(slot.image.name)}."
        findings.add(Code.MISSING_IMAGE, message, topic=slot.image)
        return None
    if len(bpy.data.images) > count:
        made.append(image)
    return image


def _build_nodes(material: Material, slot: Slot, image: Image | None) -> None:
    if not material.node_tree:
        material.use_nodes = True
    tree: Any = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    if slot.color:
        material.diffuse_color = slot.color
        shader.inputs["Base Color"].default_value = (*slot.color[:3], 1)
        shader.inputs["Alpha"].default_value = slot.color[3]
    if not image:
        return
    texture = tree.nodes.active = _add_node(tree, "ShaderNodeTexImage", shader)
    texture.image = image
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    if tile := look_of(slot).tile:
        texture.interpolation = "Closest"
        if look_of(slot).alpha is not Alpha.OPAQUE:
            tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
        # The game has no highlights.
        shader.inputs["Roughness"].default_value = 1
        shader.inputs["Specular IOR Level"].default_value = 0
        if tile.animation and all(image.size):
            _show_first_frame(tree, texture, *tile.frames(*image.size))


def _show_first_frame(tree: Any, texture: Any, columns: int, rows: int) -> None:
    """UVs address one frame. Mapping them in the material leaves the mesh's own as they are."""
    mapping = _add_node(tree, "ShaderNodeMapping", texture)
    mapping.name = mapping.label = FRAME_NODE
    mapping.inputs["Scale"].default_value = (1 / columns, 1 / rows, 1)
    mapping.inputs["Location"].default_value = (0, 1 - 1 / rows, 0)
    coordinates = _add_node(tree, "ShaderNodeTexCoord", mapping)
    tree.links.new(coordinates.outputs["UV"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs["Vector"], texture.inputs["Vector"])


def _add_node(tree: Any, kind: str, feeds: Any) -> Any:
    node = tree.nodes.new(kind)
    node.location = (feeds.location.x - node.width - 60, feeds.location.y)
    return node
