"""All of an import that needs no Blender: reading, checking, finding textures, and moving."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from .. import mod_folders
from ..arrays import Floats
from ..checks.file_checks import check_as_read
from ..finding_codes import Code
from ..findings import Finding, Findings
from ..formats.obj.dialects import RULES
from ..formats.obj.luanti.game_look import as_in_the_game
from ..formats.obj.model_builder import label_by_name
from ..formats.obj.parser import Document
from ..formats.obj.wavefront.mtl_lookup import describe_materials, find_libraries
from ..formats.obj.wavefront.principled_bsdf import report_unshown
from ..geometry.coordinate_spaces import file_to_game, from_file, inverse, to_blender, to_game
from ..geometry.vectors import apply
from ..link_findings import report_links_under
from ..mod_reader.definitions import Definition
from ..mod_reader.lookup import Lookup
from ..mod_reader.tile_definitions import parse_tiles, repeated
from ..mod_writer.hitboxes import MarkedBoxes
from ..model import Model
from ..options import FROM_LUA, Dialect, OptionError, Space, Target
from ..progress import Progress, no_progress
from ..slot_appearance import Tile
from ..text import listed, plural, quoted
from .placement import mounted, mounting_of
from .rigs import as_used
from .slot_names import with_slot_names
from .source_file import ImportOptions, read_source
from .tile_images import tiles_for, with_tile_images

_MAX_BOXES = 256


@dataclass(frozen=True, eq=False)
class Imported:
    path: Path
    dialect: Dialect
    model: Model
    """The model is in Blender's space. Its slots have unique names, images and appearances."""
    space: Space
    comments: str
    """These are the comments that an OBJ file opens with."""
    findings: list[Finding]
    definition: Definition | None = None
    choices: Sequence[str] = ()
    """These are the names of all the definitions that use the file."""
    boxes: MarkedBoxes = field(default_factory=MarkedBoxes)
    has_file: bool = True
    """If false, `path` only gives the model a name."""
    digest: str = ""
    """This is the digest of a Luanti file, as it was read."""
    location: Sequence[float] = (0, 0, 0)
    """The objects go here. Their meshes would lose their shape if they were that far out."""

    @property
    def missing_uv(self) -> tuple[float, float]:
        """Return where to put a corner without a UV so that it looks as it did."""
        u, v = RULES[self.dialect].missing_uv
        return u, 1 - v if self.space.flip_v else v

    @property
    def own_textures(self) -> list[Path]:
        images = dict.fromkeys(slot.image for slot in self.model.slots if slot.image)
        return [
            mod_folders.absolute(each)
            for each in images
            if mod_folders.is_own_texture(each, self.path)
        ]


@np.errstate(all="ignore")
def prepare_import(
    path: Path,
    options: ImportOptions,
    lookup: Lookup,
    progress: Progress = no_progress,
    *,
    dialect: Dialect | None = None,
    definition: Definition | None = None,
) -> Imported:
    """Read a file into a model that is safe to build a mesh from.

    Without a `dialect`, the file and its place decide. Raises `ObjError` or `OptionError`.
    """
    findings = Findings(str(path))
    given_tiles = [_completed(tile, path, lookup) for tile in parse_tiles(options.tiles)]
    read = read_source(path, options, dialect, findings, progress)
    model, dialect, document, middle = read.model, read.dialect, read.document, read.middle
    rules = RULES[dialect]
    definitions = lookup.definitions_of(path, findings, with_skins=True)
    if model._rig:  # only an entity has a use for it
        definitions = sorted(definitions, key=lambda each: each.target is not Target.ENTITY)
    definition = definition or choose_definition(definitions, options.definition, path, findings)
    space = _space(options, definition, findings)
    if model._rig and options.follow_lua and space.target is Target.NODE:
        # Such a file has an entity's size as a node too, and writing it back must keep its rig.
        space = replace(space, target=Target.ENTITY)
    model = as_used(model, path, space, definition, findings)

    tiles = repeated(given_tiles, len(model.slots))
    tile_source = None
    if rules.is_luanti:
        stated = None
        if not options.follow_lua:
            stated = space
        uses = []
        if definition:
            uses = [definition]
        check_as_read(model, read.size, path, stated, uses, lookup, findings)
        model = as_in_the_game(model, path)
        if definition and definition.target is Target.NODE and options.follow_lua:
            direction = mounting_of(definition, apply(file_to_game(space)[:3], model.positions))
            definition = mounted(definition, direction, findings)
            space = replace(space, wallmounted=direction)
        tile_source = definition
        if tile_source and not given_tiles:
            tiles = tiles_for(len(model.slots), tile_source, findings)
        elif not all(tiles):
            mod = lookup.mod_around(path)
            if document:
                model = _with_library(model, document, path, bool(mod), findings)
            is_blank = not (given_tiles or any(slot._entry for slot in model.slots))
            if is_blank and mod:
                _report_unused(mod, lookup, findings)
    if len(given_tiles) > len(model.slots):
        message = f"Tiles names {len(given_tiles)} textures for {plural(len(model.slots), 'slot')}."
        findings.add(Code.TILE_COUNT, message)
    model = replace(
        model, slots=with_tile_images(model.slots, tiles, tile_source, path, lookup, findings)
    )

    if rules.is_luanti:
        model = with_slot_names(model, path.stem)

    for slot in model.slots:
        if slot._entry:
            report_unshown(slot._entry, findings)

    moved = from_file(model, space)
    if not np.isfinite(moved.positions).all() and (
        np.isfinite(moved.positions).sum() < np.isfinite(model.positions).sum()
    ):
        findings.refuse(Code.NOT_FINITE, "At this scale, a position is too large for Blender.")
    choices = list(dict.fromkeys(each.name for each in definitions if each.name))
    if tile_source and tile_source.space and options.follow_lua:
        boxes = boxes_of(tile_source, space)
    else:
        boxes = MarkedBoxes()
    location: Sequence[float] = (0, 0, 0)
    if middle is not None:
        location = _location(middle, space, findings)
    return Imported(
        path,
        dialect,
        moved,
        space,
        read.comments,
        list(findings),
        tile_source,
        choices,
        boxes,
        digest=read.digest,
        location=location,
    )


