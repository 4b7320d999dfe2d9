"""What the add-on keeps in a .blend file, as `luanti_obj` on objects, materials and collections.

This is format 1, and later releases must open it: names and enum numbers here never change.
No property has a callback: Blender 4.2 never frees those, and as a module then crashes at exit.
"""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    PointerProperty,
    StringProperty,
)

from ..core.options import Space
from .properties import BOTH, ENTITY, NODE, SpaceProperties, as_typed, set_space, space_from

ROLES = [
    ("MESH", "Mesh", "The game draws it", 0),
    ("BOX", "Both Boxes", "Its bounds block the player and can be pointed at; it is not drawn", 1),
    ("COLLISION", "Collision Box", "Its bounds block the player; it is not drawn", 2),
    ("SELECTION", "Selection Box", "Its bounds can be pointed at; it is not drawn", 3),
    ("GUIDE", "Guide", "It is never exported", 4),
]
COLLISION_ROLES = ("BOX", "COLLISION")
SELECTION_ROLES = ("BOX", "SELECTION")


class LUANTI_OBJ_PG_object(SpaceProperties, bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", description="What the object is in the game", items=ROLES)
    source: StringProperty(
        name="Source", description="The file that it was imported from, in the space stored here"
    )
    target: EnumProperty(name="Target", items=[NODE, ENTITY, BOTH])
    visual_scale: FloatProperty(name="Visual Scale", default=1.0, min=1e-6)


class LUANTI_OBJ_PG_material(bpy.types.PropertyGroup):
    tile: StringProperty(name="Tile", description="The tile that it was made from, in Lua")
    image: PointerProperty(type=bpy.types.Image, description="The image found for that tile")


class LUANTI_OBJ_PG_pin(bpy.types.PropertyGroup):
    material: PointerProperty(type=bpy.types.Material)
    no_material: BoolProperty(
        description="Stands for the faces without a material, not for a material that was deleted"
    )


class LUANTI_OBJ_PG_model(bpy.types.PropertyGroup):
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


def remember_import(imported: bpy.types.Object, source: str, space: Space) -> None:
    stored = settings(imported)
    stored.source = source
    stored.visual_scale = space.visual_scale
    set_space(stored, space)


def imported_space(candidate: bpy.types.Object) -> Space | None:
    stored = settings(candidate)
    if not stored.source:
        return None
    return replace(space_from(stored), visual_scale=as_typed(stored.visual_scale))
