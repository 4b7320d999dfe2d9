"""Planning an export: all that will be written, and all that is wrong, with nothing touched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import mod_folders
from ..checks.checklist import check_appearance, uses_as
from ..checks.model_checks import check_uvs, check_winding, used_bounds
from ..files import digest_of
from ..finding_codes import Code
from ..findings import Finding, Findings, ObjError
from ..formats.obj.wavefront.mtl_and_image_output import plan_copies
from ..geometry.coordinate_spaces import into_file, units_per_node
from ..mod_reader.definitions import Definition
from ..mod_writer.hitboxes import MarkedBoxes
from ..mod_writer.mod_names import name_clash
from ..mod_writer.model_files import (
    ModelFiles,
    check_authors_target,
    ours_to_register,
    plan_model_files,
)
from ..mod_writer.open_mod import ModelInMod, OpenMods, root_of
from ..mod_writer.texture_files import ImageFiles, repainted_files
from ..model import Model, appearance_of
from ..model_settings import ModelSettings, Placement
from ..options import ExportOptions, Origin, Space, Target
from ..text import listed, quoted
from .mesh_file import check_writable, render
from .mod_contents import ModPlanner, Version
from .slot_fitting import fit_slots
from .structure_parts import cut_into_parts


class Variant(NamedTuple):
    """The model's faces with one material swapped."""

    name: str
    material: str
    model: Model


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What Blender shows, about the model's origin. It holds nothing of Blender's."""

    model: Model
    """With its faces cut for the output, and a look on each slot."""
    boxes: MarkedBoxes = field(default_factory=MarkedBoxes)
    comments: str = ""
    """The opening comments of the files that it was imported from."""
    images: ImageFiles = field(default_factory=ImageFiles)
    is_pinned: bool = False
    model_settings: ModelSettings = field(default_factory=ModelSettings)
    variants: Sequence[Variant] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    path: Path
    options: ExportOptions
    model: Model
    """As the file will read back, with its slots in the file's order."""
    files: Mapping[Path, Iterable[bytes]]
    """The mesh, and the files that go with it outside a mod."""
    repainted: Mapping[Path, bytes] = field(default_factory=dict)
    """Those of the files that are the model's own textures, written back."""
    in_mod: ModelInMod | None = None
    """Its place in the mod that is written around it."""
    mod_files: ModelFiles = field(default_factory=ModelFiles)
    findings: Sequence[Finding] = ()
    _digests: dict[Path, str] = field(default_factory=dict)

    def digest(self, path: Path) -> str:
        """Empty for a large file that is written as it is made, and is then gone."""
        if path in self.mod_files.digests:
            return self.mod_files.digests[path]
        if path not in self._digests:
            content = self.files[path]
            self._digests[path] = digest_of(content, path) if isinstance(content, Sequence) else ""
        return self._digests[path]


@np.errstate(all="ignore")
def plan_export(
    snapshot: Snapshot, path: Path, options: ExportOptions, mods: OpenMods, findings: Findings
) -> Plan:
    """Raises `ObjError` only if there is no model to show. Other errors stay in the plan."""
    space, output = options.space, options.output
    model = into_file(snapshot.model, space)
    check_writable(model, output, findings)
    if not output.is_luanti:
        return _plan_for_other_programs(model, path, options, findings)

    in_mod = _place_in_mod(path, options, mods, findings)
    around = mod_folders.mod_around(path)
    definitions = mods.get(around).author.tables_naming(path) if around else []
    is_fixed = snapshot.is_pinned or bool(definitions)
    version, text = _version("", model, options, is_fixed, findings), None
    files: dict[Path, Iterable[bytes]] = {path: ()}
    if version.parts:
        check_uvs(version.model, findings)
        check_winding(version.model, findings)
    else:
        rendering = render(
            version.model, path, output, {space.target}, findings, comments=snapshot.comments
        )
        version, text = Version("", rendering.model), rendering.files[path]
        files[path] = text
        check_appearance(version.model, space, uses_as(space, definitions), findings)
        _check_target(space, definitions, findings)
        _check_tiles_by_hand(version.model, definitions, findings)
    _check_footing(version.model, space, snapshot.model_settings, findings)
    repainted = repainted_files(version.model.slots, snapshot.images.own)
    files |= {file: [content] for file, content in repainted.items()}
    mod_files = ModelFiles()
    if in_mod:
        versions = [version]
        for variant in snapshot.variants:
            other = _version(
                variant.name, into_file(variant.model, space), options, is_fixed, findings
            )
            versions.append(replace(other, material=variant.material))
        mod_files = _plan_mod(snapshot, versions, text, options, in_mod, mods, findings)
    return Plan(path, options, version.model, files, repainted, in_mod, mod_files, tuple(findings))


