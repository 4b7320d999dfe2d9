"""Reading the file that is to be imported, in its format and its dialect."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .. import mod_folders
from ..arrays import Floats
from ..files import blocks_of, digest_of, digest_on_disk
from ..finding_codes import Code
from ..findings import Findings
from ..formats.mesh_formats import OBJ, format_of
from ..formats.obj.dialects import RULES
from ..formats.obj.far_from_origin import about, far_middle
from ..formats.obj.opening_comments import opening_comments
from ..formats.obj.parser import Document
from ..formats.obj.reader import build, open_document
from ..formats.obj.wavefront.mtl_lookup import find_libraries
from ..formats.obj.wavefront.reader import split_by_group
from ..model import Model
from ..options import Dialect, Space
from ..progress import Progress


@dataclass(frozen=True)
class ImportOptions:
    space: Space = field(default_factory=Space)
    follow_lua: bool = True
    """If true, the mod's Lua decides the target and the size, where it states them."""
    tiles: str = ""
    skip_invalid: bool = False
    definition: str = ""
    split_groups: bool = False


class Source(NamedTuple):
    model: Model
    dialect: Dialect
    size: int
    digest: str = ""
    """The digest of a file for the game, as it was read."""
    comments: str = ""
    document: Document | None = None
    """The statements of an OBJ file."""
    middle: Floats | None = None
    """Where the model was, if it was so far out that it has been brought to the origin."""


def read_source(
    path: Path,
    options: ImportOptions,
    dialect: Dialect | None,
    findings: Findings,
    progress: Progress,
) -> Source:
    """Read a file. Without a `dialect`, the file and its place decide. Raises `ObjError`."""
    if (mesh_format := format_of(path)) is not OBJ:
        model = mesh_format.read(path, findings)
        return Source(model, Dialect.LUANTI, path.stat().st_size, digest_on_disk(path) or "")
    document = open_document(path, findings, progress)
    dialect = dialect or _dialect_for(document, path, options)
    rules = RULES[dialect]
    if options.split_groups and rules.has_objects:
        document = split_by_group(document)
    middle = None
    if not rules.is_luanti:
        middle = far_middle(document)
    if middle is not None:
        document = about(document, middle)
    model = build(document, path, dialect, findings, options.skip_invalid)
    if not (model.face_count or len(model.edges) or len(model.points) or model._curves):
        findings.refuse(Code.NO_GEOMETRY, "Nothing in the file can be imported.")
    size = document.content.size
    comments = opening_comments(document.content)
    if not rules.is_luanti:
        return Source(model, dialect, size, comments=comments, document=document, middle=middle)
    return Source(model, dialect, size, _digest(document, path), comments, document)


def _digest(document: Document, path: Path) -> str:
    with document.content.open() as stream:
        return digest_of(blocks_of(stream), path)


def _dialect_for(document: Document, path: Path, options: ImportOptions) -> Dialect:
    """Return the dialect in which to read a file.

    It is Luanti for a file in a mod or without a library, unless it could be no model for the game.
    """
    if mod_folders.mod_around(path):
        return Dialect.LUANTI
    needs_wavefront = (
        options.split_groups
        or document.free_form
        or not len(document.elements.faces.lines)
        or far_middle(document) is not None
    )
    is_general = needs_wavefront or find_libraries(document, path, Findings())
    if is_general:
        return Dialect.WAVEFRONT
    return Dialect.LUANTI
