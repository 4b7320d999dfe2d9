"""Whether a material still shows the tile that it was imported from."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

from bpy.types import Material

from ...core.mod_reader.tile_definitions import parse_tiles
from ...core.slot_appearance import Alpha, Tile
from ..settings.blend_data import settings
from ..settings.blend_paths import path_of
from .material_analysis import MaterialAnalysis, Method, is_default_grey


class ImportedTile(NamedTuple):
    """What a material still shows of the tile that it was imported from."""

    tile: Tile | None = None
    sources: tuple[Path, ...] | None = None
    alpha: Alpha | None = None
    """What its definition asked for."""
    is_painted_over: bool = False
    """Whether it was made of several things, and has now become an image of its own."""


def imported_tile(material: Material, analysis: MaterialAnalysis) -> ImportedTile:
    """Return as much of a material's imported tile as the material still shows."""
    stored = settings(material)
    if not stored.tile:
        return ImportedTile()
    [tile] = parse_tiles(stored.tile)
    texture = analysis.texture
    alpha = Alpha.__members__.get(stored.alpha.upper())
    # Another strip in the same material still shows one frame at a time.
    frames = None
    image = None
    if texture:
        image = texture.node.image
        if texture.is_framed:
            frames = Tile("", tile.animation)
    if stored.image != image:
        return ImportedTile(frames)
    if not texture:
        is_blank = analysis.method is Method.COLOR and is_default_grey(analysis.color)
        if is_blank:
            return ImportedTile(tile, alpha=alpha)
        return ImportedTile()
    has_lost_its_tint = stored.tint[:] != (1, 1, 1, 0, 0, 0) and not analysis.is_tinted
    if has_lost_its_tint:
        return ImportedTile(frames)
    if not stored.composed:
        return ImportedTile(tile, alpha=alpha)
    record = json.loads(stored.composed)
    packed = stored.image.packed_file
    if stored.image.is_dirty or not packed or zlib.crc32(bytes(packed.data)) != record["crc32"]:
        return ImportedTile(frames, alpha=alpha, is_painted_over=True)
    return ImportedTile(
        tile, tuple(path_of(each, material.library) for each in record["from"]), alpha
    )