def _plan_for_other_programs(
    model: Model, path: Path, options: ExportOptions, findings: Findings
) -> Plan:
    slots, copies = plan_copies(model.slots, path) if options.copy_textures else (model.slots, {})
    rendering = render(replace(model, slots=slots), path, options.output, set(), findings)
    files = {**{file: [content] for file, content in copies.items()}, **rendering.files}
    return Plan(path, options, rendering.model, files, findings=tuple(findings))


def _version(
    name: str, model: Model, options: ExportOptions, is_fixed: bool, findings: Findings
) -> Version:
    if options.space.target is Target.STRUCTURE:
        return Version(name, *cut_into_parts(model, options, findings))
    return Version(name, fit_slots(model, options, is_fixed, findings))


def _plan_mod(
    snapshot: Snapshot,
    versions: Sequence[Version],
    text: Iterable[bytes] | None,
    options: ExportOptions,
    model: ModelInMod,
    mods: OpenMods,
    findings: Findings,
) -> ModelFiles:
    """`text` is that of the first form's mesh, unless it is a structure."""
    planner = planner_for(snapshot, versions, options, model, mods, findings)
    wanted = [planner.registration(version) for version in versions]
    is_plain = (
        len(versions) == 1 and not versions[0].parts and snapshot.model_settings == ModelSettings()
    )
    ours = ours_to_register(
        model, wanted, findings, is_plain=is_plain, needs_index=bool(mods.together)
    )
    for version, registration in zip(versions, wanted, strict=True):
        planner.add(version, None if version.variant else text)
        if registration in ours:
            planner.register(version, registration)
    check_authors_target(model, options.space.target, findings)
    own, registrations = planner.result.files, planner.result.registrations
    return plan_model_files(
        model, own, registrations, planner.texture_files, findings, overwrite=mods.overwrite
    )


def planner_for(
    snapshot: Snapshot,
    versions: Sequence[Version],
    options: ExportOptions,
    model: ModelInMod,
    mods: OpenMods,
    findings: Findings,
) -> ModPlanner:
    return ModPlanner(
        model,
        mods,
        versions,
        options,
        snapshot.model_settings,
        snapshot.boxes,
        snapshot.images,
        findings,
    )


def _place_in_mod(
    path: Path, options: ExportOptions, mods: OpenMods, findings: Findings
) -> ModelInMod | None:
    if not options.write_mod and options.space.target is not Target.STRUCTURE:
        return None
    if not (root := root_of(path)):
        findings.add(Code.NOT_IN_MOD, "Write Mod needs a path inside a models folder of a mod.")
        return None
    try:
        mod = mods.open(root)
        is_new = not (mod.ledger.models or mod.pending or mod_folders.is_mod(root))
    except ObjError as error:
        findings.extend(error.findings)
        return None
    if is_new and (clash := name_clash(root, mod.name)):
        remedy = f"Give your mod another name, such as my_{mod.name}."
        findings.add(Code.SAME_NAME, f"{clash}.", topic="mod", remedy=remedy)
    return ModelInMod(mod, path)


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
    moved = [quoted(slot.name) for slot in model.slots if appearance_of(slot).has_new_uvs]
    if moved and definitions:
        message = f"The UVs of {listed(moved)} now fit a new texture, which this Lua does not name."
        remedy = "Give it the tiles of the model's file in generated/."
        line, file = definitions[0].line, str(definitions[0].file)
        findings.add(Code.TILES_SHIFT, message, line, file=file, remedy=remedy)


def _check_footing(
    model: Model, space: Space, model_settings: ModelSettings, findings: Findings
) -> None:
    """Of a model in its file's space."""
    if space.target is Target.ENTITY or space.stretch != (1, 1, 1):
        return
    low, high = used_bounds(model) / units_per_node(space)
    if (low[::2] > 0.5).any() or (high[::2] < -0.5).any():
        findings.add(Code.OFF_NODE, "The model stands beside its origin, and so beside its node.")
    elif model_settings.placement is Placement.WALL:
        return
    elif abs(low[1]) < 1e-3 and high[1] > 0.501 and space.origin is Origin.CENTER:
        message = "The model stands on Z = 0, the node's centre, so it floats half a node."
        findings.add(Code.FLOATS, message)
    elif (depth := -0.5 - low[1]) > (high[1] - low[1]) / 5:
        findings.add(
            Code.BURIED, f"Placed on the ground, the model is buried {depth:.2g} nodes deep."
        )
