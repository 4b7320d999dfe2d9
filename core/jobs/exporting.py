"""Planning an export: all that will be written, and all that is wrong, with nothing touched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..codes import Code
from ..dialects import RULES
from ..files import digest_of
from ..findings import Finding, Findings
from ..geometry.space import into_file, units_per_node
from ..luanti.checks import check_uvs, check_winding, used_bounds
from ..mod_writer.hitboxes import Marked
from ..mod_writer.mod import ModFolder, Mods
from ..mod_writer.model_files import Record, is_indexed, plan_mod_files
from ..mod_writer.textures import ImageFiles, repainted_files
from ..model import Model, altered, look_of
from ..mods.definitions import Definition
from ..options import ExportOptions, Origin, Space, Target
from ..text import listed, quoted
from ..traits import Placement, Traits
from ..wavefront.companions import plan_copies
from .checklist import check_appearance, uses_as
from .fitting import fit_slots
from .modding import Form, ModPlanner
from .structures import cut_into_parts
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
    traits: Traits = field(default_factory=Traits)
    variants: Mapping[str, Model] = field(default_factory=dict)
    """The same faces in other materials, by name."""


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
    record: Record = field(default_factory=Record)
    findings: Sequence[Finding] = ()
    _digests: dict[Path, str] = field(default_factory=dict)

    def digest(self, path: Path) -> str:
        """Empty for a large file that is written as it is made, and is then gone."""
        if path not in self._digests:
            content = self.files[path]
            self._digests[path] = digest_of(content, path) if isinstance(content, Sequence) else ""
        return self._digests[path]


@np.errstate(all="ignore")
def plan_export(
    snapshot: Snapshot, path: Path, options: ExportOptions, mods: Mods, findings: Findings
) -> Plan:
    """Raises `ObjError` only if there is no model to show. Other errors stay in the plan."""
    space, output = options.space, options.output
    model = into_file(snapshot.model, space)
    check_writable(model, output, findings)
    if not RULES[output.dialect].for_the_game:
        return _plan_for_other_programs(model, path, options, findings)

    mod = _mod_to_write(path, options, mods, findings)
    definitions = mods.definitions_by_hand(path)
    is_fixed = snapshot.is_pinned or bool(definitions)
    form, text = _form("", model, options, is_fixed, findings), None
    files: dict[Path, Iterable[bytes]] = {path: ()}
    if form.parts:
        check_uvs(form.model, findings)
        check_winding(form.model, findings)
    else:
        rendering = render(
            form.model, path, output, {space.target}, findings, comments=snapshot.comments
        )
        form, text = Form("", rendering.model), rendering.files[path]
        files[path] = text
        check_appearance(form.model, space, uses_as(space, definitions), findings)
        _check_target(space, definitions, findings)
        _check_tiles_by_hand(form.model, definitions, findings)
    _check_footing(form.model, space, snapshot.traits, findings)
    repainted = repainted_files(form.model.slots, snapshot.images.own)
    files |= {file: [content] for file, content in repainted.items()}
    record = Record()
    if mod:
        forms = [form]
        for name, variant in snapshot.variants.items():
            forms.append(_form(name, into_file(variant, space), options, is_fixed, findings))
        in_mod, record = _plan_mod(snapshot, forms, text, options, mod, findings)
        files |= {file: [content] for file, content in in_mod.items()}
    return Plan(path, options, form.model, files, tuple(repainted), mod, record, tuple(findings))


def _plan_for_other_programs(
    model: Model, path: Path, options: ExportOptions, findings: Findings
) -> Plan:
    slots, copies = plan_copies(model.slots, path) if options.copy_textures else (model.slots, {})
    rendering = render(altered(model, slots=slots), path, options.output, set(), findings)
    files = {**{file: [content] for file, content in copies.items()}, **rendering.files}
    return Plan(path, options, rendering.model, files, findings=tuple(findings))


def _form(
    name: str, model: Model, options: ExportOptions, is_fixed: bool, findings: Findings
) -> Form:
    if options.space.target is Target.STRUCTURE:
        return Form(name, *cut_into_parts(model, options, findings))
    return Form(name, fit_slots(model, options, is_fixed, findings))


def _plan_mod(
    snapshot: Snapshot,
    forms: Sequence[Form],
    text: Iterable[bytes] | None,
    options: ExportOptions,
    mod: ModFolder,
    findings: Findings,
) -> tuple[dict[Path, bytes], Record]:
    """`text` is that of the first form's mesh, unless it is a structure."""
    planner, target = planner_for(snapshot, forms, options, mod, findings), options.space.target
    indexed = is_indexed(mod, target, is_special=len(forms) > 1 or snapshot.traits != Traits())
    for form in forms:
        planner.add(form, None if form.variant else text, is_indexed=indexed)
    own, entries = planner.result.files, planner.result.entries
    files, record = plan_mod_files(mod, own, entries, planner.shelf, target, findings)
    return {mod.model: own[mod.model]} | files, record


def planner_for(
    snapshot: Snapshot,
    forms: Sequence[Form],
    options: ExportOptions,
    mod: ModFolder,
    findings: Findings,
) -> ModPlanner:
    return ModPlanner(
        mod, forms, options, snapshot.traits, snapshot.boxes, snapshot.images, findings
    )


def _mod_to_write(
    path: Path, options: ExportOptions, mods: Mods, findings: Findings
) -> ModFolder | None:
    if not options.write_mod and options.space.target is not Target.STRUCTURE:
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


def _check_footing(model: Model, space: Space, traits: Traits, findings: Findings) -> None:
    """Of a model in its file's space."""
    if space.target is Target.ENTITY or space.stretch != (1, 1, 1):
        return
    low, high = used_bounds(model) / units_per_node(space)
    if (low[::2] > 0.5).any() or (high[::2] < -0.5).any():
        findings.add(Code.OFF_NODE, "The model stands beside its origin, and so beside its node.")
    elif traits.placement is Placement.WALL:
        return
    elif abs(low[1]) < 1e-3 and high[1] > 0.501 and space.origin is Origin.CENTER:
        message = "The model stands on Z = 0, the node's centre, so it floats half a node."
        findings.add(Code.FLOATS, message)
    elif (depth := -0.5 - low[1]) > (high[1] - low[1]) / 5:
        findings.add(
            Code.BURIED, f"Placed on the ground, the model is buried {depth:.2g} nodes deep."
        )
