"""Giving each material a slot that the game can show, and the faces the UVs that go with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from bpy.types import Image, Material

from ...core.arrays import Floats
from ...core.colors import DEFAULT_GREY, to_linear
from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.formats.obj.dialects import RULES
from ...core.model import Progress, Slot, look_of
from ...core.options import ExportOptions
from ...core.slot_appearance import Alpha, Look, Picture, Tint, strip_of
from ...core.text import listed, quoted
from ...core.textures.palette import paint_triangles
from ...core.textures.uv_regions import mapped
from ..baking.bake import Baked, Job, bake, has_cycles, placeholder
from ..baking.bake_targets import canvas_for
from ..materials import image_sequences
from ..materials.bake_inputs import Reach
from ..materials.color_spaces import to_game_primaries
from ..materials.images import file_of, outline_of, picture_of
from ..materials.imported_tiles import imported_tile
from ..materials.material_analysis import Recipe, Way
from ..materials.texture_mapping import Texture
from ..scene.mesh_data import Shape
from ..scene.mesh_instances import Piece
from ..settings.blend_data import settings
from .material_warnings import Remarks
from .uv_edits import Refitting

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
        self._jobs: list[Job] = []

    def slots_for(self, recipes: Mapping[Material | None, Recipe | None]) -> list[Slot]:
        slots = {material: self._slot_for(material, recipe) for material, recipe in recipes.items()}
        for job, baked in self._bake().items():
            slots[job.material] = self._with_texture(slots[job.material], job, baked)
        return list(slots.values())

    def _slot_for(self, material: Material | None, recipe: Recipe | None) -> Slot:
        recipe = recipe or self._recipe_without_material()
        slot = self._plainly(material, recipe)
        if not self._rules.for_the_game:
            return slot
        for texture in recipe.needs.textures if self._effort.reads_images else ():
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
            self._lay_out(material, recipe)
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
        image = recipe.texture and recipe.texture.node.image
        tile, sources, as_defined, is_painted_over = imported_tile(material, recipe)
        picture = None
        if recipe.texture and image.source == "SEQUENCE" and self._effort.reads_images:
            picture, tile = image_sequences.animated(recipe.texture.node)
        elif image:
            picture = self._picture(image)
        if picture:
            needed = picture.alpha if recipe.shows_alpha else Alpha.OPAQUE
        else:
            needed = Alpha.OPAQUE if alpha >= 1 else Alpha.BLEND if alpha > 0 else Alpha.CLIP
        if recipe.shows_alpha or not image:
            needed = as_defined or needed
        if is_painted_over and self._rules.for_the_game and not self._options.write_mod:
            message = f"The game will show {quoted(material.name)} without the changes made here."
            self._findings.add(
                Code.PAINT_NOT_SAVED, message, topic=material, remedy="Export with Write Mod on."
            )
        light = recipe.light if recipe.way is not Way.BAKE else 0
        look = Look(
            material.session_uid,
            picture,
            material.use_backface_culling,
            tile,
            needed,
            light,
            tint=Tint(*settings(material).tint) if recipe.is_tinted else Tint(),
            sources=sources,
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
        if not self._effort.reads_images and image_sequences.frame_count(texture.node) > 1:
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

    def _lay_out(self, material: Material, recipe: Recipe) -> None:
        needs, options = recipe.needs, self._options
        pieces = self.refitting.pieces_with(material, each=needs.reach is Reach.OBJECT)
        canvas = canvas_for(
            material, needs, pieces, options.texture_size * options.space.global_scale
        )
        if needs.reach is not Reach.NOTHING:
            for shape, uvs in canvas.uvs.items():
                self.refitting.set_uvs(shape, material, uvs)
        frames = image_sequences.scene_frames(needs.textures, canvas.size)
        self._jobs.append(Job(material, recipe, canvas, frames))

    def _bake(self) -> dict[Job, Baked]:
        if not (self._jobs and self._effort.baking):
            return {job: placeholder(job) for job in self._jobs}
        try:
            return bake(self._jobs, self._effort.baking)
        except RuntimeError as error:
            reason = str(error).strip().removeprefix("Error: ").rstrip(".")
            names = listed([quoted(job.material.name) for job in self._jobs])
            self._findings.refuse(Code.CANNOT_BAKE, f"Blender could not bake {names}: {reason}.")

    def _with_texture(self, slot: Slot, job: Job, baked: Baked) -> Slot:
        Remarks(job.material, self.refitting, self._findings).on_baking(job, baked)
        needs, canvas, pixels = job.recipe.needs, job.canvas, baked.pixels()
        picture = Picture.of(slot.name, pixels)
        look = replace(
            look_of(slot),
            picture=None,
            tile=None,
            sources=None,
            alpha=picture.alpha,
            light=baked.light,
        )
        if needs.reach is Reach.NOTHING:
            red, green, blue = to_linear(pixels[0, 0, :3] / 255).tolist()
            look = replace(look, treatment="Baked to one colour")
            return Slot(slot.name, color=(red, green, blue, pixels[0, 0, 3] / 255), _look=look)
        if len(job.frames) > 1:
            seconds = image_sequences.seconds_of(image_sequences.longest(needs.textures))
            look = replace(look, tile=strip_of(picture, len(job.frames), seconds))
        way = "Baked" if canvas.is_flat else "Unwrapped and baked"
        treatment = "{}, {} \N{MULTIPLICATION SIGN} {}".format(way, *canvas.size)
        look = replace(look, picture=picture, treatment=treatment, has_new_uvs=canvas.moves_uvs)
        return Slot(slot.name, color=slot.color, _look=look)
