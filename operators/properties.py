"""The options that import and export share, and their place in the dialogs.

Blender stores an enum's number in .blend files and its name in presets, so neither may change.
"""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ..core.options import Axis, Origin, Space, Target

DIALECTS = [
    ("LUANTI", "Luanti", "Follow the game's loader: each material is one slot, with one tile", 0),
    ("WAVEFRONT", "Wavefront", "General OBJ, with objects and a material library", 1),
    ("CORONA", "Corona", "The Corona renderer's subset, with numbered materials", 2),
]
NODE = ("NODE", "Node", "The game shows 1 unit of the file as one node", 0)
ENTITY = ("ENTITY", "Entity", "The game shows 10 units of the file as one node", 1)
BOTH = ("BOTH", "Both", "An entity's file that a node can also use, with visual_scale = 0.1", 2)

_ORIGINS = [
    ("CENTER", "Center", "Blender's origin is the center of the node or entity", 0),
    ("FLOOR", "Floor", "Blender's Z = 0 is the node's floor, half a node below its center", 1),
]
_AXES = [
    (axis.value, axis.replace("NEGATIVE_", "-"), "", number) for number, axis in enumerate(Axis)
]
# From 4.5 on, a path property must declare that it takes "//" for the .blend file's folder.
RELATIVE_PATHS = ["PATH_SUPPORTS_BLEND_RELATIVE"] if bpy.app.version >= (4, 5) else []
SPACE_OPTIONS = ("target", "origin", "forward_axis", "up_axis", "global_scale", "flip_x", "flip_v")


class SpaceProperties:
    """All of `SPACE_OPTIONS` but the target, whose choices differ between import and export."""

    origin: EnumProperty(
        name="Origin", description="Where the game puts Blender's origin", items=_ORIGINS
    )
    forward_axis: EnumProperty(
        name="Forward Axis",
        description="The file's axis for Blender's +Y. With Z, a placed node shows the player its "
        "-Y side, and an entity heads along +Y",
        items=_AXES,
        default=Space.forward_axis.value,
    )
    up_axis: EnumProperty(
        name="Up Axis",
        description="The file's axis for Blender's +Z. With Y, up in Blender is up in the game",
        items=_AXES,
        default=Space.up_axis.value,
    )
    global_scale: FloatProperty(
        name="Scale",
        description="Enlarge the model by this. At 1, one Blender unit is one node in the game",
        default=Space.global_scale,
        min=1e-6,
        max=1e6,
        soft_min=0.001,
        soft_max=1000,
    )
    flip_x: BoolProperty(
        name="Flip X",
        description="Mirror the file along X. The game does that itself, so this is only for data "
        "kept in the engine's own space",
    )
    flip_v: BoolProperty(
        name="Flip V",
        description="Turn textures upside down. The game flips V itself, so this is only for data "
        "kept in the engine's own space",
    )


def space_from(values: Any) -> Space:
    """The space that an operator's or a stored group's properties describe."""
    return Space(
        target=Target.NODE if values.target == "AUTO" else Target(values.target),
        origin=Origin(values.origin),
        forward_axis=Axis(values.forward_axis),
        up_axis=Axis(values.up_axis),
        global_scale=as_typed(values.global_scale),
        flip_x=values.flip_x,
        flip_v=values.flip_v,
    )


def set_space(values: Any, space: Space) -> None:
    for name in SPACE_OPTIONS:
        setattr(values, name, getattr(space, name))


def as_typed(value: float) -> float:
    """Blender keeps floats in single precision; this gives 0.1 back for 0.10000000149."""
    return float(f"{value:.7g}")


def section(layout: bpy.types.UILayout, title: str, *, closed: bool = False) -> Any:
    """The body of a foldable part of a dialog, or None while it is folded."""
    header, body = layout.panel(f"luanti_obj_{title.lower()}", default_closed=closed)
    header.label(text=title)
    return body


def draw_transform(layout: bpy.types.UILayout, operator: Any) -> None:
    # For Luanti the defaults are right, so the part starts folded.
    if body := section(layout, "Transform", closed=operator.dialect == "LUANTI"):
        for name in ("global_scale", "forward_axis", "up_axis", "flip_x", "flip_v"):
            body.prop(operator, name)
