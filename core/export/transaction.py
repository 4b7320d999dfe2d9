"""Writing the plans of one export: all of their files, or none."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..atomic_write import Replacement
from ..findings import Findings
from ..mod_reader.lookup import Lookup
from ..mod_writer.mod_update import ModUpdate
from ..mod_writer.open_mod import Mod, OpenMods
from ..options import ExportOptions
from .plan import Plan, plan_export
from .snapshot import Snapshot


class Transaction:
    """Collects plans, and changes no file until `commit`."""

    def __init__(self, stack: ExitStack, mods: OpenMods, *, dry_run: bool) -> None:
        self._dry_run = dry_run
        self.mods = mods
        self._stack = stack
        self._updates: dict[Path, ModUpdate] = {}
        self._loose = stack.enter_context(Replacement())

    def update_of(self, mod: Mod) -> ModUpdate:
        if mod.root not in self._updates:
            self._updates[mod.root] = ModUpdate(mod)
        return self._updates[mod.root]

    def add(self, plan: Plan, findings: Findings, model_id: str = "") -> None:
        """Take a plan in. Raises `ObjError`, and leaves it out, if `findings` hold an error."""
        findings.stop_on_error()
        if plan.in_mod:
            self.update_of(plan.in_mod.mod).add(plan.path, plan.mod_files, model_id)
            plan.in_mod.mod.pending.update(plan.repainted)
        elif not self._dry_run:
            self._loose.write(plan.files_to_write, findings)

    def commit(
        self, findings: Findings, is_in_use: Callable[[Path], bool] = lambda _: False
    ) -> None:
        """Write everything. Raises `ObjError`. `is_in_use` spares a leftover from deletion."""
        for update in self._updates.values():
            update.finish(findings, is_in_use, overwrite=self.mods.overwrite)
        findings.stop_on_error()
        self._loose.commit(findings)
        for mod in (update.mod for update in self._updates.values()):
            replacement = self._stack.enter_context(Replacement(mod.root))
            for path, content in mod.pending.items():
                if content is None:
                    replacement.remove(path)
                else:
                    replacement.write({path: [content]}, findings)
            replacement.commit(findings)


@contextmanager
def transaction(lookup: Lookup | None = None, *, dry_run: bool = False) -> Iterator[Transaction]:
    """Hold the mods' locks, unless nothing will be written. An error puts every file back."""
    with ExitStack() as stack:
        yield Transaction(stack, OpenMods(lookup, None if dry_run else stack), dry_run=dry_run)


def export_snapshot(
    snapshot: Snapshot, path: Path, options: ExportOptions, findings: Findings
) -> Plan:
    """Plan and write one model that does not come from Blender. Raises `ObjError`."""
    with transaction() as files:
        plan = plan_export(snapshot, path, options, files.mods, findings)
        files.add(plan, findings)
        files.commit(findings)
    return plan
