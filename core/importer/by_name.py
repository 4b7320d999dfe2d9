"""Importing a node or an entity by its name, and listing what mods register."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from .. import mod_folders
from ..finding_codes import Code
from ..findings import Findings
from ..formats.mesh_formats import SUFFIXES
from ..geometry.coordinate_spaces import from_file
from ..geometry.join_and_split import drop_unused
from ..geometry.node_box_mesh import cuboids
from ..link_findings import report_links_under
from ..mod_reader.definitions import WHOLE_NODE, Definition
from ..mod_reader.lookup import Lookup
from ..mod_reader.tile_definitions import repeated
from ..options import Dialect, OptionError, Target
from ..progress import Progress, no_progress
from ..text import listed, quoted
from .from_file import Imported, boxes_of, prepare_import
from .source_file import ImportOptions
from .tile_images import tiles_for, with_tile_images

_CUBES = ("normal", "allfaces", "allfaces_optional", "liquid")
_SCALED = ("nodebox", "allfaces", "allfaces_optional")
"""The game enlarges these drawtypes by `visual_scale`."""
_GLASS = ("glasslike", "glasslike_framed_optional")
"""These cubes show their first tile on every side."""


def mods_at(path: Path) -> list[Path]:
    """Return the mods in a folder, or else the one that the path lies in."""
    path = mod_folders.absolute(path)
    inside = list(mod_folders.mods_under(path))
    return inside or [*filter(mod_folders.is_mod, path.parents)][:1]


def registered_in(path: Path, lookup: Lookup, findings: Findings) -> list[Definition]:
    """Return the definitions of the mods at a path.

    Without running, only the tables that name a mesh are found, and they have no names.
    """
    if not (mods := mods_at(path)):
        findings.refuse(Code.CANNOT_READ, f"There is no mod at {path}.")
    found: list[Definition] = []
    for mod in mods:
        name = lookup.survey.info(mod).name
        registry = lookup.registry(mod)
        if registry:
            registry.report(name, findings)
        if registry:
            found += registry.of_mod(name)
        else:
            found += lookup.tables_in(mod, findings)
    return found


def can_import(definition: Definition) -> bool:
    if definition.drawtype == "mesh":
        return definition.mesh.lower().endswith(SUFFIXES)
    return definition.target is Target.NODE and definition.drawtype in (*_CUBES, *_GLASS, "nodebox")


def importable_names(folder: Path, lookup: Lookup, findings: Findings) -> list[str]:
    _require_running(lookup)
    names = sorted(
        {each.name for each in registered_in(folder, lookup, findings) if can_import(each)}
    )
    if not names:
        raise OptionError(f"{folder.name} registers nothing that is an OBJ, a node box or a cube")
    return names


def prepare_node(
    folder: Path,
    name: str,
    options: ImportOptions,
    lookup: Lookup,
    progress: Progress = no_progress,
) -> Imported:
    """Prepare the import of a node or an entity by its name.

    It raises `ObjError` or `OptionError`.
    """
    findings = Findings()
    definition, mod = _find(folder, name.strip().strip("\"'").lstrip(":"), lookup, findings)
    if not can_import(definition):
        if definition.mesh:
            what = quoted(definition.mesh)
        else:
            what = f"the kind {quoted(definition.drawtype)}"
        raise OptionError(
            f"{definition.name} is drawn with {what}, not an OBJ, a node box or a cube"
        )
    if definition.mesh:
        if not (file := lookup.media_file(definition.mesh, mod)):
            report_links_under(mod, findings)
            findings.refuse(Code.MISSING_MESH, f"No mod here has {quoted(definition.mesh)}.")
        return prepare_import(file, options, lookup, progress, definition=definition)

    is_node_box = definition.drawtype == "nodebox"
    boxes = definition.drawn_boxes if is_node_box else (WHOLE_NODE,)
    if not boxes or not (model := drop_unused(cuboids(boxes))).face_count:
        findings.refuse(Code.NO_GEOMETRY, f"{definition.name} has no boxes, or they are not known.")
    if definition.size and definition.drawtype in _SCALED:
        model = replace(model, positions=model.positions * definition.size[0])
    tiles = tiles_for(6, definition, findings)
    if definition.drawtype in _GLASS:
        tiles = repeated(tiles[:1], 6)
    if any(tile and tile.extras.get("scale", 1) not in (0, 1) for tile in tiles):
        message = "A tile is spread over several nodes in the game, and is shown whole here."
        findings.add(Code.COMPUTED_IN_LUA, message, topic="spread")
    near = mod / "models" / f"{definition.name.replace(':', '_')}.obj"
    model = replace(
        model, slots=with_tile_images(model.slots, tiles, definition, near, lookup, findings)
    )
    space = options.space
    return Imported(
        near,
        Dialect.LUANTI,
        from_file(model, space),
        space,
        "",
        list(findings),
        definition,
        boxes=boxes_of(definition, space),
        has_file=False,
    )


def _require_running(lookup: Lookup) -> None:
    if not lookup.runs:
        raise OptionError(
            "Names are known only by running a mod; turn on Run Mods in the add-on's preferences"
        )


def _find(folder: Path, name: str, lookup: Lookup, findings: Findings) -> tuple[Definition, Path]:
    _require_running(lookup)
    own = registered_in(folder, lookup, findings)
    mod = mods_at(folder)[0]
    registry = lookup.registry(mod)
    named = [each for each in own if name in (each.name, each.name.partition(":")[2])]
    if registry and not named:
        named = registry.named(name)
    if not named:
        alike = get_close_matches(name, [each.name for each in own], 3)
        hint = ""
        if alike:
            hint = f"; it has {listed(alike)}"
        raise OptionError(f"{folder.name} registers no node or entity named {quoted(name)}{hint}")
    chosen = max(named, key=can_import)
    return chosen, chosen.mod or mod
