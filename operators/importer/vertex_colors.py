"""Showing a file's vertex colours in the materials that have no image."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Material

from ...core.model import Model, appearance_of, color_bytes
from ..materials.node_building import add_before, principled_of


def show_vertex_colors(model: Model, materials: Sequence[Material | None]) -> Model:
    """Link the colours into each such material whose faces have any, and return the model.

    In it, a vertex of those faces that had no colour has that of its material.
    """
    if model.colors is None:
        return model
    colors = model.colors.copy()
    is_colored = ~np.isnan(colors).any(axis=1)
    corner_slots = np.repeat(model.face_slots, model.face_sizes)
    slot_colors = np.full((len(model.slots), 3), np.nan, np.float32)
    for number in np.unique(corner_slots[is_colored[model.corner_positions]]).tolist():
        slot, material = model.slots[number], materials[number]
        has_image = appearance_of(slot).tile or (slot._entry and "map_Kd" in slot._entry.maps)
        if has_image:
            continue
        slot_colors[number] = color_bytes(slot)[:3] / 255
        if material:
            shader = principled_of(material)
            tree = shader.id_data
            node = add_before(tree, "ShaderNodeVertexColor", shader)
            tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    lacking = ~is_colored[model.corner_positions] & ~np.isnan(slot_colors[corner_slots, 0])
    colors[model.corner_positions[lacking]] = slot_colors[corner_slots[lacking]]
    return replace(model, colors=colors)
