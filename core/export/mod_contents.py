"""Planning what a model adds to its mod: its meshes, textures, icons and Lua, and its variants'."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..findings import Findings
from ..formats.obj.writer import render
from ..geometry.box_fitting import fit_part
from ..geometry.coordinate_spaces import file_to_game, stretched, transform
from ..geometry.triangles import cut, fan
from ..lua.serializer import Literal
from ..memo import memo
from ..mod_writer.definition_fields import Visuals, generated_file
from ..mod_writer.hitboxes import Marked, boxes_within, plan_boxes
from ..mod_writer.open_mod import ModelInMod, OpenMods
from ..mod_writer.registrations import Entity, Node, NodeAndEntity, Registration, Structure
from ..mod_writer.texture_files import ImageFiles, Shelf, plan_textures
from ..model import Model, look_of
from ..model_settings import Placement, Traits
from ..options import ExportOptions, Space, Target
from ..render.inventory_icon import icon_of
from ..slot_appearance import Picture
from ..text import identifier
from .structure_parts import Part, as_nodes

# In the inventory the game shows a little more than one node.
_UNCROPPED = 0.55
_NAMES = re.compile(rb"\n(?:#.*|(g|usemtl) .*)")


@dataclass(frozen=True)
class Form:
    """The model itself, or one of its variants, in a file's space and with its slots fitted."""

    variant: str
    model: Model
    parts: Sequence[Part] = ()
    """Of a structure."""
    material: str = ""
    """The name of a variant's own material."""


@dataclass
class Contribution:
    """What one model puts into a mod."""

    files: dict[Path, bytes] = field(default_factory=dict)
    registrations: list[Registration] = field(default_factory=list)


class ModPlanner:
    def __init__(
        self,
        model: ModelInMod,
        mods: OpenMods,
        forms: Sequence[Form],
        options: ExportOptions,
        traits: Traits,
        boxes: Marked,
        images: ImageFiles,
        findings: Findings,
    ) -> None:
        self.shelf = Shelf(
            model, mods, [look_of(slot) for form in forms for slot in form.model.slots], images
        )
        self._model, self._traits, self._boxes, self._findings = model, traits, boxes, findings
        self._options = as_nodes(options) if options.space.target is Target.STRUCTURE else options
        self._target = options.space.target
        self._meshes: dict[bytes, Path] = {}
        self._has_one_mesh = len(forms) == 1 and not forms[0].parts
        self._written: dict[str, Model] = {}
        self._fitted: dict[str, Floats] = {}
        self._in_game = memo(partial(_in_game, self._options.space))
        self.result = Contribution()

    def add(self, form: Form, text: Iterable[bytes] | None) -> None:
        """Add the model or a variant. `text` is that of its mesh, if it has been rendered."""
        stem = self._model.mesh.stem + _suffix(form)
        fields: Literal
        if form.parts:
            fields = [self._part(part, stem) for part in form.parts]
        else:
            form_model, mesh = self._mesh(form.model, stem, text)
            self._written[form.variant] = form_model
            fields = self.visuals(form_model, mesh).fields()
        path = self._model.mod.root / self._model.lua_for(stem)
        self.result.files[path] = generated_file(fields).encode()

    def registration(self, form: Form) -> Registration:
        """Return what the index would register for a form, as yet without an icon."""
        model, placement = self._model, self._traits.placement
        description = self._traits.description or model.item.replace("_", " ").title()
        common: dict[str, Any] = {
            "name": model.name + _suffix(form),
            "file": model.lua_for(model.mesh.stem + _suffix(form)),
            "description": f"{description} ({form.variant})" if form.variant else description,
            "material": form.material,
        }
        if self._target is Target.STRUCTURE:
            parts = tuple(part.suffix for part in form.parts)
            return Structure(**common, parts=parts, is_fixed=placement is Placement.FIXED)
        if self._target is Target.ENTITY:
            return Entity(**common)
        kind = NodeAndEntity if self._target is Target.BOTH else Node
        return kind(**common, on_wall=placement is Placement.WALL)

    def register(self, form: Form, registration: Registration) -> None:
        """Have the index register a form that has been added."""
        icon = self._icon(self._written.get(form.variant, form.model), _suffix(form))
        self.result.registrations.append(replace(registration, icon=icon))

    def visuals(self, written: Model, mesh: str) -> Visuals:
        textures = plan_textures(
            written.slots, self.shelf, self._options.space.target, self._findings
        )
        boxes = plan_boxes(self._in_game(written), self._boxes, self._options, self._findings)
        return Visuals(mesh, self._options.space, textures, *boxes, self._traits)

    def _part(self, part: Part, stem: str) -> Literal:
        written, mesh = self._mesh(part.model, f"{stem}_{part.suffix}", None)
        if mesh not in self._fitted:
            self._fitted[mesh] = fit_part(self._in_game(written), self._options.max_boxes)
        collision, selection = (
            boxes_within(part.offset, marked, self._options.space) if marked else self._fitted[mesh]
            for marked in self._boxes
        )
        textures = plan_textures(written.slots, self.shelf, Target.NODE, self._findings)
        traits = replace(
            self._traits,
            placement=Placement.FACING,
            is_solid=self._traits.is_solid and len(collision) > 0,
        )
        selection = selection if len(selection) else self._fitted[mesh]
        visuals = Visuals(
            mesh,
            self._options.space,
            textures,
            collision if len(collision) else selection,
            selection,
            traits,
        )
        return {"offset": list(part.offset), "node": visuals.fields()}

    def _mesh(self, model: Model, stem: str, text: Iterable[bytes] | None) -> tuple[Model, str]:
        """The first takes the model's own path, and equal ones share a file."""
        path = self._model.mesh.with_stem(stem) if self._meshes else self._model.mesh
        if text is None:
            output = self._options.output
            if output.triangulate and self._target is Target.STRUCTURE:
                model = cut(model, fan(model.face_offsets))
            rendering = render(model, path, output, {self._options.space.target}, self._findings)
            model, text = rendering.model, rendering.files[path]
        content = b"".join(text)
        shape = b"" if self._has_one_mesh else _without_names(content)
        if shape not in self._meshes:
            self._meshes[shape], self.result.files[path] = path, content
        return model, self._meshes[shape].name

    def _icon(self, written: Model, suffix: str) -> str:
        in_game = self._in_game(written)
        if self._target is Target.NODE and np.abs(in_game.positions).max() <= _UNCROPPED:
            return ""
        return self.shelf.name_for(
            Picture.of(f"{suffix}_icon".lstrip("_"), icon_of(in_game)), is_common=False
        )


def _suffix(form: Form) -> str:
    return f"_{identifier(form.variant)}" if form.variant else ""


def _in_game(space: Space, model: Model) -> Model:
    return transform(stretched(model, space.stretch), file_to_game(space))


def _without_names(text: bytes) -> bytes:
    return _NAMES.sub(rb"\1", b"\n" + text)
