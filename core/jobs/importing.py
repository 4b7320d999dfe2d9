"""All of an import that needs no Blender: reading, checking, finding textures, and moving."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..codes import Code
from ..findings import Finding, Findings
from ..geometry.space import inverse, to_file, transform
from ..luanti import checks
from ..luanti.limits import MISSING_UV
from ..model import Model, Progress, no_progress
from ..mods.definitions import Definition
from ..mods.lookup import Lookup
from ..mods.tiles import Tile, parse_tiles
from ..options import Dialect, Space
from ..text import listed, plural, quoted, unique_names
from .checking import check_geometry, check_tile_count
from .reading import read_for_use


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
    """In Blender's space. Its slots have names of their own, and their images."""
    space: Space
    tiles: list[Tile | None]
    """For each slot, the tile that it shows."""
    backface_culling: bool
    alpha: str
    findings: list[Finding]

    @property
    def missing_uv(self) -> tuple[float, float]:
        """Where to put a corner without a UV so that it looks as it did."""
        u, v = MISSING_UV if self.dialect is Dialect.LUANTI else (0.0, 0.0)
        return u, 1 - v if self.space.flip_v else v


@np.errstate(all="ignore")
def prepare_import(
    path: Path, options: ImportOptions, lookup: Lookup, progress: Progress = no_progress
) -> Imported:
    """Raises `ObjError` or `OptionError`. What is returned is safe to build a mesh from."""
    findings = Findings(str(path))
    given_tiles = parse_tiles(options.tiles)
    model = read_for_use(
        path, options.dialect, findings, skip_invalid=options.skip_invalid, progress=progress
    )
    definition = _choose(lookup.definitions_of(path, findings), findings)
    space = _space(options, definition, findings)

    tiles = given_tiles
    if options.dialect is Dialect.LUANTI:
        _check_for_the_game(model, space, options, definition, findings)
        model = _name_slots(model, path.stem)
        if definition and not given_tiles:
            tiles = _tiles_from_lua(model, definition, findings)
    if len(given_tiles) > len(model.slots):
        message = f"Tiles names {len(given_tiles)} textures for {plural(len(model.slots), 'slot')}."
        findings.add(Code.TILE_COUNT, message)
    # As in the game, the last tile serves the slots that have none.
    tiles = [*tiles, *(tiles[-1:] or [None]) * len(model.slots)][: len(model.slots)]
    model = _with_images(model, tiles, path, lookup, findings)

    moved = transform(model, inverse(to_file(space)), flip_v=space.flip_v)
    if not np.isfinite(moved.positions).all() and (
        np.isfinite(moved.positions).sum() < np.isfinite(model.positions).sum()
    ):
        findings.refuse(Code.NOT_FINITE, "At this scale, a position is too large for Blender.")
    culling = bool(definition and definition.backface_culling)
    alpha = definition.alpha if definition else ""
    return Imported(path, options.dialect, moved, space, tiles, culling, alpha, list(findings))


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


def _check_for_the_game(
    model: Model,
    space: Space,
    options: ImportOptions,
    definition: Definition | None,
    findings: Findings,
) -> None:
    check_geometry(model, findings)
    known = not options.follow_lua or (definition and definition.target)
    checks.check_slot_count(model, space.target if known else None, findings)
    if not (options.follow_lua and definition and definition.target and not definition.space):
        checks.check_size(model, space, findings)


def _name_slots(model: Model, fallback: str) -> Model:
    """By group, as `info` names them; by material where groups alone do not tell them apart."""
    names = [slot.name or slot.material or fallback for slot in model.slots]
    if len(set(names)) < len(names):
        names = [slot.material or name for slot, name in zip(model.slots, names, strict=True)]
    named = zip(model.slots, unique_names(names), strict=True)
    return replace(model, slots=tuple(replace(slot, name=name) for slot, name in named))


def _tiles_from_lua(model: Model, definition: Definition, findings: Findings) -> list[Tile | None]:
    check_tile_count(model, definition, findings)
    tiles = list(definition.tiles) if definition.tiles_counted else [*definition.tiles, None]
    blank = [str(number) for number, tile in enumerate(tiles[: len(model.slots)], 1) if not tile]
    if blank:
        which = f"Tile {listed(blank)} is" if any(tiles) else "The textures are"
        message = f"{which} computed when the mod runs, and so left blank."
        findings.add(Code.COMPUTED_IN_LUA, message, definition.line, file=str(definition.file))
    return tiles


def _with_images(
    model: Model, tiles: list[Tile | None], path: Path, lookup: Lookup, findings: Findings
) -> Model:
    if not any(tiles):
        return model
    slots = []
    for slot, tile in zip(model.slots, tiles, strict=True):
        name = tile.base_image if tile else None
        image = name and (lookup.texture(name, path) or lookup.texture(f"{name}.png", path))
        if name and not image:
            message = f"The texture {quoted(name)} is not in this mod or its neighbours."
            findings.add(Code.MISSING_IMAGE, message, topic=name)
        elif tile and tile.expression and not name:
            message = f"The game makes {quoted(tile.expression)} as it runs, so it is left blank."
            findings.add(Code.COMPUTED_IN_LUA, message, topic=tile.expression)
        slots.append(replace(slot, image=image) if image else slot)
    return replace(model, slots=tuple(slots))
