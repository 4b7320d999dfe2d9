"""The order of slots, which is the order of tiles in the game."""

from collections.abc import Iterable, Sequence
from typing import Any

from bpy.types import Collection, Material

from ...core.codes import Code
from ...core.findings import Findings
from ...core.text import quoted
from ..stored import settings
from .pieces import Piece
from .scope import Scope


def order_holder(model: Collection) -> Collection:
    """The collection whose pins a model uses: its own, or those of the variant that it follows."""
    seen = [model]
    while (followed := settings(seen[-1]).order_from) and followed not in seen:
        seen.append(followed)
    return seen[-1]


def _pins_in_force(scope: Scope) -> list[Any]:
    """The exported collection's pins, or else those of the collections that its objects are in."""
    if scope.collection and (pins := _pins(scope.collection)):
        return pins
    holders = dict.fromkeys(map(order_holder, scope.around))
    return [pin for holder in holders for pin in settings(holder).pins]


def _followed_materials(scope: Scope) -> list[Material | None]:
    """The order of the variants that these objects follow, for when those have nothing pinned."""
    models = [scope.collection] if scope.collection else scope.around
    holders = (order_holder(model) for model in models if settings(model).order_from)
    return [
        slot.material
        for holder in holders
        for member in sorted(holder.all_objects, key=lambda member: member.name_full)
        if settings(member).role == "MESH" and not settings(holder).pins
        for slot in member.material_slots
    ]


def expected_order(scope: Scope) -> list[Material | str | None]:
    """The tiles that the user has fixed. A string stands for a pinned material that was deleted."""
    pinned = [
        pin.material or (None if pin.no_material else pin.name) for pin in _pins_in_force(scope)
    ]
    return list(dict.fromkeys(pinned or _followed_materials(scope)))


def order_materials(
    expected: Iterable[Material | str | None], pieces: Sequence[Piece]
) -> list[Material | None]:
    listed = dict.fromkeys(material for piece in pieces for material in piece.shape.materials)
    fixed = [material for material in expected if not isinstance(material, str)]
    return list(dict.fromkeys([*fixed, *listed]))


def imported_order(
    scope: Scope, materials: Iterable[Material | None]
) -> list[Material | str | None]:
    """If one imported model is exported, the order in which its mod lists the tiles."""
    numbered = {settings(m).tile_number: m for m in reversed([*filter(None, materials)])}
    last = max(numbered, default=0) if len(scope.imports) == 1 else 0
    return [numbered.get(number, f"tile {number}") for number in range(1, last + 1)]


def check_order(
    expected: Sequence[Material | str | None],
    written: Sequence[Material | None],
    findings: Findings,
) -> None:
    """Warn if a slot does not get the tile that is expected for it."""
    for tile, material in enumerate(expected):
        if material in written and written.index(material) != tile:
            unused = [name_of(other) for other in expected[:tile] if other not in written]
            cause = f"No face uses {quoted(unused[0])}" if unused else "The order has changed"
            message = (
                f"{cause}, so {quoted(name_of(material))} gets tile {written.index(material) + 1} "
                f"in the game, not tile {tile + 1}."
            )
            findings.add(Code.TILES_SHIFT, message)
            return


def pin(model: Collection, materials: Iterable[Material | None]) -> None:
    pins = settings(order_holder(model)).pins
    pins.clear()
    for material in materials:
        added = pins.add()
        added.name, added.material, added.no_material = name_of(material), material, not material


def _pins(model: Collection) -> list[Any]:
    return list(settings(order_holder(model)).pins)


def name_of(material: Material | str | None) -> str:
    return material if isinstance(material, str) else material.name if material else "(no material)"
