"""What is wrong in mods' definitions and media, whatever their models' files hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path

from ..core.engine.limits import ENTITY_BOX_REACH, MAX_NODE_SLOTS, NODE_BOX_REACH
from ..core.files import digest_on_disk
from ..core.finding_codes import Code, Severity
from ..core.findings import Finding, Findings
from ..core.formats.mesh_formats import SUFFIXES, format_of
from ..core.formats.model_file import LFS_POINTER
from ..core.importer.tile_images import report_skipped, report_texture
from ..core.mod_reader.definitions import Definition
from ..core.mod_reader.lookup import Lookup
from ..core.options import Target
from ..core.text import listed, quoted
from ..core.textures.texture_modifiers import TextureError

# How each format that the game reads starts, where it has one way to.
_SIGNATURES = {".obj": b"", ".b3d": b"BB3D", ".x": b"xof ", ".gltf": b"", ".glb": b"glTF"}
_IMAGE_SUFFIXES = (".png", ".jpg", ".tga")


def check_mod(mod: Path, lookup: Lookup) -> Iterator[Finding]:
    """Return the findings about a mod's definitions, and the meshes and textures that they name."""
    findings = Findings()
    name = lookup.survey.info(mod).name
    registry = lookup.registry(mod, only_meshes=True)
    registered = []
    if registry:
        registered = [each for each in registry.of_mod(name, with_mesh=True) if each.mesh]
    if registry:
        registry.report(name, findings)
    seen: set[str] = set()
    for definition in registered:
        _check_mesh(definition, mod, lookup, findings, is_sure=True)
        _check_fields(definition, findings)
        if (look := repr((definition.tiles, definition.palette, definition.mesh))) not in seen:
            seen.add(look)
            _check_textures(definition, mod, lookup, findings)
    names = {each.mesh for each in registered}
    for table in lookup.tables_in(mod, findings):
        # `mesh` is also a word for wire netting, or a name that gets its ending later.
        if table.mesh not in names and Path(table.mesh).suffix.lower() in _SIGNATURES:
            _check_mesh(
                table, mod, lookup, findings, is_sure=not (registry and registry.ran_whole(name))
            )
    return iter(findings)


def check_media_names(mods: Sequence[Path], lookup: Lookup) -> Iterator[Finding]:
    """Return a finding for each file name that several mods use.

    Media share one namespace, so of two files with one name the game shows only one.
    """
    holders: dict[tuple[object, str], list[tuple[Path, Path]]] = {}
    for mod in mods:
        for name, file in lookup.media(mod).items():
            if name.endswith((*_SIGNATURES, *_IMAGE_SUFFIXES)):
                holders.setdefault((lookup.around(mod), name), []).append((mod, file))
    findings = Findings()
    for (_, name), owners in holders.items():
        if len(owners) < 2:
            continue
        infos = [lookup.survey.info(mod) for mod, _ in owners]
        are_equal = len({digest_on_disk(file) for _, file in owners}) == 1
        # A mod that loads after another may well mean to override it.
        is_meant = all(
            a.name in b.depends | b.optional or b.name in a.depends | a.optional
            for a, b in combinations(infos, 2)
        )
        kind = "different files"
        if are_equal:
            kind = "equal files"
        message = f"Mods have {kind} named {quoted(name)}: {listed([info.name for info in infos])}."
        severity = None
        if are_equal or is_meant:
            severity = Severity.NOTE
        findings.add(Code.SAME_MEDIA_NAME, message, file=str(owners[-1][1]), severity=severity)
    return iter(findings)


