"""Each command calls the core, prints, and returns the exit status."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ..core import Finding, LoadedMesh, ObjError, Severity, load_as_luanti
from ..core.dialects import RULES
from ..core.findings import Findings
from ..core.jobs import converting
from ..core.jobs.checking import check_file, check_mesh_names, models_under
from ..core.jobs.nodes import registered_in
from ..core.mods.lookup import Lookup
from ..core.options import Output, Space
from .printing import JsonPrinter, TextPrinter


def run_check(options: Namespace) -> int:
    printer = _printer(options)
    folders = [path for path in options.paths if path.is_dir()]
    listings = (models_under(path) if path in folders else [path] for path in options.paths)
    files = list(dict.fromkeys(file for listing in listings for file in listing))
    lookup = _lookup(options)

    def findings() -> Iterator[Finding]:
        for file in printer.progress(files):
            yield from check_file(file, options.dialect, options.target, lookup)
        for folder in folders if RULES[options.dialect].for_the_game else []:
            yield from check_mesh_names(folder, lookup)

    # A Lua file that cannot be read is met once for each model of its mod.
    seen = set()
    for finding in findings():
        if finding not in seen:
            seen.add(finding)
            printer.finding(finding)
    counts = Counter(finding.severity for finding in seen)
    printer.summary(len(files), counts)
    return int(bool(counts[Severity.ERROR] or (options.strict and counts[Severity.WARNING])))


def run_list(options: Namespace) -> int:
    printer, lookup, findings = _printer(options), _lookup(options), Findings()
    definitions = []
    for path in options.paths:
        with suppress(ObjError):
            definitions += registered_in(path, lookup, findings)
    printer.definitions(definitions)
    for finding in findings:
        printer.aside(finding)
    return int(any(finding.severity is Severity.ERROR for finding in findings))


def run_info(options: Namespace) -> int:
    printer = _printer(options)
    status = 0
    for file in options.files:
        try:
            mesh = load_as_luanti(file)
        except ObjError as error:
            mesh = LoadedMesh(error=error.findings[0].message)
        printer.mesh(file, mesh)
        status |= not mesh.loads
    return status


def run_convert(options: Namespace) -> int:
    printer = _printer(options)
    conversion = converting.Conversion(
        source_dialect=options.source_dialect,
        source_target=options.from_target,
        target=options.target,
        space=Space(
            origin=options.origin,
            forward_axis=options.forward_axis,
            up_axis=options.up_axis,
            global_scale=options.global_scale,
            flip_x=options.flip_x,
            flip_v=options.flip_v,
        ),
        output=Output(options.dialect, options.groups, options.triangulate, options.precision),
        skip_invalid=options.skip_invalid,
    )
    try:
        job = converting.convert_to_mod if options.write_mod else converting.convert
        model, findings = job(options.source, options.destination, conversion)
    except ObjError as error:
        model, findings = None, list(error.findings)
    for finding in findings:
        printer.finding(finding)
    printer.written(options.destination, model)
    return int(model is None)


def _lookup(options: Namespace) -> Lookup:
    return Lookup(options.game, run=not options.no_run)


def _printer(options: Namespace) -> JsonPrinter | TextPrinter:
    return JsonPrinter() if options.json else TextPrinter()
