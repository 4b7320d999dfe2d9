"""An export's stages: read the scene and bake, plan, write, and remember."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import Context

from ...core.atomic_write import Replacement
from ...core.export.plan import Plan, Snapshot, Variant, plan_export
from ...core.export.transaction import Transaction, transaction
from ...core.files import digest_on_disk
from ...core.finding_codes import Code, Severity
from ...core.findings import Findings, ObjError
from ...core.formats.obj.dialects import RULES
from ...core.mod_writer.open_mod import OpenMods
from ...core.mod_writer.registrations import Structure
from ...core.model import appearance_of, triangles_per_slot
from ...core.progress import Progress, no_progress, stage
from ...core.text import listed, plural, quoted
from ..materials.images import is_open
from ..ownership.overwrite_rules import (
    Destination,
    id_in_mod,
    lack_of_right,
    note_in_journal,
    objection,
    own_textures,
)
from ..ownership.unsaved_exports import Journal
from ..scene.collection_tree import CollectionTree
from ..scene.export_scope import Scope
from ..settings.blend_data import FORMAT, settings
from ..settings.preferences import lookup_for
from .frame_sequence import frame_by_frame, report_still_pose
from .import_mismatch import compare_with_import
from .left_out_parts import report_selected_helpers
from .material_slots import MaterialOptions
from .request import Request
from .scene_evaluation import Evaluation
from .scene_snapshot import choose_contents, take_snapshot
from .store_results import Written, give_up_former_file, is_remembered, remember
from .variants import swapped, swaps_of


@dataclass
class Outcome:
    request: Request
    findings: Findings
    summary: str = ""
    """Empty unless it was written."""
    snapshot: Snapshot | None = None
    """What was read from the scene. One that is given spares reading and baking again."""
    files: Sequence[Path] = ()
    """All that it has in its mod."""


class Planner:
    """Reads and plans a batch of requests, and touches nothing."""

    def __init__(
        self,
        context: Context,
        requests: Sequence[Request],
        *,
        overwrite: bool = False,
        mods: OpenMods | None = None,
    ) -> None:
        self.journal = Journal()
        self._evaluation = Evaluation(context, requests)
        self._mods = mods or OpenMods(lookup_for(""))
        self._overwrite = self._mods.overwrite = overwrite

    def read(
        self,
        request: Request,
        findings: Findings,
        *,
        baking: Progress | None = None,
        for_lua: bool = False,
    ) -> Snapshot:
        """Baking is slow, and so is done only if it is given a progress to report."""
        model = request.scope.model
        if settings(model).format > FORMAT:
            message = f"{quoted(model.name)} has settings from a later Luanti OBJ."
            findings.refuse(Code.NEWER_FORMAT, message)
        textures = own_textures(model, request.path, self.journal)
        reading = choose_contents(request, self._evaluation.instances_of(request), findings)
        if request.options.frames is None:
            report_still_pose(request.scope.objects, findings)
        reads_images = request.options.output.is_luanti and (for_lua or request.options.write_mod)
        material_options = MaterialOptions(
            reads_images, own_textures=textures.keys(), baking=baking
        )
        snapshot = take_snapshot(
            request, reading, self._evaluation.analyse_material, material_options, findings
        )
        variants = {}
        for name, old, new in swaps_of(model) if request.options.write_mod else ():
            if name in variants:
                findings.refuse(Code.SAME_NAME, f"Two variants are named {quoted(name)}.")
            other = swapped(reading, name, old, new, findings)
            look = take_snapshot(
                request, other, self._evaluation.analyse_material, material_options, findings
            )
            variants[name] = Variant(name, new.name, look.model)
        writable = [file for file, is_as_left in textures.items() if is_as_left or self._overwrite]
        _check_paint(request, snapshot, textures.keys() - writable, writable, findings)
        images = snapshot.images._replace(own=writable)
        return replace(snapshot, images=images, variants=list(variants.values()))

    def plan(self, request: Request, snapshot: Snapshot, findings: Findings) -> Plan:
        plan = plan_export(snapshot, request.path, request.options, self._mods, findings)
        compare_with_import(request, len(plan.model.slots), findings)
        if not request.is_path_given:
            self._check_stored_path(request, plan, findings)
        return replace(plan, findings=tuple(findings))

    def _check_stored_path(self, request: Request, plan: Plan, findings: Findings) -> None:
        path = request.path
        if not path.parent.is_dir() and not self._mods.together:
            findings.add(Code.CANNOT_WRITE, f"The folder {path.parent} has been moved or deleted.")
        elif not self._overwrite:
            mod = plan.in_mod.mod if plan.in_mod else None
            if reason := objection(target_of(request), plan.digest(path), mod, self.journal):
                findings.add(*reason)


def target_of(request: Request) -> Destination:
    is_stored = request.scope.choice.is_stored
    return Destination(
        request.scope.model, request.path, is_stored, request.former, request.is_remade
    )


class Export:
    """Carries out requests. Nothing is written until all of them are planned."""

    def __init__(
        self, context: Context, batch: Transaction, outcomes: Sequence[Outcome], *, overwrite: bool
    ) -> None:
        self._context, self._batch, self._outcomes = context, batch, outcomes
        requests = [each.request for each in outcomes]
        self._planner = Planner(context, requests, overwrite=overwrite, mods=batch.mods)
        self._planned: list[tuple[Outcome, Written, str]] = []

    def read(self, progress: Progress) -> None:
        """Read and bake each request's model, unless that has been done."""
        for number, outcome in enumerate(self._outcomes):
            request, findings = outcome.request, outcome.findings
            own = stage(progress, number / len(self._outcomes), (number + 1) / len(self._outcomes))
            own(0)
            with suppress(ObjError):
                if request.options.frames is not None:
                    outcome.summary = _export_frames(self._context, request, findings, own)
                elif not outcome.snapshot:
                    outcome.snapshot = self._planner.read(request, findings, baking=own)

    def plan(self) -> None:
        """Plan each request that was read. One that has an error is passed over."""
        for outcome in self._outcomes:
            request, findings = outcome.request, outcome.findings
            if not outcome.snapshot:
                continue
            with suppress(ObjError):
                plan = self._planner.plan(request, outcome.snapshot, findings)
                model_id = ""
                if plan.in_mod and is_remembered(request):
                    model_id = id_in_mod(target_of(request), plan.in_mod.mod, self._planner.journal)
                self._batch.add(plan, findings, model_id)
                written = Written.of(outcome.snapshot, plan, model_id)
                outcome.files = [*plan.mod_files.uses, *plan.repainted]
                self._planned.append((outcome, written, _summary(plan)))

    def write(self, tree: CollectionTree, findings: Findings) -> None:
        """Write all that was planned, and remember it. Raises `ObjError`, and then writes none."""
        journal = self._planner.journal
        for outcome, written, _ in self._planned:
            if is_remembered(outcome.request):
                note_in_journal(target_of(outcome.request), written.digests, journal)
        journal.save()  # first, so that a kill leaves no file that it does not know
        self._batch.commit(findings, is_open)
        for outcome, _, _ in self._planned:
            give_up_former_file(outcome.request)
        for outcome, written, summary in self._planned:
            outcome.summary = summary
            if not written.digests[path := outcome.request.path]:
                written.digests[path] = digest_on_disk(path) or ""
                note_in_journal(target_of(outcome.request), written.digests, journal)
            remember(tree, outcome.request, written, outcome.findings)
        journal.save()


