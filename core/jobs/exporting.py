"""All of an export that needs no Blender: moving, checking, boxes, Lua, and writing."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..codes import Code
from ..files import is_file, replace_files
from ..findings import Findings
from ..geometry.boxes import fit_boxes
from ..geometry.space import file_to_game, inverse, to_file, to_game, transform
from ..geometry.vectors import apply, bounds
from ..lua.writer import to_lua
from ..luanti import checks
from ..luanti.limits import ENTITY_BOX_REACH, NODE_BOX_REACH
from ..model import Model
from ..mods.folder import ModFolder
from ..mods.textures import Look, plan_textures
from ..mods.visuals import Visuals, loading, registration
from ..mods.writing import mod_files
from ..options import Boxes, Dialect, Origin, Output, Space, Target
from ..text import listed
from .writing import Rendering, check_writable, render


@dataclass(frozen=True)
class ExportOptions:
    space: Space = field(default_factory=Space)
    output: Output = field(default_factory=Output)
    write_mod: bool = False
    boxes: Boxes = Boxes.BOUNDS
    max_boxes: int = 8


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What Blender shows, in Blender's space."""

    model: Model
    """With its faces cut for the output."""
    textured_slots: Collection[int]
    looks: Callable[[], Sequence[Look]]
    """One for each slot. Called only for Lua, since it reads every image's pixels."""
    collision_boxes: Sequence[Floats] = ()
    """The corners of each object that is marked as one."""
    selection_boxes: Sequence[Floats] = ()


class Export:
    """An export that has been worked out and checked, and can now be written."""

    @np.errstate(all="ignore")
    def __init__(
        self, snapshot: Snapshot, path: Path, options: ExportOptions, findings: Findings
    ) -> None:
        self._snapshot, self._path, self._options, self._findings = (
            snapshot,
            path,
            options,
            findings,
        )
        space = options.space
        model = transform(snapshot.model, to_file(space), flip_v=space.flip_v)
        check_writable(model, options.output, findings)
        self.rendering: Rendering = render(model, path, options.output, space.target, findings)
        if options.output.dialect is Dialect.LUANTI:
            checks.check_uvs(model, findings, snapshot.textured_slots)
            checks.check_winding(model, findings)
            checks.check_overhang(model, space, findings)
            self._check_footing()

    def files(self) -> dict[Path, Iterable[bytes]]:
        """All that `write` would write. Working that out adds the mod's findings."""
        if not self._writes_mod:
            return self.rendering.files
        mod = ModFolder(self._path)
        if not mod.holds_model:
            self._findings.refuse(
                Code.NOT_IN_MOD, "Write Mod needs a path inside a models folder of a mod."
            )
        files = mod_files(mod, self._visuals(mod), self._findings)
        return self.rendering.files | {path: [content] for path, content in files.items()}

    def write(self) -> None:
        files = self.files()
        self._findings.stop_on_error()
        replace_files(files, self._findings, make_folders=self._writes_mod)

    def lua(self) -> str:
        """Statements that register the model, to paste into a mod's init.lua.

        They load the generated file if the export writes one, and otherwise hold all the fields.
        """
        mod = ModFolder(self._path)
        if self._writes_mod:
            return registration(mod.name, mod.item, self._options.space.target, loading(mod.lua))
        visuals = self._visuals(mod)
        if absent := [path.name for path in visuals.textures.files if not is_file(path)]:
            message = f"The Lua names {listed(absent)}, which the mod does not have yet."
            self._findings.add(Code.MISSING_IMAGE, message, remedy="Export with Write Mod on.")
        return registration(mod.name, mod.item, visuals.space.target, to_lua(visuals.fields()))

    def fitted_boxes(self) -> Floats:
        """The boxes of `FIT`, as an (n, 2, 3) array of opposite corners in Blender's space."""
        to_blender = inverse(to_game(self._options.space))
        corners = fit_boxes(self._model_in_game(), self._options.max_boxes).reshape(-1, 3)
        return apply(to_blender[:3], corners).reshape(-1, 2, 3)

    @property
    def _writes_mod(self) -> bool:
        return self._options.write_mod and self._options.output.dialect is Dialect.LUANTI

    def _visuals(self, mod: ModFolder) -> Visuals:
        looks = self._snapshot.looks()
        in_order = [looks[origin] for origin in self.rendering.origins]
        textures = plan_textures(self.rendering.model.slots, in_order, mod)
        return Visuals(self._path.name, self._options.space, textures, *self._boxes())

    def _boxes(self) -> tuple[Floats, Floats]:
        """The collision boxes and the selection boxes, in nodes."""
        options, snapshot = self._options, self._snapshot
        matrix = to_game(options.space)[:3]
        collision, selection = (
            np.array([bounds(apply(matrix, corners)).ravel() for corners in marked])
            for marked in (snapshot.collision_boxes, snapshot.selection_boxes)
        )
        is_entity = options.space.target is Target.ENTITY
        if not (len(collision) and len(selection)):
            model = self._model_in_game()
            # An entity has only one box, so there is nothing to fit.
            fitting = options.boxes is Boxes.FIT and not is_entity
            made = (
                fit_boxes(model, options.max_boxes)
                if fitting
                else bounds(model.positions).reshape(1, 6)
            )
            collision, selection = (
                boxes if len(boxes) else made for boxes in (collision, selection)
            )

        reach = float(np.abs(np.vstack([collision, selection])).max())
        limit = ENTITY_BOX_REACH if is_entity else NODE_BOX_REACH
        if not np.isfinite(reach):
            self._findings.refuse(
                Code.NOT_FINITE, "A box has a corner that is not a finite number."
            )
        if reach > limit + 1e-6:
            message = (
                f"A box reaches {reach:.3g} nodes from the centre; past ±{limit} the game can miss "
                "it when pointing or colliding."
            )
            self._findings.add(Code.BOX_TOO_LARGE, message)
        return collision, selection

    def _model_in_game(self) -> Model:
        return transform(self.rendering.model, file_to_game(self._options.space))

    def _check_footing(self) -> None:
        space = self._options.space
        heights = self._snapshot.model.positions[:, 2]
        stands_on_grid = abs(heights.min()) < 1e-3 and heights.max() * space.global_scale > 0.501
        if stands_on_grid and space.origin is Origin.CENTER and space.target is not Target.ENTITY:
            message = "The model stands on Z = 0, the node's centre, so it floats half a node."
            self._findings.add(Code.FLOATS, message)
