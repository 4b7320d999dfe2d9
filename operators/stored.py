"""What the add-on keeps in a .blend file, as `luanti_obj` on objects, materials and collections.

This is format 1, and later releases must open it: names and enum numbers here never change.
No property has a callback: Blender 4.2 never frees those, and as a module then crashes at exit.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..core.jobs.importing import Imported
from ..core.options import Dialect, Space
from .properties import (
    BOTH,
    DIALECTS,
    ENTITY,
    NODE,
    SpaceProperties,
    as_typed,
    set_space,
    space_from,
)

ROLES = [
    ("MESH", "Mesh", "The game draws it", 0),
    ("BOX", "Both Boxes", "Its bounds block the player and can be pointed at; it is not drawn", 1),
    ("COLLISION", "Collision Box", "Its bounds block the player; it is not drawn", 2),
    ("SELECTION", "Selection Box", "Its bounds can be pointed at; it is not drawn", 3),
    ("GUIDE", "Guide", "It is never exported", 4),
]
COLLISION_ROLES = ("BOX", "COLLISION")
SELECTION_ROLES = ("BOX", "SELECTION")
FRAME_NODE = "Luanti First Frame"
"""The name of the node that picks an animated tile's first frame."""


class _HowImported(SpaceProperties):
    """Kept on an object and on its collection, so that it survives either a move or a join."""

    source: StringProperty(name="Source", description="The file that it was imported from")
    dialect: EnumProperty(name="Dialect", items=DIALECTS)
    target: EnumProperty(name="Target", items=[NODE, ENTITY, BOTH])
    visual_scale: FloatProperty(name="Visual Scale", default=1.0, min=1e-6)
    tile_count: IntProperty(name="Tiles", description="Its slots, if a mod gave it textures")


class LUANTI_OBJ_PG_object(_HowImported, bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", description="What the object is in the game", items=ROLES)


class LUANTI_OBJ_PG_material(bpy.types.PropertyGroup):
    tile: StringProperty(name="Tile", description="The tile that it was made from, in Lua")
    tile_number: IntProperty(description="Its slot in the Luanti file that it came from, from 1")
    alpha: StringProperty(description="The use_texture_alpha of its definition, if that had one")
    image: PointerProperty(type=bpy.types.Image, description="The image found for that tile")


class LUANTI_OBJ_PG_pin(bpy.types.PropertyGroup):
    material: PointerProperty(type=bpy.types.Material)
    no_material: BoolProperty(
        description="Stands for the faces without a material, not for a material that was deleted"
    )


class LUANTI_OBJ_PG_model(_HowImported, bpy.types.PropertyGroup):
    pins: CollectionProperty(type=LUANTI_OBJ_PG_pin)
    order_from: PointerProperty(
        name="Order From",
        description="Use another model's tile order, so that variants such as an open and a closed "
        "door can share one list of tiles in the game",
        type=bpy.types.Collection,
    )


CLASSES = (LUANTI_OBJ_PG_object, LUANTI_OBJ_PG_material, LUANTI_OBJ_PG_pin, LUANTI_OBJ_PG_model)
_OWNERS: dict[Any, Any] = {
    bpy.types.Object: LUANTI_OBJ_PG_object,
    bpy.types.Material: LUANTI_OBJ_PG_material,
    bpy.types.Collection: LUANTI_OBJ_PG_model,
}


def attach() -> None:
    for owner, group in _OWNERS.items():
        owner.luanti_obj = PointerProperty(type=group)  # type: ignore[func-returns-value]


def detach() -> None:
    for owner in _OWNERS:
        del owner.luanti_obj


def settings(owner: Any) -> Any:
    return owner.luanti_obj


class ImportRecord(NamedTuple):
    name: str
    dialect: Dialect
    space: Space
    tile_count: int


def record_import(owner: bpy.types.ID, source: str, imported: Imported) -> None:
    stored = settings(owner)
    stored.source, stored.dialect = source, imported.dialect
    stored.tile_count = len(imported.tiles) if any(imported.tiles) else 0
    stored.visual_scale = imported.space.visual_scale
    set_space(stored, imported.space)


def import_records(owners: Iterable[bpy.types.ID]) -> list[ImportRecord]:
    """One for each file that any of the objects or collections came from."""
    firsts: dict[str, Any] = {}
    for owner in owners:
        firsts.setdefault(settings(owner).source, owner)
    return [_record(owner) for source, owner in firsts.items() if source]


def _record(owner: bpy.types.ID) -> ImportRecord:
    stored = settings(owner)
    space = replace(space_from(stored), visual_scale=as_typed(stored.visual_scale))
    return ImportRecord(owner.name, Dialect(stored.dialect), space, stored.tile_count)
