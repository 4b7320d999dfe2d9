"""The mesh that the game makes of a file."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Floats, Ints, group_by, offsets_of
from ....engine.computed_normals import flat_normals
from ....engine.slot_vertices import merge_corners
from ....geometry.vectors import bounds, cross, lengths
from ....model import Model, corners_of, model_of_faces
from ....text import decode
from ..parser import LineIndex
from .engine_parser import LoaderView, read_as_loader
from .slot_assignment import assign_slots


@dataclass(frozen=True, eq=False)
class LoadedSlot:
    """One mesh buffer in the engine's space: X negated, V flipped, and not yet scaled."""

    name: str
    positions: Floats
    normals: Floats
    uvs: Floats
    indices: Ints
    """A row of three vertices for each triangle."""

    @property
    def vertices(self) -> int:
        return len(self.positions)

    @property
    def triangles(self) -> int:
        return len(self.indices)

    @property
    def bbox(self) -> Floats:
        return bounds(self.positions)

    @property
    @np.errstate(all="ignore")
    def area(self) -> float:
        a, b, c = self.positions.astype(np.float64)[self.indices.T]
        return float(lengths(cross(b - a, c - a)).sum() / 2)


@dataclass(frozen=True, eq=False)
class LoadedMesh:
    """The slots in tile order, or why the game refuses the file."""

    slots: tuple[LoadedSlot, ...] = ()
    error: str | None = None

    @property
    def loads(self) -> bool:
        return self.error is None


def load(raw: bytes) -> LoadedMesh:
    """Return the mesh that the game makes of a file's bytes, or its reason for refusing them."""
    if not raw:
        return LoadedMesh(error="(empty file)")
    view = read_as_loader(raw)
    if refusal := view.refusal():
        line, message = refusal
        text = LineIndex(raw).line(line).partition(b"\0")[0].strip()
        return LoadedMesh(error=f"{message}: {decode(text[:1000])}")
    return mesh_of(view)


def mesh_of(view: LoaderView) -> LoadedMesh:
    """Return the mesh of a file that the loader reads to its end."""
    openings, face_slots = assign_slots(view.namings, view.elements.faces.lines)
    model = _geometry(view)
    slots = (
        _load_slot(decode(opening.group), model, faces)
        for opening, faces in zip(openings, group_by(face_slots, len(openings)), strict=True)
    )
    kept = tuple(slot for slot in slots if slot.triangles)
    if not kept:
        return LoadedMesh(error="(no triangles)")
    return LoadedMesh(kept)


def has_a_triangle(view: LoaderView) -> bool:
    """Tell whether the loader keeps any triangle. The first faces usually settle it quickly."""
    first = np.arange(min(len(view.elements.faces.lines), 100))
    if len(first) and len(merge_corners(_geometry(view), first).triangles()):
        return True
    return mesh_of(view).loads


def loaded_from(model: Model) -> LoadedMesh:
    """Return the mesh that the game would load if the model were written to a file.

    Every slot stays, even if it is left empty.
    """
    groups = group_by(model.face_slots, len(model.slots))
    return LoadedMesh(tuple(_load_slot("", model, faces) for faces in groups))


def _geometry(view: LoaderView) -> Model:
    elements = view.elements
    return model_of_faces(
        tables=(elements.positions.values, elements.uvs.values, elements.normals.values),
        corners=view.corners,
        offsets=offsets_of(elements.faces.sizes),
    )


def _load_slot(name: str, model: Model, faces: Ints) -> LoadedSlot:
    merged = merge_corners(model, faces)
    positions, normals, uvs = np.hsplit(merged.vertices, [3, 6])
    indices = merged.triangles()
    if (model.corner_normals[corners_of(model, faces)] < 0).any():
        normals = flat_normals(positions, normals, indices)
    return LoadedSlot(name, positions, normals, uvs, indices)
