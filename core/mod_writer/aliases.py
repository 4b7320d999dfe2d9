"""Keeping worlds whole when a model's names go: each gets an alias to its successor, or to air."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from .ledger import Ledger

Entries: TypeAlias = Sequence[dict[str, Any]]


def item_names(entries: Entries) -> list[str]:
    names = []
    for entry in entries:
        name, kind = entry["name"], entry["kind"]
        names += [name] * (kind != "entity") + [f"{name}_item"] * (kind in ("entity", "both"))
        names += [f"{name}_{part}" for part in entry.get("parts", ())]
    return names


def entity_names(entries: Entries) -> list[str]:
    return [entry["name"] for entry in entries if entry["kind"] in ("entity", "both")]


def hand_over(ledger: Ledger, before: Entries, after: Entries) -> None:
    """The first entry of each is the model itself. `after` is empty for one that is gone."""
    old_stem, new_stem = (each[0]["name"] if each else "" for each in (before, after))
    parts = {f"{entry['name']}_{part}" for entry in before for part in entry.get("parts", ())}
    for aliases, names_of, nothing in (
        (ledger.aliases, item_names, "air"),
        (ledger.former_entities, entity_names, ""),
    ):
        present = set(names_of(after))
        successors = {}
        for old in (name for name in names_of(before) if name not in present):
            same = new_stem + old.removeprefix(old_stem)
            # A variant that is gone becomes the model itself.
            is_variant = (
                old not in parts and new_stem in present and after[0]["kind"] != "structure"
            )
            successors[old] = same if same in present else new_stem if is_variant else nothing
        # The game follows only one alias, so earlier ones must skip a step.
        aliases.update(
            {old: successors.get(new, new) for old, new in aliases.items() if successors}
            | successors
        )
        for name in present:
            aliases.pop(name, None)
