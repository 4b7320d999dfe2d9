"""All of an import that needs no Blender: reading, checking, finding textures, and moving."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..codes import Code
from ..dialects import RULES
from ..findings import Finding, Findings
from ..geometry.space import inverse, to_file, transform
from ..looks import Alpha, Look, Tile
from ..model import Model, Progress, Slot, no_progress
from ..mods import layout
from ..mods.definitions import Definition
from ..mods.lookup import Lookup
from ..mods.tiles import parse_tiles
from ..obj.comments import opening_comments
from ..options import Dialect, Space
from ..text import listed, plural, quoted, unique_names
from .checking import check_as_read
from .reading import build, open_document


@dataclass(frozen=True)
class ImportOptions:
    dialect: Dialect = Dialect.LUANTI
    space: Space = field(default_factory=Space)
    follow_lua: bool = True
    """Whether the mod's Lua, if it says, decides the target and the size."""
    tiles: str = ""
    skip_invalid: bool = False


@dataclass(frozen=True, eq=False)
class Imported:
    path: Path
    dialect: Dialect
    model: Model
    """In Blender's space. Its slots have names of their own, their images and their looks."""
    space: Space
    comments: str
    """Those that a Luanti file opens with."""
    findings: list[Finding]
    alpha: str = ""
    """The `use_texture_alpha` that its definition gives."""

    @property
    def missing_uv(self) -> tuple[float, float]:
        """Where to put a corner without a UV so that it looks as it did."""
        u, v = RULES[self.dialect].missing_uv
        return u, 1 - v if self.space.flip_v else v

    @property
    def own_textures(self) -> list[Path]:
        images = dict.fromkeys(slot.image for slot in self.model.slots if slot.image)
        return [layout.absolute(each) for each in images if layout.is_own_texture(each, self.path)]


@np.errstate(all="ignore")
def prepare_import(
    path: Path, options: ImportOptions, lookup: Lookup, progress: Progress = no_progress
) -> Imported:
    """Raises `ObjError` or `OptionError`. What is returned is safe to build a mesh from."""
    findings = Findings(str(path))
    given_tiles = parse_tiles(options.tiles)
    document = open_document(path, findings, progress)
    model = build(document, path, options.dialect, findings, options.skip_invalid)
    definitions = lookup.definitions_of(path, findings)
    definition = _choose(definitions, findings)
    space = _space(options, definition, findings)

    tiles, comments = given_tiles, ""
    if RULES[options.dialect].for_the_game:
        stated = None if options.follow_lua else space
        check_as_read(model, document, path, stated, definitions, lookup, findings)
        model, comments = _name_slots(model, path.stem), opening_comments(document.content)
        if definition and not given_tiles:
            tiles = _tiles_from_lua(model, definition, findings)
    if len(given_tiles) > len(model.slots):
        message = f"Tiles names {len(given_tiles)} textures for {plural(len(model.slots), 'slot')}."
        findings.add(Code.TILE_COUNT, message)
    # As in the game, the last tile serves the slots that have none.
    tiles = [*tiles, *(tiles[-1:] or [None]) * len(model.slots)][: len(model.slots)]
    slots = (
        _dressed(slot, _look(tile, definition), path, lookup, findings)
        for slot, tile in zip(model.slots, tiles, strict=True)
    )
    model = replace(model, slots=tuple(slots))

    moved = transform(model, inverse(to_file(space)), flip_v=space.flip_v)
    if not np.isfinite(moved.positions).all() and (
        np.isfinite(moved.positions).sum() < np.isfinite(model.positions).sum()
    ):
        findings.refuse(Code.NOT_FINITE, "At this scale, a position is too large for Blender.")
    return Imported(
        path,
        options.dialect,
        moved,
        space,
        comments,
        list(findings),
        definition.alpha if definition else "",
    )


def _choose(definitions: list[Definition], findings: Findings) -> Definition | None:
    if not definitions:
        return None
    chosen = min(definitions, key=lambda found: (not any(found.tiles), not found.target))
    others = [f"{other.file.name}:{other.line}" for other in definitions if other is not chosen]
    if others:
        message = f"This definition is followed; the model is also named at {listed(others)}."
        findings.add(Code.OTHER_DEFINITIONS, message, chosen.line, file=str(chosen.file))
    return chosen


def _space(options: ImportOptions, definition: Definition | None, findings: Findings) -> Space:
    if not (options.follow_lua and definition and definition.target):
        return options.space
    if not definition.space:
        message = "The model's scale is computed or differs between axes, so it is not applied."
        findings.add(
            Code.COMPUTED_IN_LUA, message, definition.line, file=str(definition.file), topic="scale"
        )
    used = definition.space or Space(definition.target)
    return replace(options.space, target=used.target, visual_scale=used.visual_scale)


def _name_slots(model: Model, fallback: str) -> Model:
    """By group, as `info` names them; by material where groups alone do not tell them apart."""
    names = [slot.name or slot.material or fallback for slot in model.slots]
    if len(set(names)) < len(names):
        names = [slot.material or name for slot, name in zip(model.slots, names, strict=True)]
    named = zip(model.slots, unique_names(names), strict=True)
    return replace(model, slots=tuple(replace(slot, name=name) for slot, name in named))


def _tiles_from_lua(model: Model, definition: Definition, findings: Findings) -> list[Tile | None]:
    tiles = list(definition.tiles) if definition.tiles_counted else [*definition.tiles, None]
    blank = [str(number) for number, tile in enumerate(tiles[: len(model.slots)], 1) if not tile]
    if blank:
        which = f"Tile {listed(blank)} is" if any(tiles) else "The textures are"
        message = f"{which} computed when the mod runs, and so left blank."
        findings.add(Code.COMPUTED_IN_LUA, message, definition.line, file=str(definition.file))
    return tiles


def _dressed(slot: Slot, look: Look, path: Path, lookup: Lookup, findings: Findings) -> Slot:
    """The slot with its look, and with the image that the look's tile starts from."""
    tile = look.tile
    name = tile.base_image if tile else None
    image = name and (lookup.texture(name, path) or lookup.texture(f"{name}.png", path))
    if name and not image:
        message = f"The texture {quoted(name)} is not in this mod or its neighbours."
        findings.add(Code.MISSING_IMAGE, message, topic=name)
    elif tile and tile.expression and not name:
        message = f"The game makes {quoted(tile.expression)} as it runs, so it is left blank."
        findings.add(Code.COMPUTED_IN_LUA, message, topic=tile.expression)
    return replace(slot, image=image or slot.image, _look=look)


def _look(tile: Tile | None, definition: Definition | None) -> Look:
    culling = bool(definition and definition.backface_culling)
    if tile and tile.backface_culling is not None:
        culling = tile.backface_culling
    alpha = Alpha.__members__.get(definition.alpha.upper() if definition else "", Alpha.CLIP)
    return Look(tile=tile, backface_culling=culling, alpha=alpha)
