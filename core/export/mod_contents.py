"""Planning what a model adds to its mod: its meshes, textures, icons and Lua, and its variants'."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..findings import Findings
from ..geometry.box_fitting import fit_part
from ..geometry.coordinate_spaces import file_to_game, stretched, transform
from ..geometry.triangles import cut, fan
from ..lua.serializer import Literal
from ..mod_writer.definition_fields import DefinitionFields, generated_file
from ..mod_writer.hitboxes import MarkedBoxes, boxes_within, plan_boxes
from ..mod_writer.open_mod import ModelInMod, OpenMods
from ..mod_writer.registrations import Entity, Node, NodeAndEntity, Registration, Structure
from ..mod_writer.texture_files import ImageFiles, TextureFiles, plan_textures
from ..model import Model, appearance_of
from ..model_settings import ModelSettings, Placement
from ..options import ExportOptions, Space, Target
from ..render.inventory_icon import icon_of
from ..slot_appearance import Picture
from ..text import identifier
from .mesh_file import render
from .structure_parts import Part, as_nodes

# In the inventory the game shows a little more than one node.
_UNCROPPED = 0.55
_NAMES = re.compile(rb"\n(?:#.*|(g|usemtl) .*)")


@dataclass(frozen=True)
class Version:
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
        versions: Sequence[Version],
        options: ExportOptions,
        model_settings: ModelSettings,
        boxes: MarkedBoxes,
        images: ImageFiles,
        findings: Findings,
    ) -> None:
        self.texture_files = TextureFiles(
            model,
            mods,
            [appearance_of(slot) for version in versions for slot in version.model.slots],
            images,
        )
        self._model, self._model_settings, self._boxes, self._findings = (
            model,
            model_settings,
            boxes,
            findings,
        )
        self._options = as_nodes(options) if options.space.target is Target.STRUCTURE else options
        self._target = options.space.target
        self._meshes: dict[bytes, Path] = {}
        self._has_one_mesh = len(versions) == 1 and not versions[0].parts
        self._written: dict[str, Model] = {}
        self._fitted: dict[str, Floats] = {}
        self._in_game = cache(partial(_in_game, self._options.space))
        self.result = Contribution()

    def add(self, version: Version, text: Iterable[bytes] | None) -> None:
        """Add the model or a variant. `text` is that of its mesh, if it has been rendered."""
        stem = self._model.mesh.stem + _suffix(version)
        fields: Literal
        if version.parts:
            fields = [self._part(part, stem) for part in version.parts]
        else:
            written, mesh = self._mesh(version.model, stem, text)
            self._written[version.variant] = written
            fields = self.definition_fields(written, mesh).fields()
        path = self._model.mod.root / self._model.lua_for(stem)
        self.result.files[path] = generated_file(fields).encode()

    def registration(self, version: Version) -> Registration:
        """Return what the index would register for a form, as yet without an icon."""
        model, placement = self._model, self._model_settings.placement
        description = self._model_settings.description or model.item.replace("_", " ").title()
        common: dict[str, Any] = {
            "name": model.name + _suffix(version),
            "file": model.lua_for(model.mesh.stem + _suffix(version)),
            "description": f"{description} ({version.variant})" if version.variant else description,
            "material": version.material,
        }
        if self._target is Target.STRUCTURE:
            parts = tuple(part.suffix for part in version.parts)
            return Structure(**common, parts=parts, is_fixed=placement is Placement.FIXED)
        if self._target is Target.ENTITY:
            return Entity(**common)
        kind = NodeAndEntity if self._target is Target.BOTH else Node
        return kind(**common, on_wall=placement is Placement.WALL)

    def register(self, version: Version, registration: Registration) -> None:
        """Have the index register a form that has been added."""
        icon = self._icon(self._written.get(version.variant, version.model), _suffix(version))
        self.result.registrations.append(replace(registration, icon=icon))

    def definition_fields(self, written: Model, mesh: str) -> DefinitionFields:
        textures = plan_textures(
            written.slots, self.texture_files, self._options.space.target, self._findings
        )
        boxes = plan_boxes(self._in_game(written), self._boxes, self._options, self._findings)
        return DefinitionFields(mesh, self._options.space, textures, *boxes, self._model_settings)

    def _part(self, part: Part, stem: str) -> Literal:
        written, mesh = self._mesh(part.model, f"{stem}_{part.suffix}", None)
        if mesh not in self._fitted:
            self._fitted[mesh] = fit_part(self._in_game(written), self._options.max_boxes)
        collision, selection = (
            boxes_within(part.offset, marked, self._options.space) if marked else self._fitted[mesh]
            for marked in self._boxes
        )
        textures = plan_textures(written.slots, self.texture_files, Target.NODE, self._findings)
        model_settings = replace(
            self._model_settings,
            placement=Placement.FACING,
            is_solid=self._model_settings.is_solid and len(collision) > 0,
        )
        selection = selection if len(selection) else self._fitted[mesh]
        definition_fields = DefinitionFields(
            mesh,
            self._options.space,
            textures,
            collision if len(collision) else selection,
            selection,
            model_settings,
        )
        return {"offset": list(part.offset), "node": definition_fields.fields()}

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
        return self.texture_files.name_for(
            Picture.of(f"{suffix}_icon".lstrip("_"), icon_of(in_game)), is_common=False
        )


def _suffix(version: Version) -> str:
    return f"_{identifier(version.variant)}" if version.variant else ""


def _in_game(space: Space, model: Model) -> Model:
    return transform(stretched(model, space.stretch), file_to_game(space))


def _without_names(text: bytes) -> bytes:
    return _NAMES.sub(rb"\1", b"\n" + text)
