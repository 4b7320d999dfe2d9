"""The mods whose textures a model names, and which of them its own mod must depend on."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import NamedTuple

from .. import mod_folders
from ..mod_folders import ModInfo
from ..text import quoted
from .open_mod import Mod


class Lender(NamedTuple):
    name: str
    textures: list[str]
    why_needless: str
    """A sentence that says why it is not to be added to the dependencies, or nothing if it is."""


def lenders_of(
    mod: Mod, borrowed: Mapping[str, Path], required: Set[str], optional: Set[str]
) -> list[Lender]:
    """Return the other mods that lend textures. The mod already depends on those in the sets."""
    textures: dict[str, list[str]] = {}
    folders = {}
    for texture, owner in borrowed.items():
        if mod_folders.is_mod(owner) and (name := mod_folders.name_of(owner)) != mod.name:
            textures.setdefault(name, []).append(texture)
            folders[name] = owner
    reasons = dict.fromkeys(required | optional, "Your mod depends on it already.")
    if unlisted := sorted(textures.keys() - reasons.keys()):
        known = _known_mods(mod, folders.values(), required)
        present = set(required)
        # A lender that needs another comes first, and so makes that one needless.
        for name in sorted(unlisted, key=lambda name: -len(_loaded_with([name], known))):
            reasons[name] = _why_needless(mod, name, textures[name], present, known)
            if not reasons[name]:
                present.add(name)
    return [Lender(name, textures[name], reasons[name]) for name in sorted(textures)]


def _why_needless(
    mod: Mod, lender: str, textures: list[str], present: Set[str], known: Mapping[str, ModInfo]
) -> str:
    loaded = _loaded_with(present, known)
    if lender in loaded:
        return "Your mod depends on it already, through another."
    media = [mod.lookup.media(known[name].folder) for name in loaded if name in known]
    if all(any(texture in each for each in media) for texture in textures):
        return "Your mod depends on another that has a texture of that name, which the game uses."
    if mod.name in _loaded_with([lender], known, with_optional=True):
        return (
            f"Keep {quoted(lender)} enabled. It depends on your mod, so yours cannot depend on it."
        )
    return ""


def _loaded_with(
    names: Iterable[str], known: Mapping[str, ModInfo], *, with_optional: bool = False
) -> set[str]:
    """Return the given mods and all that they depend on, directly or through others."""
    pending, found = list(names), set[str]()
    while pending:
        name = pending.pop()
        if name not in found and name in known:
            pending += known[name].depends
            if with_optional:
                pending += known[name].optional
        found.add(name)
    return found


def _known_mods(mod: Mod, lenders: Iterable[Path], required: Set[str]) -> Mapping[str, ModInfo]:
    """Return the mods around the mod and its lenders, and those of a game that has one it needs."""
    lookup = mod.lookup
    folders = [each for each in (mod.root, *lenders) if mod_folders.is_mod(each)]
    known = ChainMap(*(dict(lookup.around(each).mods) for each in folders))
    for game in lookup.survey.games_near(mod_folders.top_of(mod.root)):
        if absent := required - known.keys():
            of_game = lookup.around(game).mods
            if absent & of_game.keys():
                known.maps.append(dict(of_game))
    return known
