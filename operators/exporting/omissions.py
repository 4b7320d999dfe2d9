"""Saying what an export leaves out of a model, and what it perhaps should have."""

from collections.abc import Iterable, Sequence
from typing import Any

from bpy.types import Object

from ...core.codes import Code, Severity
from ...core.findings import Findings
from ...core.text import listed, quoted
from ..identity.claims import claims_of, part_names
from .pieces import Piece
from .scope import Scope

# Armatures and lattices are not meant to be seen, and one metaball gives the faces of all.
_NEVER_DRAWN = {"ARMATURE", "EMPTY", "LATTICE", "LIGHT_PROBE", "META", "SPEAKER"}


def report_omissions(scope: Scope, pieces: Sequence[Piece], findings: Findings) -> None:
    def report(names: Iterable[str], reason: str, **details: Any) -> None:
        if shown := [quoted(name) for name in dict.fromkeys(names)]:
            message = f"Left out, {reason}: {listed(shown)}."
            findings.add(Code.PART_LEFT_OUT, message, topic=reason, **details)

    members, claims = scope.members, claims_of(scope.model)
    claim = claims.get(scope.choice.path) or next(reversed(claims.values()), None)
    had = set(claim.parts if claim else ())
    lost = [part for part in members.hidden if not had.isdisjoint(part_names(part))]
    reason = "though the model last had it, because it is hidden"
    report((part.name for part in lost), reason, severity=Severity.WARNING)
    report((part.name for part in members.hidden if part not in lost), "because it is hidden")
    unrendered = [part.name for part in members.unrendered]
    unrendered += [piece.unrendered for piece in pieces if piece.unrendered]
    report(unrendered, "because it is disabled in renders")
    report(
        (inner.name for inner in members.other_models),
        "as a model with a file of its own",
        remedy="To make it a part of this one, move its objects out of its collection.",
    )
    report(
        _without_faces(scope.objects, pieces),
        "because it has no faces",
        remedy="If it should show in the game, convert it to a mesh with faces.",
    )
    for cutter in _cutters(scope.objects):
        message = f"{quoted(cutter.name)} is a Boolean's cutter, and is exported as a solid part."
        findings.add(Code.CUTTER_EXPORTED, message, topic=cutter)


def _without_faces(objects: Sequence[Object], pieces: Sequence[Piece]) -> Iterable[str]:
    with_faces = {piece.owner for piece in pieces if piece.shape.model.face_count}
    for member in objects:
        if member not in with_faces and member.type not in _NEVER_DRAWN:
            yield member.name
        for system in member.particle_systems:
            if (system.settings.type, system.settings.render_type) == ("HAIR", "PATH"):
                yield f"the hair of {member.name}"


def _cutters(objects: Sequence[Object]) -> list[Object]:
    """The operands that the viewport shows only as an outline."""
    operands: set[Object] = set()
    for member in objects:
        booleans: list[Any] = [each for each in member.modifiers if each.type == "BOOLEAN"]
        for boolean in booleans:
            by_collection = boolean.operand_type == "COLLECTION" and boolean.collection
            operands.update(boolean.collection.all_objects if by_collection else [boolean.object])
    return [m for m in objects if m in operands and m.display_type in ("WIRE", "BOUNDS")]
