"""Reading a mesh into a model, in the object's own space."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Floats, Ints, used_rows
from ...core.colors import to_srgb
from ...core.formats.obj.dialects import RULES
from ...core.geometry.normals import face_area_vectors
from ...core.geometry.triangles import Triangles
from ...core.geometry.vectors import is_zero, sum_by
from ...core.model import Model, model_of_faces
from ...core.options import Output
from ..mesh_attributes import KEPT_NORMALS, read_attribute, read_field, read_normals
from .mesh_layers import default_color_name


def read_mesh(mesh: Mesh, owner: Object, output: Output) -> Model:
    """Return a model with the mesh's own corners, and its material indices as `face_slots`."""
    count = len(mesh.polygons)
    offsets = np.append(read_field(mesh.polygons, "loop_start", np.uint32), len(mesh.loops))
    offsets = offsets.astype(np.int32)
    vertices = read_attribute(mesh, ".corner_vert")
    uvs, corner_uvs = _uvs(mesh)
    normals, corner_normals = _normals(mesh, offsets, vertices)
    model = model_of_faces(
        tables=(read_attribute(mesh, "position", kind="FLOAT_VECTOR"), uvs, normals),
        corners=(vertices, corner_uvs, corner_normals),
        offsets=offsets,
    )
    faces = np.arange(count, dtype=np.int32)
    model = replace(
        model, face_slots=read_attribute(mesh, "material_index", count), face_sources=faces
    )
    if count and KEPT_NORMALS in mesh.attributes:
        model = _with_kept_normals(model, read_attribute(mesh, KEPT_NORMALS))
    if RULES[output.dialect].has_objects:
        model = _with_wavefront_extras(model, mesh, owner)
    return model


def read_triangles(mesh: Mesh, model: Model) -> Triangles:
    """Return the triangles that the viewport cuts the faces into."""
    corners = read_field(mesh.loop_triangles, "loops", np.uint32, 3).view(np.int32)
    return Triangles(corners, model.face_sources.repeat(model.face_sizes - 2))


def render_uv_name(mesh: Mesh) -> str:
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    return layers[0].name if layers else ""


def _uvs(mesh: Mesh) -> tuple[Floats, Ints]:
    if name := render_uv_name(mesh):
        return read_attribute(mesh, name), np.arange(len(mesh.loops), dtype=np.int32)
    return np.empty((0, 2), np.float32), np.full(len(mesh.loops), -1, np.int32)


def _normals(mesh: Mesh, offsets: Ints, vertices: Ints) -> tuple[Floats, Ints]:
    """Return the normals, and each corner's index into them.

    They come from the coarsest domain that has them all, which leaves far fewer to merge.
    """
    domain = mesh.normals_domain
    if mesh.has_custom_normals:
        domain = "CORNER"
    if domain == "FACE":
        faces = np.arange(len(offsets) - 1, dtype=np.int32)
        return read_normals(mesh.polygon_normals), faces.repeat(offsets[1:] - offsets[:-1])
    if domain == "POINT":
        return read_normals(mesh.vertex_normals), vertices
    return read_normals(mesh.corner_normals), np.arange(len(vertices), dtype=np.int32)


def _with_kept_normals(model: Model, kept: Floats) -> Model:
    if kept.shape != (len(model.corner_normals), 3):
        return model
    without_area = np.repeat(is_zero(face_area_vectors(model)), model.face_sizes)
    corners = np.flatnonzero(without_area & ~is_zero(kept))
    corner_normals = model.corner_normals.copy()
    corner_normals[corners] = len(model.normals) + np.arange(len(corners))
    return replace(
        model, normals=np.vstack([model.normals, kept[corners]]), corner_normals=corner_normals
    )


def _with_wavefront_extras(model: Model, mesh: Mesh, owner: Object) -> Model:
    edges = read_attribute(mesh, ".edge_verts", kind="INT32_2D")
    loose = edges[~used_rows(read_attribute(mesh, ".corner_edge"), len(edges))]
    lone = np.flatnonzero(~used_rows(edges.ravel(), len(model.positions))).astype(np.int32)
    model = replace(
        model,
        edges=np.insert(loose, 0, 0, axis=1),
        points=np.insert(lone[:, None], 0, 0, axis=1),
        colors=_colors(mesh, model),
        face_smoothing=_smoothing(mesh, model.face_count),
    )
    if owner.vertex_groups and model.face_count:
        model = _with_groups(model, mesh, [group.name for group in owner.vertex_groups])
    return model


def _smoothing(mesh: Mesh, count: int) -> Ints:
    smooth = ~read_attribute(mesh, "sharp_face", count, "BOOLEAN")
    if smooth.any() and read_attribute(mesh, "sharp_edge", kind="BOOLEAN").any():
        groups: Any = mesh.calc_smooth_groups()
        return np.array(groups[0], np.int32) * smooth
    return smooth.astype(np.int32)


def _colors(mesh: Mesh, model: Model) -> Floats | None:
    attribute: Any = mesh.color_attributes.get(default_color_name(mesh))
    if not attribute:
        return None
    colors = to_srgb(np.nan_to_num(read_attribute(mesh, attribute.name)[:, :3]))
    if attribute.domain == "POINT":
        return colors
    # OBJ has one colour for a vertex, so it gets the mean of its corners'.
    count = len(model.positions)
    sums = sum_by(model.corner_positions, colors, count)
    return (sums / np.bincount(model.corner_positions, minlength=count)[:, None]).astype(np.float32)


def _with_groups(model: Model, mesh: Mesh, names: list[str]) -> Model:
    """Return the model with each face in the vertex groups that all its vertices are in."""
    # Blender has no bulk access to weights. Vertices with the same groups share one number.
    numbers: dict[frozenset[int], int] = {}
    memberships = (
        frozenset(m.group for m in vertex.groups if m.weight) for vertex in mesh.vertices
    )
    of_vertex = np.array([numbers.setdefault(groups, len(numbers)) for groups in memberships])
    sets = list(numbers)
    of_corner = of_vertex[model.corner_positions].tolist()
    bounds = model.face_offsets.tolist()
    shared: dict[frozenset[int], int] = {}
    face_groups = [
        shared.setdefault(
            frozenset.intersection(*(sets[n] for n in of_corner[start:end])), len(shared)
        )
        for start, end in pairwise(bounds)
    ]
    groups = tuple(tuple(names[g] for g in sorted(own) if g < len(names)) for own in shared)
    return replace(model, groups=groups, face_groups=np.array(face_groups, np.int32))
