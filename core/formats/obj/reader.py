"""The entry points for reading a file in a dialect, or as the game does."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ...files import regular_size
from ...finding_codes import Code
from ...findings import Findings
from ...limits import MAX_FILE_BYTES
from ...model import Model
from ...options import Dialect
from ...progress import Progress, no_progress
from ..model_file import reading, refuse_lfs_pointer
from .dialects import RULES
from .far_from_origin import far_middle, report_far
from .luanti import loaded_mesh
from .model_builder import ModelBuilder
from .parser import Content, Document, parse

_MAX_POINTER_BYTES = 1024
_MAX_BYTES_TO_KEEP = 1 << 18

Source: TypeAlias = str | os.PathLike[str] | bytes
"""A file's path, or its content."""


@np.errstate(all="ignore")
def read_obj(
    path: Source, dialect: Dialect | str = Dialect.LUANTI, *, skip_invalid: bool = False
) -> Model:
    """Read a file as its author meant it, in the file's own space.

    Raises `ObjError` where geometry would be guessed or lost. With `skip_invalid`, faces that have
    such an error are left out instead. All else that was found is in the model's `findings`.
    """
    findings = findings_about(path)
    model = build(open_document(path, findings), path, Dialect(dialect), findings, skip_invalid)
    # Only an import or a conversion leaves a library's other materials behind.
    own = (found for found in findings if found.code != str(Code.UNUSED_MATERIAL))
    return replace(model, findings=tuple(own))


@np.errstate(all="ignore")
def load_as_luanti(path: Source) -> loaded_mesh.LoadedMesh:
    """Return the slots that the game's loader makes of a file's raw bytes, or why it refuses.

    Raises `ObjError` only if the file cannot be opened.
    """
    with _opened(path, findings_about(path)) as content, content.open() as stream:
        return loaded_mesh.load(stream.read())


def findings_about(source: Source) -> Findings:
    """Return an empty set of findings that names the source's path, if it has one."""
    if isinstance(source, bytes):
        return Findings(None)
    return Findings(os.fspath(source))


def open_document(source: Source, findings: Findings, progress: Progress = no_progress) -> Document:
    """Open and parse a file. Refuse one that is unreadable or only a Git LFS pointer."""
    with _opened(source, findings) as content:
        if content.size < _MAX_POINTER_BYTES:
            with content.open() as stream:
                refuse_lfs_pointer(stream.read(), findings)
        return parse(content, findings, progress)


def build(
    document: Document, source: Source, dialect: Dialect, findings: Findings, skip_invalid: bool
) -> Model:
    """Return the model that a parsed document means in a dialect."""
    builder = ModelBuilder(document, findings, skip_invalid=skip_invalid)
    path = None if isinstance(source, bytes) else Path(source)
    if (middle := far_middle(document)) is not None:
        report_far(middle, findings)
    return RULES[dialect].read(document, builder, path, findings)


@contextmanager
def _opened(source: Source, findings: Findings) -> Iterator[Content]:
    if isinstance(source, bytes):
        yield Content.of(source)
        return
    path = Path(source)
    with reading(path, findings):
        size = regular_size(path, MAX_FILE_BYTES)
        if size <= _MAX_BYTES_TO_KEEP:
            yield Content.of(path.read_bytes())
        else:
            yield Content(lambda: path.open("rb"), size)


def read_for_luanti(path: Path, findings: Findings) -> Model:
    """Return a file's model with the game's slots, leaving out the faces that have an error."""
    return build(open_document(path, findings), path, Dialect.LUANTI, findings, skip_invalid=True)
