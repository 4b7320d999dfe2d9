"""Which objects an export takes, and the evaluated scene that they are read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import Collection, Context, Depsgraph, LayerCollection, Object

from ...core.options import OptionError
from ...core.text import quoted
from ..models import collections_around, remembered_path
from ..stored import COLLISION_ROLES, SELECTION_ROLES, ImportRecord, import_records, settings


@dataclass(frozen=True)
class Scope:
    """Lists are in order of name, so that selection order and the active object never matter."""

    collection: Collection | None
    selected_only: bool
    objects: list[Object]
    boxes: list[Object]
    around: list[Collection]
    """The collections that hold the objects, inner ones first."""
    model: Collection
    """The collection that remembers this export: the innermost that holds all of it."""
    imports: list[ImportRecord]
    out_of_view: bool
    """Whether the whole collection is hidden, as one variant is while another is edited."""


def find_collection(context: Context, name: str) -> Collection | None:
    """None stands for the whole scene, whose own collection Blender's exporters also name."""
    if name in bpy.data.collections:
        return bpy.data.collections[name]
    if name and name != context.scene.collection.name:
        raise OptionError(f"There is no collection named {quoted(name)}")
    return None


def scope_of(context: Context, collection: Collection | None, selected_only: bool = False) -> Scope:
    context.view_layer.update()
    root = context.scene.collection
    collection = None if collection == root else collection
    members = sorted((collection or root).all_objects, key=lambda member: member.name_full)
    parts = [member for member in members if _is_part(member)]
    shown = [part for part in parts if part.visible_get()]
    out_of_view = bool(collection and not shown and not selected_only)
    if out_of_view:
        enabled = set(_enabled_objects(context, collection))
        shown = [part for part in parts if part in enabled]
    if selected_only:
        shown = [part for part in shown if part.select_get()]

    roles = COLLISION_ROLES + SELECTION_ROLES
    marked = [member for member in members if settings(member).role in roles]
    taken = set(shown)
    boxes = [box for box in marked if _goes_with(context, box, taken, selected_only)]
    around = collections_around(context, shown)
    holders = [each for each in around if taken <= {*each.all_objects}] or [root]
    model = collection or next(filter(remembered_path, holders), holders[0])
    imports = import_records(shown) or import_records(around)
    return Scope(collection, selected_only, shown, boxes, around, model, imports, out_of_view)


@contextmanager
def evaluated(context: Context, scope: Scope) -> Iterator[Depsgraph]:
    for member in scope.objects:
        if member.mode == "EDIT":
            member.update_from_editmode()
    if scope.out_of_view:
        # Blender evaluates only what is shown, so a hidden model is shown in a scene of its own.
        scene = bpy.data.scenes.new("Luanti OBJ export")
        try:
            scene.frame_current = context.scene.frame_current
            for member in scope.objects:
                scene.collection.objects.link(member)
            scene.view_layers[0].update()
            yield scene.view_layers[0].depsgraph
        finally:
            bpy.data.scenes.remove(scene)
    elif context.mode == "SCULPT":
        # Sculpt Mode keeps multires and dynamic topology to itself until it is left.
        bpy.ops.object.mode_set(mode="OBJECT")
        try:
            yield context.evaluated_depsgraph_get()
        finally:
            bpy.ops.object.mode_set(mode="SCULPT")
    else:
        yield context.evaluated_depsgraph_get()


def _is_part(member: Object) -> bool:
    """Whether it may add to the mesh. Lights, cameras, boxes and guides do not."""
    has_content = member.type not in ("LIGHT", "CAMERA") and (member.data or member.is_instancer)
    return bool(has_content) and settings(member).role == "MESH"


def _goes_with(context: Context, box: Object, taken: set[Object], selected_only: bool) -> bool:
    """A box goes with its parent, or else with the nearest meshes in the outliner.

    Boxes get in the way of modelling, so whether they are hidden does not matter.
    """
    if box.parent and _is_part(box.parent):
        return box.parent in taken or (selected_only and box.select_get())
    if selected_only:
        return box.select_get()
    levels = (set(filter(_is_part, c.all_objects)) for c in collections_around(context, [box]))
    return not taken.isdisjoint(next(filter(None, levels), taken))


def _enabled_objects(context: Context, model: Collection) -> Iterator[Object]:
    """The objects that would show if the model's own collection did."""

    def switched_off(layer: LayerCollection) -> Iterator[Collection]:
        for child in layer.children:
            if child.hide_viewport or (child.exclude and not layer.exclude):
                yield child.collection
            yield from switched_off(child)

    off, pending = set(switched_off(context.view_layer.layer_collection)), [model]
    for collection in pending:
        yield from (
            each for each in collection.objects if not (each.hide_viewport or each.hide_get())
        )
        pending += [
            child for child in collection.children if not (child.hide_viewport or child in off)
        ]
