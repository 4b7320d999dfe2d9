"""Whether a material still shows the tile that it was imported from."""

from bpy.types import Material

from ...core.looks import Alpha, Tile
from ...core.mods.tiles import parse_tiles
from ..stored import settings
from .recipes import Recipe, Way, is_default_grey


def imported_tile(material: Material, recipe: Recipe) -> Tile | None:
    stored = settings(material)
    if not stored.tile:
        return None
    [tile] = parse_tiles(stored.tile)
    texture = recipe.texture
    if stored.image != (texture.node.image if texture else None):
        # Another strip in the same material still shows one frame at a time.
        return Tile("", tile.animation) if texture and texture.is_framed else None
    return tile if texture or (recipe.way is Way.COLOR and is_default_grey(recipe.color)) else None


def imported_alpha(material: Material) -> Alpha | None:
    """What the tile's definition asked for."""
    return Alpha.__members__.get(settings(material).alpha.upper())
