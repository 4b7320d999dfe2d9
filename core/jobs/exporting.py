"""Planning an export: all that will be written, and all that is wrong, with nothing touched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..codes import Code
from ..dialects import RULES
from ..findings import Finding, Findings
from ..geometry.space import file_to_game, into_file, stretched, transform
from ..model import Model, look_of
from ..mods.definitions import Definition
from ..mods.folder import ModFolder, Mods
from ..mods.hitboxes import Marked, plan_boxes
from ..mods.textures import ImageFiles, plan_textures, repainted_files
from ..mods.visuals import Visuals
from ..mods.writing import plan_mod_files
from ..options import ExportOptions, Origin, Space, Target
from ..text import listed, quoted
from .checklist import check_appearance, targets_of, uses_as
from .fitting import fit_slots
from .writing import check_writable, render


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What Blender shows, about the model's origin. It holds nothing of Blender's."""

    model: Model
    """With its faces cut for the output, and a look on each slot."""
    boxes: Marked = field(default_factory=Marked)
    comments: str = ""
    """The opening comments of the files that it was imported from."""
    images: ImageFiles = field(default_factory=ImageFiles)
    is_pinned: bool = False


@dataclass(frozen=True, eq=False)
class Plan:
    path: Path
    options: ExportOptions
    model: Model
    """As the file will read back, with its slots in the file's order."""
    files: Mapping[Path, Iterable[bytes]]
    repainted: Sequence[Path] = ()
    """Those of the files that are the model's own textures, written back."""
    mod: ModFolder | None = None
    """The mod that is written around the model."""
    generated: Sequence[Path] = ()
    """Those of the files that go into that mod's ledger."""
    findings: Sequence[Finding] = ()


@np.errstate(all="ignore")
def plan_export(
    snapshot: Snapshot, path: Path, options: ExportOptions, mods: Mods, findings: Findings
) -> Plan:
    """Raises `ObjError` only if there is no model to show. Other errors stay in the plan."""
    space, output = options.space, options.output
    model = into_file(snapshot.model, space)
    check_writable(model, output, findings)
    for_the_game = RULES[output.dialect].for_the_game
    definitions = mods.definitions_by_hand(path) if for_the_game else []
    if for_the_game:
        model = fit_slots(model, options, snapshot.is_pinned or bool(definitions), findings)
    rendering = render(
        model, path, output, targets_of(space, []), findings, comments=snapshot.comments
    )
    model, files = rendering.model, dict(rendering.files)
    if not for_the_game:
        return Plan(path, options, model, files, findings=tuple(findings))

    check_appearance(model, space, uses_as(space, definitions), findings)
    _check_target(space, definitions, findings)
    _check_tiles_by_hand(model, definitions, findings)
    _check_footing(snapshot.model, space, findings)
    repainted = repainted_files(model.slots, snapshot.images.own)
    files |= {file: [content] for file, content in repainted.items()}
    mod = _mod_to_write(path, options, mods, findings)
    generated: Sequence[Path] = ()
    if mod:
        visuals = visuals_of(snapshot, model, options, mod, findings)
        in_mod, generated = plan_mod_files(mod, visuals, findings)
        files |= {file: [content] for file, content in in_mod.items()}
    return Plan(path, options, model, files, tuple(repainted), mod, generated, tuple(findings))


def visuals_of(
    snapshot: Snapshot, written: Model, options: ExportOptions, mod: ModFolder, findings: Findings
) -> Visuals:
    textures = plan_textures(written.slots, mod, snapshot.images, options.space.target, findings)
    in_game = transform(stretched(written, options.space.stretch), file_to_game(options.space))
    boxes: tuple[Floats, Floats] = plan_boxes(in_game, snapshot.boxes, options, findings)
    return Visuals(mod.model.name, options.space, textures, *boxes)


def _mod_to_write(
    path: Path, options: ExportOptions, mods: Mods, findings: Findings
) -> ModFolder | None:
    if not options.write_mod:
        return None
    mod = ModFolder(path, mods)
    if not mod.holds_model:
        findings.add(Code.NOT_IN_MOD, "Write Mod needs a path inside a models folder of a mod.")
    elif mod.ledger.problem:
        findings.add(*mod.ledger.problem)
    else:
        return mod
    return None


def _check_target(space: Space, definitions: Sequence[Definition], findings: Findings) -> None:
    uses = uses_as(None, definitions)
    if uses and not uses_as(space, definitions):
        message = (
            f"The mod uses {quoted(uses[0].mesh)} as {str(uses[0].target).lower()} and it is "
            f"exported as {space.target.lower()}, which changes its size in the game."
        )
        findings.add(Code.SPACE_DIFFERS, message, uses[0].line, file=str(uses[0].file))


def _check_tiles_by_hand(
    model: Model, definitions: Sequence[Definition], findings: Findings
) -> None:
    moved = [quoted(slot.name) for slot in model.slots if look_of(slot).has_new_uvs]
    if moved and definitions:
        message = f"The UVs of {listed(moved)} now fit a new texture, which this Lua does not name."
        remedy = "Give it the tiles of the model's file in generated/."
        line, file = definitions[0].line, str(definitions[0].file)
        findings.add(Code.TILES_SHIFT, message, line, file=file, remedy=remedy)


def _check_footing(in_blender: Model, space: Space, findings: Findings) -> None:
    heights = in_blender.positions[:, 2]
    stands_on_grid = abs(heights.min()) < 1e-3 and heights.max() * space.global_scale > 0.501
    if stands_on_grid and space.origin is Origin.CENTER and space.target is not Target.ENTITY:
        message = "The model stands on Z = 0, the node's centre, so it floats half a node."
        findings.add(Code.FLOATS, message)
