"""A model's pinned order of materials, which is its order of tiles in the game."""

from collections.abc import Iterable
from typing import TypeAlias

from bpy.types import Collection, Material

from .blend_data import settings

Pinned: TypeAlias = Material | str | None
"""A material; the name of one that was deleted; or None for the faces without one."""


def order_holder(model: Collection) -> Collection:
    """The collection whose pins a model uses: its own, or those of the variant that it follows."""
    seen = [model]
    while (followed := settings(seen[-1]).order_from) and followed not in seen:
        seen.append(followed)
    return seen[-1]


def pins_of(model: Collection) -> list[Pinned]:
    pins = settings(order_holder(model)).pins
    return [pin.material or (None if pin.no_material else pin.name) for pin in pins]


def pin(model: Collection, materials: Iterable[Pinned]) -> None:
    pins = settings(order_holder(model)).pins
    pins.clear()
    for material in materials:
        added = pins.add()
        added.name, added.no_material = name_of(material), material is None
        added.material = None if isinstance(material, str) else material


def imported_order(materials: Iterable[Material | None]) -> list[Pinned]:
    """The order that the materials had in the Luanti file that they came from."""
    numbered = {settings(m).tile_number: m for m in reversed([*filter(None, materials)])}
    numbers = range(1, max(numbered, default=0) + 1)
    return [numbered.get(number, f"tile {number}") for number in numbers]


def name_of(material: Pinned) -> str:
    return material if isinstance(material, str) else material.name if material else "(no material)"
