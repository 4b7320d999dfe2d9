"""Whether a model may write a file whose path the user has not just given."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bpy.types import Collection

from ...core.files import FileState, digest_on_disk, file_state, lies_within
from ...core.finding_codes import Code
from ...core.mod_folders import absolute, mod_around
from ...core.mod_writer.open_mod import Mod
from ...core.text import quoted
from ..settings.blend_data import is_editable
from ..settings.collection_exporters import exporter_at
from .file_claims import LOST, Claim, claims_of, source_of
from .model_ids import id_of, is_copy, is_owner, new_id
from .unsaved_exports import Journal


class Destination(NamedTuple):
    """A model, and the file that it is about to be written to."""

    model: Collection
    path: Path
    is_stored: bool
    """Whether the model remembers the path. Export Mod also makes paths from names."""
    former: Path | None = None
    """Its file before it was renamed."""
    is_remade: bool = False
    """Whether the collection now holds another model, which inherits nothing."""


def objection(
    destination: Destination, wanted: str, mod: Mod | None, journal: Journal
) -> tuple[Code, str] | None:
    """Return why a person must be asked before a model's file is written, if there is a reason.

    `wanted` is the digest of the new content, if that is known, and `mod` is the mod that is
    written around the file.
    """
    model, path = destination.model, destination.path
    name = quoted(model.name)
    if destination.is_stored and (reason := lack_of_right(model, path)):
        return Code.NOT_ITS_FILE, reason
    if not mod and (around := mod_around(path)) and not lies_within(path, around):
        return Code.NOT_ITS_FILE, f"A link leads {path} out of its mod."
    if mod and _is_another_models(destination, mod, journal):
        return Code.NOT_ITS_FILE, f"The mod has another model in {path.name}, which is not {name}."

    is_typed = destination.is_stored and path not in claims_of(model) and not is_copy(model)
    is_typed = is_typed and bool(exporter_at(model, path))
    if not is_typed and _state(destination, path, wanted, mod, journal) is FileState.SOMEONE_ELSES:
        if destination.is_stored:
            return Code.FILE_CHANGED, f"{path} is not as {name} last read or wrote it."
        return Code.NOT_ITS_FILE, f"{path} is there already."
    if destination.is_remade:
        return None
    former = destination.former
    if former and _state(destination, former, wanted, mod, journal) is FileState.SOMEONE_ELSES:
        return Code.FILE_CHANGED, f"{former} is not as {name} last read or wrote it."
    return None


def id_in_mod(destination: Destination, mod: Mod, journal: Journal) -> str:
    """Return the id to export a model under: its own, or one that it was given and lost."""
    if destination.is_remade:
        return new_id()
    if own := id_of(destination.model):
        return own
    record = mod.ledger.models.get(destination.path.name)
    if record and record.id and not _is_another_models(destination, mod, journal):
        return record.id
    return new_id()


def note_in_journal(
    destination: Destination, digests: Mapping[Path, str], journal: Journal
) -> None:
    """Note the files that a model is about to write, with their digests."""
    for path, digest in digests.items():
        if digest:
            journal.note(path, _marks(destination.model, destination.path, path), digest)


def is_inherited(model: Collection, path: Path) -> bool:
    """Return whether the path came with a copy, and was not typed into its exporter since."""
    if not is_copy(model):
        return False
    claims = claims_of(model)
    return not (claims and path not in claims and exporter_at(model, path))


def lack_of_right(model: Collection, path: Path) -> str:
    """Return why a stored path is not the model's, whatever its file holds, or else nothing."""
    claim = claims_of(model).get(path)
    # A copy that has been given a file of its own still knows where its original came from.
    if is_inherited(model, path) or (not claim and path == source_of(model)):
        kind = "a copy"
        if not is_editable(model):
            kind = "linked from another .blend file"
        return f"{quoted(model.name)} is {kind}, so {path} is not its own file."
    if claim and claim.digest == LOST:
        return f"Another model has been exported to {path} since {quoted(model.name)} had it."
    return ""


def own_textures(model: Collection, path: Path, journal: Journal) -> dict[Path, bool]:
    """Return the textures that came with the model's file, and whether each may be written."""
    claim = claims_of(model).get(path)
    if not claim or is_copy(model):
        return {}
    around = mod_around(path) or path.parent.parent
    writable = {}
    for file, digest in texture_digests(claim, path).items():
        if lies_within(file, around):
            present, known = digest_on_disk(file), {digest}
            if present and journal.has_written(file, [digest], present):
                known.add(present)
            writable[file] = file_state(present, known) is not FileState.SOMEONE_ELSES
    return writable


def texture_digests(claim: Claim, path: Path) -> dict[Path, str]:
    return {absolute(path.parent / name): digest for name, digest in claim.textures.items()}


def _is_another_models(destination: Destination, mod: Mod, journal: Journal) -> bool:
    """Return whether the ledger has a model at this path, and it is not this one.

    Without ids to compare, it is this one if this one has had the file.
    """
    model, path = destination.model, destination.path
    if not (record := mod.ledger.models.get(path.name)):
        return False
    if destination.is_remade:
        return True
    if record.id and id_of(model):
        return record.id != id_of(model)
    if destination.is_stored:
        return False
    return _state(destination, path, "", mod, journal) is not FileState.AS_WE_LEFT_IT


def _state(
    destination: Destination, file: Path, wanted: str, mod: Mod | None, journal: Journal
) -> FileState:
    """Return what is at a path, given all that the model is known to have left there."""
    model = destination.model
    present = mod.digest_on_disk(file) if mod else digest_on_disk(file)
    claims = {}
    if not is_copy(model):
        claims = claims_of(model)
    known = {claim.digest for path, claim in claims.items() if path == file}
    if mod and (recorded := mod.record_of(file)):
        record = mod.ledger.models.get(file.name)
        if file == destination.former or (record and record.id and record.id == id_of(model)):
            # The mod may have been moved. A linked model can remember nothing of its own.
            known |= {claim.digest for claim in claims.values()}
            if not is_editable(model):
                known.add(recorded.sha256)
        elif not record and not recorded.is_adopted:  # a model has just given it up
            known.add(recorded.sha256)
    marks = []
    if is_owner(model):
        marks = _marks(model, file, file)
    if present and present not in known and journal.has_written(file, marks, present):
        known.add(present)
    return file_state(present, known, wanted)


def _marks(model: Collection, path: Path, file: Path) -> list[str]:
    """Return what the journal may know a model by, for its file or one of its textures."""
    claim = claims_of(model).get(path)
    if claim and file != path:
        return [texture_digests(claim, path).get(file, "")]
    names = filter(None, (id_of(model), model.name))
    marks = [hashlib.sha256(name.encode(errors="replace")).hexdigest() for name in names]
    if claim:
        marks.append(claim.digest)
    return marks
