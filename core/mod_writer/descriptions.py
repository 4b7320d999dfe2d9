"""What players see a model called, if its author has given it no description."""

import re
from collections.abc import Iterable

from ..text import identifier


def default_description(item: str, mod: str, own_names: Iterable[str]) -> str:
    """Return the name that an item's name was made from, or else the item's name in words."""
    for name in own_names:
        plain = identifier(name).removeprefix(f"{mod}_") or "model"
        if plain == item and (words := _in_words(name.removeprefix(f"{mod}_"))):
            return words
    return item.replace("_", " ").title()


def _in_words(name: str) -> str:
    """Return a name as it was typed, unless it is written like a file's, as `oak_chair` is."""
    words = re.sub(r"_|\.(?=\d{3}$)", " ", name).split()
    if "_" in name or name.islower():
        words = [word[0].upper() + word[1:] for word in words]
    return " ".join(words)