def _with_library(
    model: Model, document: Document, path: Path, is_in_a_mod: bool, findings: Findings
) -> Model:
    """Return the model with each slot looking like the material of its first face."""
    namings = document.named(b"usemtl")
    missing = Findings(findings.file)
    if not (namings and find_libraries(document, path, missing)):
        # A mod's models nearly always name a library that was never shipped.
        if not is_in_a_mod:
            missing.soften(None)
        else:
            missing.withdraw(Code.MISSING_LIBRARY)
        findings.take(missing)
        return model
    names, numbers = label_by_name(namings, model.face_sources)
    described = describe_materials(names, document, path, findings)
    firsts = numbers[np.unique(model.face_slots, return_index=True)[1]].tolist()
    slots = (
        replace(described[number], name=slot.name, material=slot.material)
        for slot, number in zip(model.slots, firsts, strict=True)
    )
    return replace(model, slots=tuple(slots))


def _location(middle: Floats, space: Space, findings: Findings) -> tuple[float, ...]:
    message = "The model lies so far from the origin that Blender shows it coarsely there."
    findings.add(
        Code.FAR_AWAY, message, remedy="Its shape is whole: use Object > Clear > Location."
    )
    return tuple((to_blender(space)[:3, :3] * middle).sum(axis=1).tolist())


def boxes_of(definition: Definition, space: Space) -> MarkedBoxes:
    """Return each box's two corners, in Blender's space."""
    matrix = inverse(to_game(space))[:3]
    kinds = definition.collision_boxes, definition.selection_boxes
    return MarkedBoxes(
        *([apply(matrix, np.reshape(box, (2, 3))) for box in each[:_MAX_BOXES]] for each in kinds)
    )


def _completed(tile: Tile | None, path: Path, lookup: Lookup) -> Tile | None:
    """Return the tile with `.png` added, if only that names a texture.

    People leave the extension out when they type a name.
    """
    if not tile or lookup.texture(tile.expression, path):
        return tile
    longer = f"{tile.expression}.png"
    if lookup.texture(longer, path):
        return replace(tile, expression=longer)
    return tile


def choose_definition(
    definitions: list[Definition], name: str, path: Path, findings: Findings
) -> Definition | None:
    """Return the definition with the given name or, without a name, the best known one."""
    if name := name.strip().lstrip(":"):
        if chosen := next((each for each in definitions if each.name == name), None):
            return chosen
        users = "nothing does"
        if definitions:
            users = f"{listed([each.label for each in definitions])} do"
        raise OptionError(f"{quoted(name)} does not use {path.name}; {users}")
    if not definitions:
        return None
    chosen = min(definitions, key=lambda d: (not any(d.tiles), not all(d.tiles), not d.target))
    if others := [other.label for other in definitions if other is not chosen and other.skin == 1]:
        followed = chosen.name or "This definition"
        message = f"{followed} is followed; the model is also named at {listed(others)}."
        findings.add(Code.OTHER_DEFINITIONS, message, chosen.line, file=str(chosen.file))
    return chosen


def _report_unused(mod: Path, lookup: Lookup, findings: Findings) -> None:
    absent = sorted(lookup.absent_dependencies(mod))
    cause = ""
    if absent:
        cause = f", perhaps since {listed(absent)} is not found"
    if not lookup.runs:
        cause = " that can be found without running the mod"
    report_links_under(mod, findings)
    findings.add(Code.UNUSED_MODEL, f"The model is blank: no node or entity uses it{cause}.")


def _space(options: ImportOptions, definition: Definition | None, findings: Findings) -> Space:
    if not (options.follow_lua and definition and definition.target):
        return options.space
    if not definition.space:
        message = "The model's scale is not known, so it is not applied."
        findings.add(
            Code.COMPUTED_IN_LUA, message, definition.line, file=str(definition.file), topic="scale"
        )
    used = definition.space or Space(definition.target)
    return replace(
        options.space, target=used.target, **{key: getattr(used, key) for key in FROM_LUA}
    )