def export(
    context: Context,
    tree: CollectionTree,
    outcomes: Sequence[Outcome],
    progress: Progress = no_progress,
    *,
    overwrite: bool = False,
) -> None:
    """Carry out each outcome's request. One model's error does not stop the others."""
    for outcome in outcomes:
        scope = outcome.request.scope
        if scope.choice.selected_only and outcome.request.options.output.is_luanti:
            report_selected_helpers(tree, scope, outcome.findings)
        report_move(scope, outcome.findings)
    with transaction(lookup_for("")) as batch:
        job = Export(context, batch, outcomes, overwrite=overwrite)
        job.read(progress)
        job.plan()
        if outcomes:
            job.write(tree, outcomes[-1].findings)


def report_move(scope: Scope, findings: Findings) -> None:
    if scope.offset is not None:
        message = f"{quoted(scope.model.name)} was moved as a whole, so its origin went with it."
        findings.add(Code.MODEL_MOVED, message)


def _export_frames(
    context: Context, request: Request, findings: Findings, progress: Progress
) -> str:
    """All of them or none. Returns the summary."""
    frames, names, empty = request.options.frames or (), list[str](), list[str]()
    with Replacement() as replacement, frame_by_frame(context, request) as requests:
        if request.scope.choice.is_stored and (
            why := lack_of_right(request.scope.model, request.path)
        ):
            findings.refuse(Code.NOT_ITS_FILE, why)
        for number, own in enumerate(requests, start=1):
            planner = Planner(context, [own])
            try:
                plan = planner.plan(own, planner.read(own, findings), findings)
                findings.stop_on_error()
                replacement.write(plan.files, findings)
                names.append(own.path.name)
            except ObjError:
                is_last_chance = number == len(frames) and not names
                if is_last_chance or not findings.withdraw(Code.NOTHING_TO_EXPORT):
                    raise
                empty.append(own.path.name)
            progress(number / len(frames))
        replacement.commit(findings)
    if empty:
        message = f"Nothing shows in some frames, so {listed(empty)} is not written."
        remedy = "Delete such a file if an earlier export left one."
        findings.add(Code.NOTHING_TO_EXPORT, message, severity=Severity.WARNING, remedy=remedy)
    return f"Exported {plural(len(names), 'frame')}, from {names[0]} to {names[-1]}"


def _check_paint(
    request: Request,
    snapshot: Snapshot,
    contested: set[Path],
    writable: Sequence[Path],
    findings: Findings,
) -> None:
    """Paint on a mod's texture must reach the game, or be said not to."""
    for look in map(appearance_of, snapshot.model.slots):
        picture = look.picture
        if not (picture and picture.changed and picture.file) or picture.file in writable:
            continue
        if picture.file in contested and request.scope.choice.is_stored:
            message = f"{picture.file} was painted on here, but has also changed on disk."
            findings.add(Code.FILE_CHANGED, message, topic=picture)
        elif (
            look.tile
            and look.tile.expression
            and request.options.output.is_luanti
            and not request.options.write_mod
        ):
            message = f"The game will show {quoted(picture.name)} without the changes made here."
            findings.add(Code.PAINT_NOT_SAVED, message, topic=picture)


def _summary(plan: Plan) -> str:
    """It lists the slots in order."""
    triangles = plural(sum(triangles_per_slot(plan.model)), "triangle")
    also = "".join(f", and {file.name}" for file in plan.repainted)
    summary = f"Exported {plan.path.name}, {triangles}{also}"
    if isinstance(first := next(iter(plan.mod_files.registrations), None), Structure):
        return f"{summary}, as a structure of {plural(len(first.parts), 'part')}"
    slots = [f"{n} {slot.name or '(no material)'}" for n, slot in enumerate(plan.model.slots, 1)]
    noun = RULES[plan.options.output.dialect].slot_noun
    return f"{summary}. {noun}: {listed(slots, 100)}" if slots else summary
