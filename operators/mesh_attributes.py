"""Mesh data to and from numpy. Blender copies in bulk only when the dtype is exactly its own."""

from typing import Any

import numpy as np
from bpy.types import Mesh

from ..core.arrays import Array

KEPT_NORMALS = "luanti_obj_normal"
"""The file's normals of faces without area, for which Blender can hold none. Zero elsewhere."""

LAYOUTS: dict[str, tuple[str, type, int]] = {
    "BOOLEAN": ("value", np.bool_, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int8, 1),
    "FLOAT": ("value", np.float32, 1),
    "INT32_2D": ("value", np.int32, 2),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}


def read_field(items: Any, field: str, dtype: type, width: int = 1) -> Array:
    """Return one field of all the items, with `width` numbers to a row."""
    values: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    if width > 1:
        return values.reshape(-1, width)
    return values


def read_normals(items: Any) -> Array:
    return read_field(items, "vector", np.float32, 3)


def read_attribute(mesh: Mesh, name: str, count: int = 0, kind: str = "INT") -> Array:
    """Return an attribute's values, or `count` zeros of the given kind if the mesh lacks it."""
    attribute: Any = mesh.attributes.get(name)
    if attribute:
        return read_field(attribute.data, *LAYOUTS[attribute.data_type])
    _, dtype, width = LAYOUTS[kind]
    if width > 1:
        return np.zeros((count, width), dtype)
    return np.zeros(count, dtype)


def write_attribute(mesh: Mesh, name: str, kind: Any, domain: Any, values: Array) -> None:
    """Set an attribute's values, and add it if the mesh lacks it. No values add nothing."""
    if not len(values):
        return
    attribute: Any = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    field, dtype, _ = LAYOUTS[kind]
    attribute.data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())
