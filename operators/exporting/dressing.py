"""Giving each material a slot that the game can show, and the faces the UVs that go with it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from bpy.types import Image, Material

from ...core.arrays import Floats
from ...core.colors import DEFAULT_GREY, to_linear
from ...core.dialects import RULES
from ...core.findings import Findings
from ...core.looks import Alpha, Look, Picture, strip_of
from ...core.model import Progress, Slot, look_of
from ...core.options import ExportOptions
from ...core.textures.palette import paint_triangles
from ...core.textures.regions import mapped
from ..baking.canvases import canvas_for
from ..baking.studio import bake, has_cycles, placeholder
from ..materials import sequences
from ..materials.color_spaces import to_game_primaries
from ..materials.images import file_of, outline_of, picture_of
from ..materials.mappings import Texture
from ..materials.needs import Reach
from ..materials.recipes import Recipe, Way
from ..materials.tiles import imported_alpha, imported_tile
from .pieces import Piece
from .refitting import Refitting
from .remarks import Remarks
from .shapes import Shape

_NO_MATERIAL = Recipe(Way.COLOR, (*DEFAULT_GREY, 1))
_ONLY_VERTEX_COLORS = replace(_NO_MATERIAL, way=Way.VERTEX_COLORS, difference="its vertex colours")


@dataclass(frozen=True)
class Effort:
    """How far to go in reading materials."""

    reads_images: bool = False
    decodes_images: bool = False
    """Also those whose files could be copied."""
    own_textures: Collection[Path] = ()
    """These are read in any case, if they were painted on."""
    baking: Progress | None = None
    """Without it, what would be baked is only laid out."""


class Dresser:
    def __init__(
        self, pieces: Sequence[Piece], options: ExportOptions, effort: Effort, findings: Findings
    ) -> None:
        self.refitting = Refitting(pieces)
        self.files_read: set[Path] = set()
        self._options, self._effort, self._findings = options, effort, findings
        self._rules = RULES[options.output.dialect]
        self._pictures: dict[Image, Picture] = {}

    def slot_for(self, material: Material | None, recipe: Recipe | None, done: Progress) -> Slot:
        recipe = recipe or self._recipe_without_material()
        slot = self._plainly(material, recipe)
        if not self._rules.for_the_game:
            return slot
        for texture in recipe.needs.textures:
            self.files_read.update(filter(None, [file_of(texture.node.image)]))
        remarks = Remarks(material, self.refitting, self._findings)
        remarks.on_limits(recipe, look_of(slot))
        if recipe.way is Way.COLOR:
            return slot
        look, lack = look_of(slot), self._lack(material, recipe)
        if not lack:
            return slot
        if not self._options.bakes:
            remarks.warn(f"The game shows {remarks.name} without {lack}.")
        elif recipe.way is Way.VERTEX_COLORS:
            look = self._painted(material, recipe, look)
        elif recipe.way is Way.IMAGE and not self._is_cut_off(material, recipe.texture):
            look = self._folded(material, recipe.texture, look)
        elif has_cycles():
            return self._baked(material, recipe, slot, remarks, done)
        else:
            message = f"Cycles is turned off, so the game shows {remarks.name} without "
            remarks.warn(f"{message}{lack}.", "Turn on Cycles in Preferences > Add-ons.")
        return replace(slot, _look=look)

    def _recipe_without_material(self) -> Recipe:
        has_colors = any(shape.layers.color_name for shape in self.refitting.shapes_with(None))
        return _ONLY_VERTEX_COLORS if has_colors else _NO_MATERIAL

    def _plainly(self, material: Material | None, recipe: Recipe) -> Slot:
        """As one image or one colour."""
        if not material:
            return Slot(_look=Look())
        red, green, blue, alpha = to_game_primaries(np.array([recipe.color]))[0].tolist()
        image, tile = recipe.texture and recipe.texture.node.image, imported_tile(material, recipe)
        picture = None
        if recipe.texture and image.source == "SEQUENCE" and self._effort.reads_images:
            picture, tile = sequences.animated(recipe.texture.node)
        elif image:
            picture = self._picture(image)
        if picture:
            needed = picture.alpha if recipe.shows_alpha else Alpha.OPAQUE
        else:
            needed = Alpha.OPAQUE if alpha >= 1 else Alpha.BLEND if alpha > 0 else Alpha.CLIP
        if tile and tile.expression and (recipe.shows_alpha or not image):
            needed = imported_alpha(material) or needed
        light = recipe.light if recipe.way is not Way.BAKE else 0
        look = Look(
            material.session_uid, picture, material.use_backface_culling, tile, needed, light
        )
        return Slot(
            material.name,
            color=(red, green, blue, alpha),
            image=file_of(image) if image else None,
            _look=look,
        )

    def _picture(self, image: Image) -> Picture:
        if image not in self._pictures:
            effort = self._effort
            outline = None if effort.reads_images else outline_of(image)
            if outline and not (outline.changed and outline.file in effort.own_textures):
                self._pictures[image] = outline
            else:
                self._pictures[image] = picture_of(image, needs_pixels=effort.decodes_images)
        return self._pictures[image]

    def _lack(self, material: Material | None, recipe: Recipe) -> str:
        """What the material loses if it is taken plainly; empty for nothing."""
        texture = recipe.texture
        if recipe.way is not Way.IMAGE:
            return recipe.difference
        names = {shape.layers.uv_name for shape in self.refitting.shapes_with(material)}
        if not texture.is_unmoved or (texture.uv_map and names != {texture.uv_map}):
            return "the way its image is mapped"
        if self._is_cut_off(material, texture):
            return "its image's Extension, and repeats the image"
        if not self._effort.reads_images and sequences.frame_count(texture.node) > 1:
            return "its image's other frames"
        if not self._effort.reads_images and texture.node.image.colorspace_settings.is_data:
            return "its image's Color Space"
        return ""

    def _is_cut_off(self, material: Material | None, texture: Texture) -> bool:
        """Whether faces leave an image that does not repeat."""
        if texture.repeats:
            return False
        shapes = self.refitting.shapes_with(material)
        known = (shape.uvs_of(material, texture.uv_map) for shape in shapes)
        on_image = (mapped(texture.matrix, uvs) for uvs in known if uvs is not None)
        return any(np.abs(uvs - 0.5).max() > 0.501 for uvs in on_image)

    def _folded(self, material: Material | None, texture: Texture, look: Look) -> Look:
        for shape in self.refitting.shapes_with(material):
            uvs = shape.uvs_of(material, texture.uv_map)
            moved = uvs if uvs is None or texture.is_unmoved else mapped(texture.matrix, uvs)
            self.refitting.set_uvs(shape, material, moved)
        return replace(look, treatment="Mapping goes into the UVs")

    def _painted(self, material: Material | None, recipe: Recipe, look: Look) -> Look:
        def colors_of(shape: Shape) -> Floats:
            name = recipe.attribute or shape.layers.color_name
            colors = shape.layers.at_corners(name, shape.model)
            corners = shape.triangle_corners_with(material)
            absent = (0, 0, 0) if material else DEFAULT_GREY
            return np.tile(absent, (len(corners), 1)) if colors is None else colors[corners]

        shapes = self.refitting.shapes_with(material)
        colors = [colors_of(shape) for shape in shapes]
        name = material.name if material else "colors"
        look, uvs = paint_triangles(look, name, to_game_primaries(np.vstack(colors)))
        bounds = np.cumsum([len(own) for own in colors])[:-1]
        for shape, own in zip(shapes, np.split(uvs, bounds), strict=True):
            self.refitting.set_triangle_uvs(shape, material, own)
        return look

    def _baked(
        self, material: Material, recipe: Recipe, slot: Slot, remarks: Remarks, done: Progress
    ) -> Slot:
        needs, options = recipe.needs, self._options
        pieces = self.refitting.pieces_with(material, each=needs.reach is Reach.OBJECT)
        density = options.texture_size * options.space.global_scale
        canvas = canvas_for(material, needs, pieces, density)
        moving = max(
            (each.node for each in needs.textures), key=sequences.frame_count, default=None
        )
        frames = sequences.scene_frames(moving, canvas.size)
        try:
            is_real = self._effort.baking
            baked = (
                bake(material, recipe, canvas, frames, done)
                if is_real
                else placeholder(material, recipe, canvas, frames)
            )
        except RuntimeError as error:
            remarks.refuse(error)
        remarks.on_baking(recipe, canvas, baked)

        picture = Picture.of(material.name, baked.pixels)
        look = Look(material.session_uid, None, material.use_backface_culling, None, picture.alpha)
        look = replace(look, light=baked.light, treatment="Baked to one colour")
        if needs.reach is Reach.NOTHING:
            *color, alpha = (baked.pixels[0, 0] / 255).tolist()
            red, green, blue = to_linear(np.array(color)).tolist()
            return Slot(material.name, color=(red, green, blue, alpha), _look=look)
        for shape, uvs in canvas.uvs.items():
            self.refitting.set_uvs(shape, material, uvs)
        tile = strip_of(picture, len(frames), sequences.seconds_of(moving)) if frames[1:] else None
        way = "Baked" if canvas.is_flat else "Unwrapped and baked"
        treatment = "{}, {} \N{MULTIPLICATION SIGN} {}".format(way, *canvas.size)
        look = replace(
            look, picture=picture, tile=tile, treatment=treatment, has_new_uvs=canvas.moves_uvs
        )
        return Slot(material.name, color=slot.color, _look=look)