def _check_mesh(
    definition: Definition, mod: Path, lookup: Lookup, findings: Findings, *, is_sure: bool
) -> None:
    """Report a mesh that is missing or cannot load.

    Unless it `is_sure`, the table may never be registered as it stands.
    """
    name = definition.mesh
    severity = None
    if not is_sure:
        severity = Severity.NOTE
    add = partial(findings.add, at=definition.line, file=str(definition.file), topic=name)
    if not (file := lookup.media_file(name, mod)):
        alike = [each for each in lookup.all_media(mod) if each.lower() == name.lower()]
        absent = []
        if not alike:
            absent = sorted(lookup.absent_dependencies(mod))
        message = f"No file is named {quoted(name)}, so the game has no model to show"
        if absent:
            message += f", unless {listed(absent)} has it."
        else:
            message += "."
        remedy = None
        if alike:
            remedy = f"The case matters, so write {quoted(alike[0])}."
        if absent and not severity:
            severity = Severity.WARNING
        add(Code.MISSING_MESH, message, severity=severity, remedy=remedy)
    elif reason := _why_it_cannot_load(file):
        add(Code.BAD_MESH, f"The game cannot load {quoted(name)}: {reason}.", severity=severity)


def _why_it_cannot_load(file: Path) -> str:
    """Return why the game cannot load a mesh file, or an empty string.

    An OBJ file has checks of its own.
    """
    if (signature := _SIGNATURES.get(file.suffix)) is None:
        return "it reads only .obj, .b3d, .x, .gltf and .glb"
    start = b""
    with suppress(OSError):
        if signature and file.is_file():
            with file.open("rb") as stream:
                start = stream.read(len(LFS_POINTER))
    if start == LFS_POINTER:
        return "it is only a Git LFS pointer"
    if start.startswith(signature):
        return ""
    return "it is not of the format that its name says"


def _check_fields(definition: Definition, findings: Findings) -> None:
    name = quoted(definition.name)
    line = definition.line
    file = str(definition.file)
    if not definition.has_light and not definition.glows:
        message = f"{name} lets no light in, so it is black where smooth lighting is off."
        findings.add(Code.NO_LIGHT, message, line, file=file, topic=line)
    is_entity = definition.target is Target.ENTITY
    limit = ENTITY_BOX_REACH if is_entity else NODE_BOX_REACH
    for kind, boxes in (
        ("collision", definition.collision_boxes),
        ("selection", definition.selection_boxes),
    ):
        if (reach := max((abs(side) for box in boxes for side in box), default=0)) > limit + 0.01:
            # The game looks for a node's selection box as far as any node has one.
            is_missed = (kind == "selection") == is_entity and definition.is_solid
            message = f"The {kind} box of {name} reaches {reach:.3g} nodes, past ±{limit}."
            remedy = "Keep it within that, or make the model of several nodes."
            severity = None
            if not is_missed:
                severity = Severity.NOTE
            findings.add(
                Code.BOX_TOO_LARGE,
                message,
                line,
                file=file,
                topic=(line, kind),
                severity=severity,
                remedy=remedy,
            )


def _check_textures(definition: Definition, mod: Path, lookup: Lookup, findings: Findings) -> None:
    near = mod / "models" / "any"
    for number, tile in enumerate(definition.tiles):
        if not (tile and tile.expression):
            continue
        tile_renderer = lookup.tile_renderer(near)
        try:
            if not tile_renderer.tinted_file(tile_renderer.colored(tile, definition)):
                tile_renderer.pixels(tile, definition.alpha)
        except TextureError as error:
            if number < _slot_count(definition, mod, lookup):
                report_texture(tile, error, definition, near, lookup, findings)
        report_skipped(tile_renderer, definition, findings)


def _slot_count(definition: Definition, mod: Path, lookup: Lookup) -> int:
    """Return the number of slots of a definition's mesh.

    A tile that no slot uses cannot be missed.
    """
    file = lookup.media_file(definition.mesh, mod)
    if file and file.suffix in SUFFIXES:
        with suppress(ValueError):
            return len(format_of(file).read(file, Findings()).slots)
    if definition.target is Target.NODE:
        return MAX_NODE_SLOTS
    return len(definition.tiles)
