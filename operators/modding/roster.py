"""Which collections of a scene go into a mod, under which names, and which have left it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import Collection, Context

from ...core.codes import Code
from ...core.files import digest_on_disk
from ...core.findings import Findings
from ...core.mod_writer.mod import ModFolder, Mods
from ...core.options import Origin
from ...core.text import identifier, listed, quoted
from ..exporters import file_of, game_exporters
from ..exporting.evaluation import Evaluation
from ..exporting.request import Request, options_for, request_for
from ..exporting.scope import Choice, is_part, scope_of
from ..identity.claims import is_model, latest_exporter, source_of
from ..identity.rights import lack_of_right
from ..outline import Outline
from ..stored import settings
from .footing import bounds_of, settled


@dataclass(frozen=True)
class Member:
    request: Request
    former: Path | None = None
    """Its file in this mod before it was renamed."""
    offset: tuple[float, ...] | None = None
    """The Instance Offset that it is to get."""


def members_of(
    context: Context, outline: Outline, root: Path, origin: Origin | None, findings: Findings
) -> list[Member]:
    """Raises `ObjError` if two would have one name."""
    members = [_member(outline, model, root) for model in _candidates(outline, findings)]
    members = [member for member in members if member.request.scope.objects]
    new = [each.request for each in members if not latest_exporter(each.request.scope.model)]
    evaluation, result = Evaluation(context, new), []
    for member in members:
        request, model = member.request, member.request.scope.model
        if latest_exporter(model):
            result.append(member)
        elif (box := bounds_of(evaluation.pieces_of(request))) is not None:
            options, offset = settled(model, box, request.options, _origin_of(request, origin))
            result.append(Member(replace(request, options=options), None, tuple(offset.tolist())))
    by_name: dict[str, list[str]] = {}
    for request in (member.request for member in result):
        by_name.setdefault(request.path.name.lower(), []).append(quoted(request.scope.model.name))
    for name, models in by_name.items():
        if len(models) > 1:
            findings.refuse(Code.SAME_NAME, f"{listed(models)} would all be {name}.")
    if not result:
        findings.refuse(
            Code.NOTHING_TO_EXPORT, "There is nothing to export: no collection has faces."
        )
    return result


def item_of(model: Collection, mod: str) -> str:
    loose = sorted(each.name for each in model.objects if is_part(each))
    name = loose[0] if model.is_embedded_data and loose else model.name
    return identifier(name).removeprefix(f"{mod}_") or "model"


def roll_of(context: Context, root: Path) -> list[str]:
    """The files of the models that this scene last put into that mod."""
    roll = json.loads(settings(context.scene.collection).roll or "{}")
    return list(roll.get(root.name, ()))


def store_roll(context: Context, root: Path, files: list[str]) -> None:
    stored = settings(context.scene.collection)
    stored.roll = json.dumps(json.loads(stored.roll or "{}") | {root.name: sorted(files)})


def is_in_the_way(request: Request, mods: Mods) -> bool:
    """Whether a model that is new to its path would overwrite a file that no export wrote."""
    recorded = ModFolder(request.path, mods).ledger.models.get(request.path.name, {}).get("sha256")
    return not request.scope.choice.is_stored and digest_on_disk(request.path) not in (
        None,
        recorded,
    )


def _candidates(outline: Outline, findings: Findings) -> Iterator[Collection]:
    models = [each for each in outline.collections if is_model(each) and each != outline.root]
    for model in models:
        outer = scope_of(outline, Choice(model, None, is_stored=True)).members.included_models
        models = [each for each in models if each not in outer or not game_exporters(model)]
    others = [each for each in outline.root.children if not is_model(each)]
    yield from sorted([*models, *others], key=lambda each: each.name)
    if loose := [each.name for each in outline.root.objects if is_part(each)]:
        if is_model(outline.root) or not any(
            map(is_part, (m for c in outline.root.children for m in c.all_objects))
        ):
            yield outline.root
        else:
            message = f"Left out, since it is in no collection: {listed([*map(quoted, loose)])}."
            findings.add(
                Code.PART_LEFT_OUT, message, remedy="Select it and press M to give it one."
            )


def _member(outline: Outline, model: Collection, root: Path) -> Member:
    mod = ModFolder(root / "models" / "any.obj", Mods()).name
    in_mod = {
        file: held
        for held in game_exporters(model)
        if (file := file_of(model, held)).is_relative_to(root) and not lack_of_right(model, file)
    }
    own = next(reversed(in_mod), None)
    source = source_of(model)
    if not own and source and source.is_relative_to(root) and not lack_of_right(model, source):
        own = source
    item, named_as = item_of(model, mod), settings(model).named_as
    is_renamed = bool(own and named_as and named_as != item and own.stem == f"{mod}_{named_as}")
    path = own if own and not is_renamed else root / "models" / f"{mod}_{item}.obj"
    scope = scope_of(outline, Choice(model, path, is_stored=path == own, is_one_of_many=True))
    options = (
        options_for(in_mod[own], scope) if own in in_mod else request_for(outline, model).options
    )
    return Member(
        Request(scope, path, replace(options, write_mod=True)), own if is_renamed else None
    )


def _origin_of(request: Request, chosen: Origin | None) -> Origin | None:
    """An imported model keeps the origin that it came with."""
    return request.options.space.origin if request.scope.imports else chosen
