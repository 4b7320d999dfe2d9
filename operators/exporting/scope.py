"""Which objects an export takes, and the evaluated scene that they are read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import Collection, Context, Depsgraph, Object

from ...core.options import OptionError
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
    """The collection that remembers this export."""
    imports: list[ImportRecord]
    out_of_view: bool
    """Whether the whole collection is hidden, as one variant is while another is edited."""


def find_collection(context: Context, name: str) -> Collection | None:
    """None stands for the whole scene, whose own collection Blender's exporters also name."""
    if name in bpy.data.collections:
        return bpy.data.collections[name]
    if name and name != context.scene.collection.name:
        raise OptionError(f'There is no collection named "{name}"')
    return None


def scope_of(context: Context, collection: Collection | None, selected_only: bool = False) -> Scope:
    context.view_layer.update()
    collection = None if collection == context.scene.collection else collection
    members = collection.all_objects if collection else context.view_layer.objects
    candidates = sorted(members, key=lambda member: member.name_full)
    meshes = [member for member in candidates if settings(member).role == "MESH"]
    shown = [member for member in meshes if member.visible_get()]
    out_of_view = bool(collection and not shown and not selected_only)
    if out_of_view:
        shown = [member for member in meshes if not (member.hide_viewport or member.hide_get())]
    if selected_only:
        shown = [member for member in shown if member.select_get()]

    def belongs(box: Object) -> bool:
        """Boxes get in the way of modelling, so hiding one does not take it out."""
        if box.parent in meshes:
            return box.parent in shown or (selected_only and box.select_get())
        if selected_only:
            return box.select_get()
        siblings = (set(own.objects) for own in box.users_collection)
        return bool(collection) or box.visible_get() or any(s.intersection(shown) for s in siblings)

    roles = COLLISION_ROLES + SELECTION_ROLES
    boxes = [member for member in candidates if settings(member).role in roles and belongs(member)]
    # A scene's lights and cameras are no part of its model.
    parts = {m for m in shown if m.type not in ("LIGHT", "CAMERA") and (m.data or m.is_instancer)}
    around = collections_around(context, parts)
    holders = (each for each in around if remembered_path(each) and parts <= {*each.all_objects})
    model = collection or next(holders, context.scene.collection)
    imports = import_records(shown) or import_records(around)
    return Scope(collection, selected_only, shown, boxes, around, model, imports, out_of_view)


@contextmanager
def evaluated(context: Context, scope: Scope) -> Iterator[Depsgraph]:
    for member in scope.objects:
        if member.mode == "EDIT":
            member.update_from_editmode()
    if not scope.out_of_view:
        yield context.evaluated_depsgraph_get()
        return
    # Blender evaluates only what is shown, so a hidden model is shown in a scene of its own.
    scene = bpy.data.scenes.new("Luanti OBJ export")
    try:
        scene.frame_current = context.scene.frame_current
        for member in (*scope.objects, *scope.boxes):
            scene.collection.objects.link(member)
        scene.view_layers[0].update()
        yield scene.view_layers[0].depsgraph
    finally:
        bpy.data.scenes.remove(scene)
