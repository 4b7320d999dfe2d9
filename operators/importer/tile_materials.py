"""A material for each slot, and those that look like the game's tiles."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Image, Material

from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.lua.serializer import to_lua
from ...core.mod_reader.tile_definitions import as_literal
from ...core.model import Slot, appearance_of
from ...core.slot_appearance import Alpha, Appearance, Picture, Tile, Tint
from ...core.text import identifier, printable, quoted, shorten_apart
from ...core.textures.png import encode_png
from ..materials.images import packed_image
from ..materials.node_building import add_before, add_mapping, principled_of
from ..settings.blend_data import FRAME_NODE, TILE_NODE, settings
from ..settings.blend_paths import as_stored
from .mtl_materials import LibraryMaterials
from .tile_node_group import tile_group

# Blender cuts a long name at its end, and may need room there for ".001".
_NAME_BYTES = 56 if bpy.app.version < (5, 0) else 248


def make_materials(
    slots: Sequence[Slot], are_tiles: bool, made: list[Any], findings: Findings
) -> list[Material | None]:
    """Return a new material for each slot, or None for faces that have no material."""
    names = shorten_apart([printable(slot.name) for slot in slots], _NAME_BYTES)
    materials: list[Material | None] = []
    entries = [slot._entry for slot in slots if slot._entry]
    library = LibraryMaterials(entries, made, "Closest" if are_tiles else "Linear")
    tiles = _TileMaterials(made, findings)
    for name, slot in zip(names, slots, strict=True):
        if not (slot.name or appearance_of(slot).tile or slot._entry):
            materials.append(None)
            continue
        if slot._entry:
            material = library.add(name or "Material", slot._entry)
        else:
            material = tiles.add(name or "Material", slot)
        materials.append(material)
        if are_tiles:
            settings(material).tile_number = len(materials)
    library.finish()
    return materials


class _TileMaterials:
    def __init__(self, made: list[Any], findings: Findings) -> None:
        self._made, self._findings = made, findings
        self._composed: dict[Picture, Image] = {}
        self._plain: dict[Alpha, Material] = {}
        """The first material that shows a file as it is. Copying nodes is quicker than adding."""

    def add(self, name: str, slot: Slot) -> Material:
        appearance = appearance_of(slot)
        image = self._image_of(slot)
        is_plain = _is_plain_tile(appearance)
        if image and is_plain and appearance.alpha in self._plain:
            self._made.append(material := self._plain[appearance.alpha].copy())
            texture: Any = material.node_tree.nodes.active
            material.name, texture.image = name, image
        else:
            self._made.append(material := bpy.data.materials.new(name))
            if image:
                _build_nodes(material, appearance, image, self._made)
            if image and is_plain:
                self._plain[appearance.alpha] = material
        material.use_backface_culling = appearance.backface_culling
        if appearance.tile:
            _remember_tile(material, appearance.tile, appearance, image)
        return material

    def _image_of(self, slot: Slot) -> Image | None:
        appearance = appearance_of(slot)
        loaded = _load_image(slot, self._made, self._findings)
        if not appearance.picture or appearance.sources is None:
            return loaded
        if appearance.picture not in self._composed:
            self._composed[appearance.picture] = _compose(appearance.picture, self._made)
        return self._composed[appearance.picture]


def _is_plain_tile(appearance: Appearance) -> bool:
    is_one_still = (
        appearance.tile is not None and appearance.sources is None and not appearance.tile.animation
    )
    return is_one_still and not _needs_adjusting(appearance)


def _needs_adjusting(appearance: Appearance) -> bool:
    must_cut = (
        appearance.alpha is Alpha.CLIP
        and appearance.picture
        and appearance.picture.alpha is Alpha.BLEND
    )
    return appearance.tint != Tint() or bool(must_cut)


def _remember_tile(
    material: Material, tile: Tile, appearance: Appearance, image: Image | None
) -> None:
    stored = settings(material)
    stored.tile = to_lua(as_literal(tile, with_overlay=True), depth=1)
    stored.image = image
    stored.alpha = appearance.alpha.name.lower()
    stored.tint = appearance.tint
    if image and appearance.sources is not None:
        checksum = zlib.crc32(bytes(image.packed_file.data))
        stored.composed = json.dumps(
            {"crc32": checksum, "from": [*map(as_stored, appearance.sources)]}
        )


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
        # An opaque node shows the colours of clear pixels, which Blender would drop.
        image.alpha_mode = "CHANNEL_PACKED"
    if not all(image.size):
        message = f"The texture {quoted(image.name)} is not an image that Blender can read."
        findings.add(Code.MISSING_IMAGE, message, topic=image)
    return image


def _compose(picture: Picture, made: list[Any]) -> Image:
    name = identifier(picture.name.replace(".png", ""))[: _NAME_BYTES - 8] or "tile"
    made.append(image := packed_image(name, encode_png(picture.pixels)))
    return image


def _build_nodes(material: Material, appearance: Appearance, image: Image, made: list[Any]) -> None:
    shader = principled_of(material)
    tree: Any = material.node_tree
    adjusting = None
    if _needs_adjusting(appearance):
        adjusting = _adjusting_node(tree, appearance, shader, made)
    texture = tree.nodes.active = add_before(tree, "ShaderNodeTexImage", adjusting or shader)
    texture.image = image
    if adjusting:
        for name in ("Color", "Alpha"):
            tree.links.new(texture.outputs[name], adjusting.inputs[name])
    tree.links.new((adjusting or texture).outputs["Color"], shader.inputs["Base Color"])
    if tile := appearance.tile:
        texture.interpolation = "Closest"
        if appearance.alpha is not Alpha.OPAQUE:
            tree.links.new((adjusting or texture).outputs["Alpha"], shader.inputs["Alpha"])
        # The game has no highlights.
        shader.inputs["Roughness"].default_value = 1
        shader.inputs["Specular IOR Level"].default_value = 0
        if tile.animation and not tile.overlay and all(image.size):
            _show_first_frame(tree, texture, *tile.frames(*image.size))


def _adjusting_node(tree: Any, appearance: Appearance, shader: Any, made: list[Any]) -> Any:
    node = add_before(tree, "ShaderNodeGroup", shader)
    node.node_tree, node.name = tile_group(made), TILE_NODE
    node.inputs["Multiply"].default_value = appearance.tint[:3]
    node.inputs["Add"].default_value = appearance.tint[3:]
    node.inputs["Clip"].default_value = appearance.alpha is Alpha.CLIP
    return node


def _show_first_frame(tree: Any, texture: Any, columns: int, rows: int) -> None:
    """Map the UVs, which address one frame, onto the first frame.

    Mapping them in the material leaves the mesh's own UVs as they are.
    """
    mapping = add_mapping(tree, texture, (1 / columns, 1 / rows, 1), (0, 1 - 1 / rows, 0))
    mapping.name = mapping.label = FRAME_NODE
