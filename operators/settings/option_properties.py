"""Blender's properties for the options, derived from their dataclasses.

Blender stores an enum's number in .blend files and its name in presets, so neither may change:
a new choice goes last in its enum.
"""

from collections.abc import Callable, Hashable
from dataclasses import Field
from enum import Enum
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ...core.options import FROM_LUA, assemble, flatten, leaves
from .option_labels import CHOICES, OPTIONS

# From 4.5 on, a path property must declare that it takes "//" for the .blend file's folder.
RELATIVE_PATHS = ["PATH_SUPPORTS_BLEND_RELATIVE"] if bpy.app.version >= (4, 5) else []
_MAKERS: dict[Any, Any] = {
    bool: BoolProperty,
    int: IntProperty,
    float: FloatProperty,
    str: StringProperty,
}
_Class = TypeVar("_Class", bound=type)
_Options = TypeVar("_Options")


def with_options(
    kind: type, *, without: tuple[str, ...] = (), with_lua: bool = False
) -> Callable[[_Class], _Class]:
    """Give a class a property for each option of a dataclass that it does not declare itself."""
    if not with_lua:
        without += FROM_LUA

    def decorate(cls: _Class) -> _Class:
        derived = {each.name: _property(each) for each in leaves(kind) if each.name not in without}
        cls.__annotations__ = derived | cls.__annotations__
        return cls

    return decorate


def enum_items(kind: type[Enum]) -> list[tuple[str, str, str, int]]:
    return [(choice.name, *CHOICES[kind][choice], number) for number, choice in enumerate(kind)]


def options_from(kind: type[_Options], properties: Any, **given: Any) -> _Options:
    """Return the options that some properties hold, with the given values in place of theirs."""
    key = cast(Hashable, kind)
    held = (getattr(properties, name, default) for name, default in _defaults(key).items())
    return cast(_Options, _assembled(key, tuple(held), tuple(given.items())))


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {option.name: option.default for option in leaves(kind)}


@lru_cache(maxsize=16)
def _assembled(kind: Any, held: tuple[Any, ...], given: tuple[tuple[str, Any], ...]) -> Any:
    # Blender keeps single precision; this gives 0.1 back for 0.10000000149.
    rounded = (float(f"{value:.7g}") if isinstance(value, float) else value for value in held)
    return assemble(kind, dict(zip(_defaults(kind), rounded, strict=True)) | dict(given))


def values_for(properties: Any, options: Any) -> dict[str, Any]:
    """Return the values of those options that the properties have a place for."""
    known = properties.bl_rna.properties.keys()
    return {name: value for name, value in flatten(options).items() if name in known}


def section(layout: bpy.types.UILayout, title: str, *, closed: bool = False) -> Any:
    """Draw a foldable part of a dialog, and return its body, or None while it is folded."""
    header, body = layout.panel(f"luanti_obj_{title.lower()}", default_closed=closed)
    header.label(text=title)
    return body


def draw_transform(layout: bpy.types.UILayout, operator: Any, *, closed: bool) -> None:
    if body := section(layout, "Transform", closed=closed):
        for name in ("global_scale", "forward_axis", "up_axis", "flip_x", "flip_v"):
            body.prop(operator, name)


def _property(option: Field[Any]) -> Any:
    kind: Any = option.type
    default: Any = option.default
    if issubclass(kind, Enum):
        return EnumProperty(items=enum_items(kind), default=default.name, **OPTIONS[option.name])
    return _MAKERS[kind](default=default, **OPTIONS[option.name])
