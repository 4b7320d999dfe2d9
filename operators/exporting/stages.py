"""An export's stages: read the scene and bake, plan, write, and remember."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import Context

from ...core.codes import Code, Severity
from ...core.dialects import RULES
from ...core.findings import Findings, ObjError
from ...core.jobs.delivering import delivery
from ...core.jobs.exporting import Plan, Snapshot, plan_export
from ...core.mod_writer.mod import ModFolder, Mods
from ...core.model import Progress, look_of, no_progress, triangles_per_slot
from ...core.text import listed, plural, quoted
from ..identity.journal import Journal
from ..identity.rights import lack_of_right, objection, own_textures
from ..materials.images import is_open
from ..outline import Outline
from ..reporting import stage
from ..stored import FORMAT, settings
from .comparison import compare_with_import
from .dressing import Effort
from .evaluation import Evaluation
from .motion import frame_by_frame, report_still_pose
from .remembering import Written, remember
from .request import Request
from .snapshot import choose_pieces, take_snapshot
from .variants import swapped, swaps_of


@dataclass
class Outcome:
    request: Request
    findings: Findings
    summary: str = ""
    """Empty unless it was written."""


class Planner:
    """Reads and plans a batch of requests, and touches nothing."""

    def __init__(
        self,
        context: Context,
        requests: Sequence[Request],
        *,
        overwrite: bool = False,
        mods: Mods | None = None,
    ) -> None:
        self.journal = Journal()
        self._evaluation, self._mods = Evaluation(context, requests), mods or Mods()
        self._overwrite = overwrite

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
        reading = choose_pieces(request, self._evaluation.pieces_of(request), findings)
        if request.options.frames is None:
            report_still_pose(request.scope.objects, findings)
        reads_images = request.scope.choice.for_the_game and (for_lua or request.options.write_mod)
        effort = Effort(reads_images, own_textures=textures.keys(), baking=baking)
        snapshot = take_snapshot(request, reading, self._evaluation.recipe_for, effort, findings)
        variants = {}
        for name, old, new in swaps_of(model) if request.options.write_mod else ():
            if name in variants:
                findings.refuse(Code.SAME_NAME, f"Two variants are named {quoted(name)}.")
            other = swapped(reading, name, old, new, findings)
            variants[name] = take_snapshot(
                request, other, self._evaluation.recipe_for, effort, findings
            ).model
        writable = [file for file, is_as_left in textures.items() if is_as_left or self._overwrite]
        _check_paint(request, snapshot, textures.keys() - writable, writable, findings)
        return replace(snapshot, images=snapshot.images._replace(own=writable), variants=variants)

    def plan(self, request: Request, snapshot: Snapshot, findings: Findings) -> Plan:
        plan = plan_export(snapshot, request.path, request.options, self._mods, findings)
        compare_with_import(request, len(plan.model.slots), findings)
        if request.scope.choice.is_stored:
            self._check_stored_path(request, plan, findings)
        return replace(plan, findings=tuple(findings))

    def _check_stored_path(self, request: Request, plan: Plan, findings: Findings) -> None:
        path = request.path
        if not path.parent.is_dir() and not self._mods.is_whole_mod:
            findings.add(Code.CANNOT_WRITE, f"The folder {path.parent} has been moved or deleted.")
        elif not self._overwrite:
            digest = plan.digest(path)
            if reason := objection(request.scope.model, path, digest, self.journal):
                findings.add(*reason)


def export(
    context: Context,
    outline: Outline,
    outcomes: Sequence[Outcome],
    progress: Progress = no_progress,
    *,
    overwrite: bool = False,
    whole: tuple[Mods, Sequence[tuple[ModFolder, str | None]]] | None = None,
) -> None:
    """Carry out each outcome's request. One model's error does not stop the others.

    Unless they are a `whole` mod, which comes with the models that leave it and their successors.
    Then any error raises `ObjError`, and nothing is written.
    """
    mods, leaving = whole or (None, ())
    planner = Planner(context, [each.request for each in outcomes], overwrite=overwrite, mods=mods)
    done = []
    with delivery(is_open) as batch:
        for number, outcome in enumerate(outcomes):
            request, findings = outcome.request, outcome.findings
            own = stage(progress, number / len(outcomes), (number + 1) / len(outcomes))
            own(0)
            with suppress(ObjError):
                if request.options.frames is not None:
                    outcome.summary = _export_frames(context, request, findings, own)
                    continue
                snapshot = planner.read(request, findings, baking=own)
                plan = planner.plan(request, snapshot, findings)
                batch.write(plan, findings)
                done.append((outcome, Written.of(snapshot, plan), _summary(plan)))
        if whole and len(done) < len(outcomes):
            raise ObjError(finding for each in outcomes for finding in each.findings)
        for mod, successor in leaving:
            batch.retire(mod, successor)
    for outcome, written, summary in done:
        outcome.summary = summary
        remember(outline, outcome.request, written, planner.journal, outcome.findings)
    planner.journal.save()


def _export_frames(
    context: Context, request: Request, findings: Findings, progress: Progress
) -> str:
    """All of them or none. Returns the summary."""
    frames, names, empty = request.options.frames or (), list[str](), list[str]()
    with delivery() as batch, frame_by_frame(context, request) as requests:
        if request.scope.choice.is_stored and (
            why := lack_of_right(request.scope.model, request.path)
        ):
            findings.refuse(Code.NOT_ITS_FILE, why)
        for number, own in enumerate(requests, start=1):
            planner = Planner(context, [own])
            try:
                batch.write(planner.plan(own, planner.read(own, findings), findings), findings)
                names.append(own.path.name)
            except ObjError:
                is_last_chance = number == len(frames) and not names
                if is_last_chance or not findings.withdraw(Code.NOTHING_TO_EXPORT):
                    raise
                empty.append(own.path.name)
            progress(number / len(frames))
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
    for look in map(look_of, snapshot.model.slots):
        picture = look.picture
        if not (picture and picture.changed and picture.file) or picture.file in writable:
            continue
        if picture.file in contested and request.scope.choice.is_stored:
            message = f"{picture.file} was painted on here, but has also changed on disk."
            findings.add(Code.FILE_CHANGED, message, topic=picture)
        elif (
            look.tile
            and look.tile.expression
            and request.scope.choice.for_the_game
            and not request.options.write_mod
        ):
            message = f"The game will show {quoted(picture.name)} without the changes made here."
            findings.add(Code.PAINT_NOT_SAVED, message, topic=picture)


def _summary(plan: Plan) -> str:
    """It lists the slots in order."""
    triangles = plural(sum(triangles_per_slot(plan.model)), "triangle")
    also = "".join(f", and {file.name}" for file in plan.repainted)
    summary = f"Exported {plan.path.name}, {triangles}{also}"
    if parts := next((entry.get("parts") for entry in plan.record.entries), None):
        return f"{summary}, as a structure of {plural(len(parts), 'part')}"
    slots = [f"{n} {slot.name or '(no material)'}" for n, slot in enumerate(plan.model.slots, 1)]
    noun = RULES[plan.options.output.dialect].slot_noun
    return f"{summary}. {noun}: {listed(slots, 100)}" if slots else summary
