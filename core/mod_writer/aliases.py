"""Keeping worlds whole when a model changes its name, its kind or its parts, or is removed.

A name that is gone gets an alias. What an alias cannot do, such as turning a node into an entity,
is noted in the model's registration, and done by `lua/former.lua` as each map block loads.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter

from .ledger import Ledger
from .registrations import Registration, Structure


class Successors:
    """What has become of each name in one export. All are applied at once, so two may swap."""

    def __init__(self) -> None:
        self.items: dict[str, str] = {}
        self.entities: dict[str, str] = {}

    def hand_over(
        self, before: Sequence[Registration], after: Sequence[Registration]
    ) -> tuple[Registration, ...]:
        """Note the successors of a model's names, and return `after` with what it inherits.

        The first registration of each is the model itself, and the others are its variants.
        """
        if not before or not after:
            return tuple(after)
        result = list(after)
        for old, number in zip(before, _heirs(before, after), strict=True):
            result[number] = new = _inheriting(result[number], old)
            for suffix in old.part_suffixes:
                self.items[f"{old.name}_{suffix}"] = f"{new.name}_{suffix}"
            if old.holds_node_name:
                self.items[old.name] = new.name
            if old.has_entity:
                if new.has_entity:
                    self.items[old.spawner] = new.spawner
                else:
                    self.items[old.spawner] = new.name
                self.entities[old.name] = new.name
        return tuple(result)

    def remove(self, registrations: Sequence[Registration]) -> None:
        for old in registrations:
            self.items.update(dict.fromkeys(old.item_names(), "air"))
            if old.has_entity:
                self.entities[old.name] = ""

    def apply(self, ledger: Ledger, is_authors: Callable[[str], bool]) -> dict[str, str]:
        """Bring the ledger's old names up to date, and return the aliases that are new."""
        registrations = ledger.registrations()
        items = {name for each in registrations for name in each.item_names()}
        entities = {each.name for each in registrations if each.has_entity}
        made = {}
        for aliases, successors, in_use in (
            (ledger.former_entities, self.entities, entities),
            (ledger.aliases, self.items, items),
        ):
            # The game follows only one alias, so earlier ones must skip a step.
            for old, new in aliases.items():
                aliases[old] = successors.get(new, new)
            for old, new in successors.items():
                if old not in in_use and not is_authors(old):
                    aliases[old] = made[old] = new
            for name in in_use & aliases.keys():
                del aliases[name]
        # An entity may have become a node, which has since been renamed or removed.
        for old, new in ledger.former_entities.items():
            if new in ledger.aliases and new not in entities:
                successor = ledger.aliases[new]
                ledger.former_entities[old] = successor
                if successor == "air":
                    ledger.former_entities[old] = ""
        return {old: new for old, new in made.items() if old != new}


def _heirs(before: Sequence[Registration], after: Sequence[Registration]) -> list[int]:
    """Return the place in `after` of each one's successor.

    A variant is known by its name, or else by its material, or else by its place among those that
    are left. One that is gone becomes the model itself.
    """
    heirs = {0: 0}
    olds, news = list(range(1, len(before))), list(range(1, len(after)))

    def ending(registration: Registration) -> str:
        if any(registration is each for each in before):
            model = before[0]
        else:
            model = after[0]
        return registration.name.removeprefix(model.name)

    for key in (ending, attrgetter("material")):
        for old in list(olds):
            same = [new for new in news if key(after[new]) == key(before[old]) != ""]
            if same:
                heirs[old] = same[0]
                olds.remove(old)
                news.remove(same[0])
    if len(olds) == len(news):
        heirs.update(zip(olds, news, strict=True))
    return [heirs.get(old, 0) for old in range(len(before))]


def _inheriting(new: Registration, old: Registration) -> Registration:
    parts = new.parts if isinstance(new, Structure) else ()
    former_parts = {*new.former_parts, *old.part_suffixes}.difference(parts)
    was_node = not new.has_node and (new.was_node or old.holds_node_name)
    return replace(new, former_parts=tuple(sorted(former_parts)), was_node=was_node)
