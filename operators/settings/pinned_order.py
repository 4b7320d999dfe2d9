"""A model's pinned order of materials, which is its order of tiles in the game."""

from collections.abc import Iterable
from typing import TypeAlias

from bpy.types import Collection, Material

from .blend_data import settings

Pinned: TypeAlias = Material | str | None
"""A material; the name of one that was deleted; or None for the faces without one."""


def order_holder(model: Collection) -> Collection:
    """Return the collection whose pins a model uses: itself, or the variant that it follows."""
    seen = [model]
    while (followed := settings(seen[-1]).order_from) and followed not in seen:
        seen.append(followed)
    return seen[-1]


def pins_of(model: Collection) -> list[Pinned]:
    """Return a model's pinned materials, in the order of its tiles."""
    pinned: list[Pinned] = []
    for each in settings(order_holder(model)).pins:
        if each.material:
            pinned.append(each.material)
        elif each.no_material:
            pinned.append(None)
        else:
            pinned.append(each.name)
    return pinned


def pin(model: Collection, materials: Iterable[Pinned]) -> None:
    """Replace the model's pinned order by these materials."""
    pins = settings(order_holder(model)).pins
    pins.clear()
    for material in materials:
        added = pins.add()
        added.name = name_of(material)
        added.no_material = material is None
        if not isinstance(material, str):
            added.material = material


def imported_order(materials: Iterable[Material | None]) -> list[Pinned]:
    """Return the order that the materials had in the Luanti file that they came from."""
    numbered = {settings(m).tile_number: m for m in reversed([*filter(None, materials)])}
    numbers = range(1, max(numbered, default=0) + 1)
    return [numbered.get(number, f"tile {number}") for number in numbers]


def name_of(material: Pinned) -> str:
    if isinstance(material, str):
        return material
    if material:
        return material.name
    return "(no material)"
