"""Converting a file: between dialects, between scales, or just into clean text."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.export.mesh_file import check_writable, cut_outside_blender
from ..core.export.snapshot import Converted, Snapshot
from ..core.export.transaction import export_snapshot
from ..core.files import same_file
from ..core.finding_codes import Code
from ..core.findings import Finding, Findings
from ..core.formats.obj.dialects import RULES
from ..core.formats.obj.far_from_origin import about, check_move, far_middle
from ..core.formats.obj.model_builder import label_by_name
from ..core.formats.obj.opening_comments import opening_comments
from ..core.formats.obj.parser import Document
from ..core.formats.obj.reader import build, open_document
from ..core.formats.obj.wavefront.mtl_and_image_output import library_beside
from ..core.formats.obj.wavefront.mtl_lookup import find_libraries
from ..core.formats.obj.wavefront.writer import one_word
from ..core.geometry.coordinate_spaces import inverse, to_file, transform
from ..core.mod_folders import absolute
from ..core.mod_reader.lookup import Lookup
from ..core.mod_writer.texture_files import ImageFiles
from ..core.model import Model
from ..core.options import (
    FOR_NEW_MODELS,
    Dialect,
    ExportOptions,
    Groups,
    OptionError,
    Output,
    Space,
    Target,
)
from ..core.text import decode, listed, quoted
from .mtl_appearance import with_maps_in_the_uvs, with_mtl_appearance

# What exporters call the absence of a material.
_NO_NAME = (b"", b"none", b"(null)")
# Faults of IN's text, which OUT no longer has.
_MENDED = {str(code) for code in Code if code.name.startswith(("GAME_", "CORONA_", "OUTSIDE_"))}


@dataclass(frozen=True)
class Conversion:
    source_dialect: Dialect | None = None
    """None if the user did not say, which reads as Luanti."""
    source_target: Target | None = None
    target: Target | None = None
    space: Space = field(default_factory=Space)
    """Of OUT, against IN in the default space. Its own target is not used."""
    output: Output = field(default_factory=Output)
    skip_invalid: bool = False
    offset: tuple[float, ...] = (0, 0, 0)
    """By which OUT is moved in the end, in its own units."""

    @property
    def spaces(self) -> tuple[Space, Space]:
        """IN's and OUT's."""
        target = self.target or self.source_target or Target.NODE
        return Space(self.source_target or target), replace(self.space, target=target)


@np.errstate(all="ignore")
def convert(source: Path, destination: Path, options: Conversion) -> tuple[Model, list[Finding]]:
    """Convert a file, and return the written model and the findings. Raises `ObjError`."""
    reading = Findings(str(source))
    dialect, output = options.source_dialect or Dialect.LUANTI, options.output
    document, middle = _opened(source, options, reading)
    model = build(document, source, dialect, reading, options.skip_invalid)
    if same_file(source, destination):
        _refuse_losses(document, output, reading)
    if not RULES[output.dialect].has_library:
        model = with_maps_in_the_uvs(model)

    findings = Findings(str(source))
    target = options.target or options.source_target
    before, after = options.spaces
    matrix = to_file(after) @ inverse(to_file(before))
    matrix[:3, 3] += matrix[:3, :3] @ middle + options.offset
    check_move(model, matrix, findings)
    model = transform(model, matrix, flip_v=after.flip_v)

    if not options.source_dialect and same_file(source, destination):
        _refuse_to_drop_names(document, model, output, findings)
    check_writable(model, output, findings)
    libraries = _libraries_to_keep(document, model, source, destination, output)
    if RULES[output.dialect].has_library and not (options.source_dialect or libraries):
        _report_unread_library(document, source, findings)
    converted = Converted(
        is_target_known=bool(target),
        definitions=Lookup().definitions_of(destination, Findings()),
        libraries=libraries,
    )
    comments = opening_comments(document.content)
    snapshot = Snapshot(cut_outside_blender(model, output), comments=comments, converted=converted)
    plan = export_snapshot(snapshot, destination, ExportOptions(after, output), findings)
    remaining = (found for found in reading if found.code not in _MENDED)
    return plan.model, [*remaining, *findings]


@np.errstate(all="ignore")
def convert_to_mod(
    source: Path, destination: Path, options: Conversion
) -> tuple[Model, list[Finding]]:
    """Convert a file, and write a mod around OUT that shows IN's materials."""
    if not options.output.is_luanti:
        raise OptionError("--write-mod needs the Luanti dialect for OUT")
    findings = Findings(str(source))
    if same_file(source, destination):
        message = "The mod's model has no materials of its own, so IN's would be lost."
        findings.add(Code.NAMES_DROPPED, message, remedy="Write to another file.")
    document, middle = _opened(source, options, findings)
    dialect = options.source_dialect or Dialect.WAVEFRONT
    model = build(document, source, dialect, findings, options.skip_invalid)
    check_writable(model, options.output, findings)
    model = with_mtl_appearance(cut_outside_blender(model, options.output))
    before, after = options.spaces
    images = ImageFiles(read=[slot.image for slot in model.slots if slot.image])
    matrix = inverse(to_file(before))
    matrix[:3, 3] += inverse(to_file(after))[:3, :3] @ options.offset + matrix[:3, :3] @ middle
    check_move(model, matrix, findings)
    model = transform(model, matrix)
    snapshot = Snapshot(model, comments=opening_comments(document.content), images=images)
    wanted = ExportOptions(after, options.output, write_mod=True, **FOR_NEW_MODELS)
    plan = export_snapshot(snapshot, absolute(destination), wanted, findings)
    return plan.model, [found for found in findings if found.code not in _MENDED]


