"""Whether a model may write over a file whose path it has only stored."""

from pathlib import Path

import bpy
from bpy.types import Collection

from ...core.codes import Code
from ...core.files import digest_on_disk, is_file
from ...core.mods.layout import absolute, owner_of_media
from ...core.text import quoted
from ..exporters import exporter_at
from ..paths import mod_holding
from ..stored import is_editable
from .claims import LOST, TRUSTED, Claim, claims_of, source_of
from .journal import Journal
from .owners import is_copy


def is_inherited(model: Collection, path: Path) -> bool:
    """Whether the path came with a copy, and was not typed into its exporter since."""
    if not is_copy(model):
        return False
    claims = claims_of(model)
    return not (claims and path not in claims and exporter_at(model, path))


def lack_of_right(model: Collection, path: Path) -> str:
    """Why the path is not the model's at all, whatever its file holds; else empty."""
    claim = claims_of(model).get(path)
    # A copy that has been given a file of its own still knows where its original came from.
    if is_inherited(model, path) or (not claim and path == source_of(model)):
        kind = "linked from another .blend file" if not is_editable(model) else "a copy"
        return f"{quoted(model.name)} is {kind}, so {path} is not its own file."
    if claim and claim.digest == LOST:
        return f"Another model has been exported to {path} since {quoted(model.name)} had it."
    return ""


def objection(
    model: Collection, path: Path, new_digest: str, journal: Journal
) -> tuple[Code, str] | None:
    """Why a person must be asked first. `new_digest` is that of what would be written, if known."""
    if reason := lack_of_right(model, path):
        return Code.NOT_ITS_FILE, reason
    claim, present = claims_of(model).get(path), digest_on_disk(path)
    # With no claim, the path is one that the user typed into an exporter.
    if not claim or present in (None, new_digest):
        return None
    if claim.digest == TRUSTED and _is_in_the_original_of_our_mod(path):
        return Code.NOT_ITS_FILE, f"This .blend file is in a copy of the mod that holds {path}."
    if not _is_as_left(path, claim.digest, journal):
        return Code.FILE_CHANGED, f"{path} is not as {quoted(model.name)} last read or wrote it."
    return None


def own_textures(model: Collection, path: Path, journal: Journal) -> dict[Path, bool]:
    """The textures that came with the model's file, and whether each is still as it was left."""
    claim = claims_of(model).get(path)
    if not claim or is_copy(model):
        return {}
    textures = texture_digests(claim, path)
    return {file: _is_as_left(file, digest, journal) for file, digest in textures.items()}


def texture_digests(claim: Claim, path: Path) -> dict[Path, str]:
    return {absolute(path.parent / name): digest for name, digest in claim.textures.items()}


def _is_as_left(path: Path, digest: str, journal: Journal) -> bool:
    present = digest_on_disk(path)
    if present is None or digest in (present, TRUSTED):
        return True
    return journal.follows(path, digest, present)


def _is_in_the_original_of_our_mod(path: Path) -> bool:
    """Release 1.0 stored an absolute path if the .blend file had not been saved yet."""
    ours, theirs = mod_holding(Path(bpy.data.filepath).parent), owner_of_media(path)
    if not (bpy.data.filepath and ours and theirs) or ours.samefile(theirs):
        return False
    return is_file(ours / path.relative_to(theirs))
