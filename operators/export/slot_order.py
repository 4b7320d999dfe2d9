"""The order of slots, which is the order of tiles in the game."""

from collections.abc import Sequence

from bpy.types import Material

from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.text import quoted
from ..scene.export_scope import Scope
from ..scene.mesh_instances import Instance
from ..settings.blend_data import settings
from ..settings.pinned_order import Pinned, name_of, order_holder, pins_of


def expected_order(scope: Scope) -> list[Pinned]:
    """Return the tiles fixed by the model's pins, or by those of the collections it draws on."""
    holders = dict.fromkeys(map(order_holder, scope.around))
    pinned = pins_of(scope.model) or [each for holder in holders for each in pins_of(holder)]
    return list(dict.fromkeys(pinned or _followed_materials(scope)))


def with_replacements(expected: Sequence[Pinned], instances: Sequence[Instance]) -> list[Pinned]:
    """Return the order in which a material in an imported one's slot takes its tile too."""
    listed = {material for instance in instances for material in instance.shape.materials}
    imported = [
        instance.shape.materials for instance in instances if settings(instance.owner).source
    ]
    order = list(expected)
    for tile, material in enumerate(expected):
        if material not in listed:
            in_its_slot = (materials[tile] for materials in imported if tile < len(materials))
            order[tile] = next((m for m in in_its_slot if m not in order), material)
    return order


def order_materials(
    expected: Sequence[Pinned], instances: Sequence[Instance]
) -> list[Material | None]:
    """Return the expected materials that still exist, followed by the instances' others."""
    listed = dict.fromkeys(
        material for instance in instances for material in instance.shape.materials
    )
    fixed = [material for material in expected if not isinstance(material, str)]
    return list(dict.fromkeys([*fixed, *listed]))


def empty_slots(
    expected: Sequence[Pinned], written: Sequence[Material | None]
) -> list[tuple[int, str]]:
    """Return the place and name of each expected slot whose absence would shift a later tile."""
    used = [tile for tile, material in enumerate(expected) if material in written]
    before_the_last = expected[: max(used, default=0)]
    return [(tile, name_of(each)) for tile, each in enumerate(before_the_last) if tile not in used]


def check_order(
    expected: Sequence[Pinned],
    written: Sequence[Material | None],
    empty: Sequence[tuple[int, str]],
    findings: Findings,
) -> None:
    """Warn if a slot does not get the tile that is expected for it."""
    slots: list[Pinned] = list(written)
    for tile, name in empty:
        slots.insert(tile, name)
        message = f"No face uses {quoted(name)}, so tile {tile + 1} is kept as an empty slot."
        findings.add(Code.EMPTY_GROUP, message, topic=tile, remedy="Nothing needs doing.")
    for tile, material in enumerate(expected):
        if material in written and slots.index(material) != tile:
            message = (
                f"The order has changed, so {quoted(name_of(material))} gets tile "
                f"{slots.index(material) + 1} in the game, not tile {tile + 1}."
            )
            findings.add(Code.TILES_SHIFT, message)
            return


def _followed_materials(scope: Scope) -> list[Pinned]:
    """Return the order of the variants that these objects follow, if those have nothing pinned."""
    is_named = scope.choice.collection and not scope.model.is_embedded_data
    models = scope.around
    if is_named:
        models = [scope.model]
    holders = (order_holder(model) for model in models if settings(model).order_from)
    return [
        slot.material
        for holder in holders
        for member in sorted(holder.all_objects, key=lambda member: member.name_full)
        if settings(member).role == "MESH" and not settings(holder).pins
        for slot in member.material_slots
    ]
