"""Reading all that an export needs from Blender, without changing anything."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from bpy.types import Image, Material, Object
from mathutils import Matrix

from ...core.arrays import Floats, is_sorted, rows_or, used_rows
from ...core.codes import Code
from ...core.dialects import RULES, Rules
from ...core.findings import Findings
from ...core.geometry.parts import join
from ...core.geometry.space import transform
from ...core.geometry.vectors import apply
from ...core.jobs.exporting import Snapshot
from ...core.looks import Picture
from ...core.model import Model, Slot, corners_of, keep_slots, locate, look_of, take_faces
from ...core.mods.hitboxes import Marked
from ...core.text import quoted
from ..pins import imported_order
from ..stored import COLLISION_ROLES, SELECTION_ROLES, settings
from .images import outline_of, picture_of
from .materials import slot_for
from .omissions import report_omissions
from .order import check_order, expected_order, order_materials, with_replacements
from .pieces import Piece, Shape
from .request import Request
from .scope import Scope

_CUBE = np.array(list(product((-1, 1), repeat=3)), np.float32)


@np.errstate(all="ignore")
def take_snapshot(
    request: Request,
    pieces: Sequence[Piece],
    own_textures: Collection[Path],
    with_pixels: bool,
    findings: Findings,
) -> Snapshot:
    """Without `with_pixels`, only those of the model's own textures that were painted are read."""
    scope, rules = request.scope, RULES[request.options.output.dialect]
    if scope.choice.is_a_model:
        report_omissions(scope, pieces, findings)
        pieces = [piece for piece in pieces if not piece.unrendered]
    if not pieces:
        findings.refuse(Code.NOTHING_TO_EXPORT, f"There is nothing to export: {_absence(scope)}.")
    if rules.has_objects:
        # A material lasts until the next, and other readers know no way to end one.
        painted = {piece.owner for piece in pieces if any(piece.shape.materials)}
        pieces = sorted(pieces, key=lambda piece: piece.owner in painted)

    expected = with_replacements(expected_order(scope), pieces)
    materials = order_materials(expected, pieces)
    model = _join(pieces, materials, np.array(Matrix.Translation(-scope.origin)))
    used = np.flatnonzero(used_rows(model.face_slots, len(materials))).tolist()
    kept = list(range(max(used, default=-1) + 1)) if rules.keeps_unused_slots else used
    written = [materials[slot] for slot in kept]
    if rules.for_the_game:
        from_one_file = imported_order(materials) if len(scope.imports) == 1 else []
        check_order(expected or from_one_file, written, findings)

    @cache
    def picture(image: Image) -> Picture:
        if with_pixels and rules.for_the_game:
            return picture_of(image)
        outline = outline_of(image)
        return picture_of(image) if outline.changed and outline.file in own_textures else outline

    uv_names: dict[Material | None, set[str]] = {}
    for shape in {piece.shape for piece in pieces}:
        for material in shape.materials:
            uv_names.setdefault(material, set()).add(shape.uv_name)
    slots = tuple(slot_for(each, uv_names.get(each, ()), picture) for each in written)
    model = replace(keep_slots(model, kept), slots=slots)
    _check_looks(model, rules, findings)
    comments = dict.fromkeys(record.comments for record in scope.imports if rules.for_the_game)
    return Snapshot(_grouped_by_material(model), _marked_boxes(scope), "".join(comments))


def _absence(scope: Scope) -> str:
    if scope.choice.collection and not scope.model.is_embedded_data:
        return f"no faces are in {quoted(scope.model.name)}"
    return "no faces are " + ("in the selection" if scope.choice.selected_only else "visible")


def _join(
    pieces: Sequence[Piece], materials: Sequence[Material | None], to_origin: Floats
) -> Model:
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

    parts = [
        transform(labelled(p.shape, p.owner, p.own_faces), to_origin @ p.matrix) for p in pieces
    ]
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


def _marked_boxes(scope: Scope) -> Marked:
    collision, selection = (
        [
            _corners(box) - np.array(scope.origin)
            for box in scope.boxes
            if settings(box).role in roles
        ]
        for roles in (COLLISION_ROLES, SELECTION_ROLES)
    )
    return Marked(collision, selection)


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


def _check_looks(model: Model, rules: Rules, findings: Findings) -> None:
    for number, slot in enumerate(model.slots):
        look = look_of(slot)
        difference = look.difference
        if not difference and not look.repeats and _leaves_the_texture(model, number):
            difference = "its image's Extension, and repeats the image"
        if rules.for_the_game and difference:
            message = f"The game shows {quoted(slot.name)} without {difference}."
            place = locate(model, np.flatnonzero(model.face_slots == number))
            findings.add(Code.MATERIAL_DIFFERS, message, place, topic=number)
        elif rules.has_library and look.picture and not slot.image:
            message = f"The image {quoted(look.picture.name)} has no file for the library to name."
            findings.add(Code.MISSING_IMAGE, message, topic=look.picture, remedy="Save the image.")


def _leaves_the_texture(model: Model, slot: int) -> bool:
    corners = corners_of(model, np.flatnonzero(model.face_slots == slot))
    return bool((np.abs(rows_or(model.uvs, model.corner_uvs[corners], (0, 0)) - 0.5) > 0.501).any())