def _opened(source: Path, options: Conversion, findings: Findings) -> tuple[Document, Floats]:
    """Return a parsed file, and the place that its positions are counted from.

    That place keeps an offset from losing digits.
    """
    document = open_document(source, findings)
    if any(options.offset) and (middle := far_middle(document)) is not None:
        return about(document, middle), middle
    return document, np.zeros(3)


def _refuse_losses(document: Document, output: Output, findings: Findings) -> None:
    """Refuse a conversion in place that would lose something for good."""
    if findings.warns_of(Code.FAR_AWAY):
        findings.refuse(Code.CANNOT_WRITE, "Converting in place would lose those digits for good.")
    kinds = {statement.keyword for statement in document.free_form}
    keeps_curves = RULES[output.dialect].has_objects and not findings.warns_of(Code.NOT_IMPORTED)
    if b"surf" in kinds or (b"curv" in kinds and not keeps_curves):
        message = "Converting in place would lose the file's curves or surfaces for good."
        findings.add(Code.CANNOT_WRITE, message, remedy="Write to another file.")
        findings.stop_on_error()


def _report_unread_library(document: Document, source: Path, findings: Findings) -> None:
    if libraries := find_libraries(document, source, Findings()):
        message = f"IN is read as the game reads it, without the materials in {libraries[0].name}."
        findings.add(Code.NOT_IMPORTED, message, remedy="To keep them, add --from wavefront.")


def _refuse_to_drop_names(
    document: Document, model: Model, output: Output, findings: Findings
) -> None:
    written = {slot.name or slot.material for slot in model.slots}
    if output.is_luanti and output.groups is Groups.G_USEMTL:
        written |= {slot.material for slot in model.slots}
    names, _ = label_by_name(document.named(b"usemtl"), model.face_sources)
    dropped = [
        name for name in names if name.lower() not in _NO_NAME and decode(name) not in written
    ]
    if dropped:
        shown = listed([quoted(name, 24) for name in dropped])
        message = f"Converting in place would drop the material names {shown} for good."
        findings.refuse(Code.NAMES_DROPPED, message)


def _libraries_to_keep(
    document: Document, model: Model, source: Path, destination: Path, output: Output
) -> list[str] | None:
    """IN's libraries, if a new one would overwrite one of them, and they still serve."""
    is_renamed = any(one_word(slot.name) != slot.name for slot in model.slots)
    if is_renamed or not RULES[output.dialect].has_library:
        return None
    libraries = find_libraries(document, source, Findings())
    if not any(same_file(library, library_beside(destination)) for library in libraries):
        return None
    return [Path(os.path.relpath(library, destination.parent)).as_posix() for library in libraries]
