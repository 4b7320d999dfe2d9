"""Reading all that an export needs from Blender, without changing anything."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix

from ...core.arrays import Floats, is_sorted
from ...core.engine.empty_slots import with_empty_slots
from ...core.engine.limits import MAX_SLOT_VERTICES
from ...core.export.plan import Snapshot
from ...core.export.slot_fitting import slot_limit
from ...core.finding_codes import Code
from ...core.findings import Findings
from ...core.formats.obj.dialects import RULES
from ...core.formats.obj.far_from_origin import check_move
from ...core.geometry.coordinate_spaces import moved, transform
from ...core.geometry.join_and_split import join
from ...core.geometry.vectors import apply
from ...core.mod_writer.hitboxes import MarkedBoxes
from ...core.mod_writer.texture_files import ImageFiles
from ...core.model import Model, empty_model, take_faces
from ...core.model_settings import ModelSettings, Placement
from ...core.options import Target
from ...core.splines import Spline
from ...core.text import quoted
from ..materials.material_analysis import MaterialAnalysis
from ..ownership.file_claims import source_of
from ..ownership.part_positions import unevaluated_matrix
from ..scene.export_scope import Scope
from ..scene.mesh_data import MeshData
from ..scene.mesh_instances import Instance
from ..settings.blend_data import COLLISION_ROLES, SELECTION_ROLES, settings
from ..settings.pinned_order import imported_order
from .curve_reader import bare_curves, report_instanced_curves, splines_of
from .left_out_parts import report_omissions
from .material_slots import MaterialOptions, SlotBuilder
from .mtl_materials import MtlBuilder
from .request import Request
from .slot_order import check_order, empty_slots, expected_order, order_materials, with_replacements

_CUBE = np.array(list(product((-1, 1), repeat=3)), np.float32)


class Contents(NamedTuple):
    instances: Sequence[Instance]
    materials: Sequence[Material | None]
    """One for each slot, in order."""
    curves: Sequence[Object] = ()
    empty_slots: Sequence[tuple[int, str]] = ()
    """The place and the name of each slot that has no faces, and must keep its tile."""


def choose_contents(
    request: Request, instances: Sequence[Instance], findings: Findings
) -> Contents:
    scope, rules = request.scope, RULES[request.options.output.dialect]
    if scope.choice.is_a_model:
        report_omissions(scope, instances, findings)
        instances = [instance for instance in instances if not instance.unrendered]
    curves = []
    if rules.has_objects:
        curves = bare_curves(
            request, {each.owner for each in instances if each.shape.model.face_count}
        )
        instances = [instance for instance in instances if instance.owner not in curves]
        report_instanced_curves(scope.objects, {instance.shown for instance in instances}, findings)
    if not (instances or curves):
        findings.refuse(Code.NOTHING_TO_EXPORT, f"There is nothing to export: {_absence(scope)}.")
    if rules.has_objects:
        # A material lasts until the next, and other readers know no way to end one.
        painted = {instance.owner for instance in instances if any(instance.shape.materials)}
        instances = sorted(instances, key=lambda instance: instance.owner in painted)

    expected = with_replacements(expected_order(scope), instances)
    materials = order_materials(expected, instances)
    in_use = {material for instance in instances for material in instance.shape.materials_in_use}
    used = [slot for slot, material in enumerate(materials) if material in in_use]
    kept = range(max(used, default=-1) + 1) if rules.keeps_unused_slots else used
    written = [materials[slot] for slot in kept]
    if not rules.is_luanti:
        return Contents(instances, written, curves)
    from_one_file = imported_order(materials) if len(scope.imports) == 1 else []
    expected = expected or from_one_file
    is_lua_by_hand = not request.options.write_mod or request.path == source_of(scope.model)
    empty = empty_slots(expected, written) if is_lua_by_hand else []
    if is_lua_by_hand:
        check_order(expected, written, empty, findings)
    return Contents(instances, written, curves, empty)


@np.errstate(all="ignore")
def take_snapshot(
    request: Request,
    reading: Contents,
    analyse_material: Callable[[Material], MaterialAnalysis],
    material_options: MaterialOptions,
    findings: Findings,
) -> Snapshot:
    scope, options, materials = request.scope, request.options, reading.materials
    rules = RULES[options.output.dialect]
    if limit := slot_limit(options):
        corners = sum(len(instance.shape.model.corner_positions) for instance in reading.instances)
        # Painting by triangle can give a face three vertices for each of its corners.
        may_merge = len(materials) + 3 * corners // MAX_SLOT_VERTICES > limit
        material_options = replace(material_options, decodes_images=may_merge)
    builder = SlotBuilder(reading.instances, options, material_options, findings)
    slots = builder.slots_for(
        {each: analyse_material(each) if each else None for each in materials}
    )
    if rules.has_library:
        mtl_builder = MtlBuilder(options.copy_textures, _other_uv_maps(reading.instances), findings)
        slots = [
            mtl_builder.described(slot, each, analyse_material(each)) if each else slot
            for slot, each in zip(slots, materials, strict=True)
        ]
    # Whole faces are cut along the grid into fewer pieces, and more of those are equal.
    is_structure = options.space.target is Target.STRUCTURE
    output = replace(options.output, triangulate=False) if is_structure else options.output
    to_origin = np.array(Matrix.Translation(-scope.origin))
    model = _join(builder.uv_edits.finished(output), materials, to_origin)
    model = _grouped_by_material(replace(model, slots=tuple(slots)))
    model = with_empty_slots(model, reading.empty_slots)
    for instance in reading.instances:
        check_move(instance.shape.model, to_origin @ instance.matrix, findings)
    if reading.curves:
        model = replace(model, _curves=_splines(reading.curves, findings))
    comments = dict.fromkeys(record.comments for record in scope.imports if rules.is_luanti)
    images = ImageFiles(read=sorted(builder.files_read))
    is_pinned = bool(expected_order(scope))
    return Snapshot(
        model, _marked_boxes(scope), "".join(comments), images, is_pinned, _model_settings(scope)
    )


def _other_uv_maps(instances: Sequence[Instance]) -> set[str]:
    """A file holds only the one that a mesh renders with."""
    layers = (getattr(instance.shown.data, "uv_layers", ()) for instance in instances)
    return {layer.name for own in layers for layer in own if not layer.active_render}


def _splines(curves: Sequence[Object], findings: Findings) -> tuple[Spline, ...]:
    return tuple(
        moved(spline, np.array(_world_matrix(member)))
        for member in curves
        for spline in splines_of(member, findings)
    )


def _model_settings(scope: Scope) -> ModelSettings:
    stored = settings(scope.model)
    return ModelSettings(
        stored.description, Placement(stored.placement), stored.is_solid, stored.light
    )


def _absence(scope: Scope) -> str:
    if scope.choice.collection and not scope.model.is_embedded_data:
        return f"no faces are in {quoted(scope.model.name)}"
    return "no faces are " + ("in the selection" if scope.choice.selected_only else "visible")


def _join(
    instances: Sequence[tuple[Instance, Model]],
    materials: Sequence[Material | None],
    to_origin: Floats,
) -> Model:
    slots = {material: slot for slot, material in enumerate(materials)}
    owners = {
        owner: number for number, owner in enumerate(dict.fromkeys(p.owner for p, _ in instances))
    }

    @cache
    def labelled(shape: MeshData, model: Model, owner: Object, own_faces: bool) -> Model:
        number = owners[owner]
        numbers = np.array([slots.get(material, 0) for material in shape.materials], np.int32)
        edges, points = model.edges.copy(), model.points.copy()
        edges[:, 0] = points[:, 0] = number
        return replace(
            model,
            face_slots=numbers.take(model.face_slots),
            face_objects=np.full(model.face_count, number, np.int32),
            face_sources=model.face_sources
            if own_faces
            else np.full(model.face_count, -1, np.int32),
            edges=edges,
            points=points,
        )

    parts = [
        transform(labelled(p.shape, model, p.owner, p.own_faces), to_origin @ p.matrix)
        for p, model in instances
    ]
    return replace(
        join(parts) if parts else empty_model(),
        objects=tuple(owner.name for owner in owners),
        _from_scene=True,
    )


def _grouped_by_material(model: Model) -> Model:
    """Within each object, so that a file does not switch materials at every other face."""
    keys = model.face_objects * np.int64(len(model.slots)) + model.face_slots
    return model if is_sorted(keys) else take_faces(model, np.argsort(keys, kind="stable"))


def _marked_boxes(scope: Scope) -> MarkedBoxes:
    collision, selection = (
        [
            _corners(box) - np.array(scope.origin)
            for box in scope.boxes
            if settings(box).role in roles
        ]
        for roles in (COLLISION_ROLES, SELECTION_ROLES)
    )
    return MarkedBoxes(collision, selection)


def _corners(box: Object) -> Floats:
    own = _CUBE * box.empty_display_size if box.type == "EMPTY" else np.array(box.bound_box)
    return apply(np.array(_world_matrix(box))[:3], own)


def _world_matrix(member: Object) -> Matrix:
    return member.matrix_world if member.visible_get() else unevaluated_matrix(member)
