"""Reading all that an export needs from Blender, without changing anything."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from bpy.types import Context, Material, Object
from mathutils import Matrix

from ...core.arrays import Floats, is_sorted, rows_or, used_rows
from ...core.codes import Code
from ...core.findings import Findings
from ...core.geometry.parts import join
from ...core.geometry.space import transform
from ...core.geometry.vectors import apply
from ...core.jobs.exporting import Snapshot
from ...core.model import Model, Slot, corners_of, keep_slots, locate, take_faces
from ...core.mods.textures import Alpha, Look
from ...core.options import Dialect, Output
from ...core.text import quoted
from ..stored import COLLISION_ROLES, SELECTION_ROLES, settings
from .images import picture_of
from .materials import Surface, surface_of
from .order import check_order, expected_order, imported_order, order_materials
from .pieces import Piece, Shape, collect_pieces
from .scope import Scope, evaluated

_CUBE = np.array(list(product((-1, 1), repeat=3)), np.float32)


@np.errstate(all="ignore")
def take_snapshot(
    context: Context, scope: Scope, output: Output, apply_modifiers: bool, findings: Findings
) -> tuple[Snapshot, list[Surface]]:
    """The snapshot, and the surface of each of its slots."""
    with evaluated(context, scope) as depsgraph:
        pieces = collect_pieces(depsgraph, scope.objects, output, apply_modifiers)
    if not pieces:
        where = "in the selection" if scope.selected_only else "visible"
        where = f"in {quoted(scope.collection.name)}" if scope.collection else where
        findings.refuse(
            Code.NOTHING_TO_EXPORT, f"There is nothing to export: no faces are {where}."
        )

    if output.dialect is Dialect.WAVEFRONT:
        # A material lasts until the next, and other readers know no way to end one.
        painted = {piece.owner for piece in pieces if any(piece.shape.materials)}
        pieces.sort(key=lambda piece: piece.owner in painted)
    expected = expected_order(scope)
    materials = order_materials(expected, pieces)
    model = _join(pieces, materials)
    used = np.flatnonzero(used_rows(model.face_slots, len(materials))).tolist()
    # Corona's numbers are looked up in a list of materials, so an unused one keeps its place.
    kept = list(range(used[-1] + 1)) if output.dialect is Dialect.CORONA else used
    uv_names: dict[Material | None, set[str]] = {}
    for shape in {piece.shape for piece in pieces}:
        for material in shape.materials:
            uv_names.setdefault(material, set()).add(shape.uv_name)
    surfaces = [surface_of(materials[slot], uv_names.get(materials[slot], ())) for slot in kept]
    model = replace(keep_slots(model, kept), slots=tuple(surface.slot for surface in surfaces))

    if output.dialect is Dialect.LUANTI:
        check_order(
            expected or imported_order(scope, materials), [s.material for s in surfaces], findings
        )
    _check_surfaces(model, surfaces, output, findings)
    snapshot = Snapshot(
        _grouped_by_material(model),
        textured_slots=[slot for slot, surface in enumerate(surfaces) if surface.image],
        looks=lambda: _looks(surfaces, findings),
        collision_boxes=[
            _corners(box) for box in scope.boxes if settings(box).role in COLLISION_ROLES
        ],
        selection_boxes=[
            _corners(box) for box in scope.boxes if settings(box).role in SELECTION_ROLES
        ],
    )
    return snapshot, surfaces


def _join(pieces: Sequence[Piece], materials: Sequence[Material | None]) -> Model:
    slots = {material: slot for slot, material in enumerate(materials)}
    owners = {owner: number for number, owner in enumerate(dict.fromkeys(p.owner for p in pieces))}

    @cache
    def labelled(shape: Shape, owner: Object, own_faces: bool) -> Model:
        model, number = shape.model, owners[owner]
        numbers = np.array([slots[material] for material in shape.materials], np.int32)
        edges, points = model.edges.copy(), model.points.copy()
        edges[:, 0] = points[:, 0] = number
        return replace(
            model,
            face_slots=numbers.take(model.face_slots, mode="clip"),
            face_objects=np.full(model.face_count, number, np.int32),
            face_sources=model.face_sources
            if own_faces
            else np.full(model.face_count, -1, np.int32),
            edges=edges,
            points=points,
        )

    parts = [transform(labelled(p.shape, p.owner, p.own_faces), p.matrix) for p in pieces]
    return replace(
        join(parts),
        slots=(Slot(),) * len(materials),
        objects=tuple(owner.name for owner in owners),
        _from_scene=True,
    )


def _grouped_by_material(model: Model) -> Model:
    """Within each object, so that a file does not switch materials at every other face."""
    keys = model.face_objects * np.int64(len(model.slots)) + model.face_slots
    return model if is_sorted(keys) else take_faces(model, np.argsort(keys, kind="stable"))


def _corners(box: Object) -> Floats:
    own = _CUBE * box.empty_display_size if box.type == "EMPTY" else np.array(box.bound_box)
    return apply(np.array(_world_matrix(box))[:3], own)


def _world_matrix(member: Object) -> Matrix:
    """Blender keeps `matrix_world` up to date only for what is shown."""
    if member.visible_get():
        return member.matrix_world
    if not member.parent:
        return member.matrix_basis
    return _world_matrix(member.parent) @ member.matrix_parent_inverse @ member.matrix_basis


def _check_surfaces(
    model: Model, surfaces: Sequence[Surface], output: Output, findings: Findings
) -> None:
    for number, (slot, surface) in enumerate(zip(model.slots, surfaces, strict=True)):
        difference = surface.difference
        if not difference and not surface.repeats and _leaves_the_texture(model, number):
            difference = "its image's Extension, and repeats the image"
        if output.dialect is Dialect.LUANTI and difference:
            message = f"The game shows {quoted(slot.name)} without {difference}."
            place = locate(model, np.flatnonzero(model.face_slots == number))
            findings.add(Code.MATERIAL_DIFFERS, message, place, topic=number)
        elif output.dialect is Dialect.WAVEFRONT and surface.image and not slot.image:
            message = f"The image {quoted(surface.image.name)} has no file for the library to name."
            findings.add(Code.MISSING_IMAGE, message, topic=surface.image, remedy="Save the image.")


def _leaves_the_texture(model: Model, slot: int) -> bool:
    corners = corners_of(model, np.flatnonzero(model.face_slots == slot))
    return bool((np.abs(rows_or(model.uvs, model.corner_uvs[corners], (0, 0)) - 0.5) > 0.501).any())


def _looks(surfaces: Sequence[Surface], findings: Findings) -> list[Look]:
    picture = cache(picture_of)
    looks = []
    for surface in surfaces:
        shown = picture(surface.image) if surface.image else None
        if surface.image and not shown:
            message = f"The image {quoted(surface.image.name)} has no pixels, so it is not written."
            findings.add(Code.MISSING_IMAGE, message, topic=surface.image)
        tile = surface.imported_tile
        alpha = settings(surface.material).alpha if tile else ""
        looks.append(
            Look(
                shown,
                backface_culling=bool(surface.material and surface.material.use_backface_culling),
                missing_image=surface.image.name if surface.image and not shown else "",
                imported_tile=tile,
                imported_alpha=Alpha.__members__.get(alpha.upper()),
            )
        )
    return looks
