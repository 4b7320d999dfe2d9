"""What the game loads from some files, with the tiles that their mods give them."""

from collections.abc import Sequence
from pathlib import Path

from ..core.checks.visibility import skins_of
from ..core.findings import Findings, ObjError
from ..core.formats.any_format import load
from ..core.importer.from_file import choose_definition
from ..core.mod_reader.lookup import Lookup
from ..core.render.model_views import figure_of
from ..core.render.rasterizer import Figure


def figure_for(
    file: Path, lookup: Lookup, name: str = "", others: Sequence[Path] = ()
) -> Figure | str:
    """Return a file's figure, or why the game refuses the file.

    A file in no mod gets the tiles of its other version. One that moves is in its first frame.
    """
    used = (
        (path, lookup.definitions_of(path, Findings(), with_skins=True)) for path in (file, *others)
    )
    path, definitions = next((pair for pair in used if pair[1]), (file, []))
    definition = choose_definition(definitions, name, path, Findings())
    try:
        mesh, _ = load(file, definition.target if definition else None)
    except ObjError as error:
        return error.findings[0].message.rstrip(".")
    if mesh.error:
        return mesh.error
    skins = skins_of(definition, len(mesh.slots), path, lookup)
    if definition and definition.size:
        return figure_of(mesh, skins, definition.size)
    return figure_of(mesh, skins)
