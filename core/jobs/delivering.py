"""Writing plans: each with all its files or none, and each mod's ledger once, at the end."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..files import Replacement, digest_of
from ..findings import Findings
from ..mods.ledger import Ledger
from .exporting import Plan


class Delivery:
    def __init__(self, replacement: Replacement) -> None:
        self._replacement = replacement
        self.ledgers: dict[Ledger, None] = {}

    def write(self, plan: Plan, findings: Findings) -> None:
        """Raises `ObjError`, with nothing changed, for any error in `findings` or in writing."""
        findings.stop_on_error()
        self._replacement.replace(plan.files, findings, make_folders=bool(plan.mod))
        if plan.mod and (plan.generated or plan.mod.ledger.has_conflict):
            self.ledgers[plan.mod.ledger] = None
            for path in plan.generated:
                plan.mod.ledger.record(path, digest_of(plan.files[path], path), plan.path.name)


@contextmanager
def delivery() -> Iterator[Delivery]:
    """If a ledger cannot be written, every file is put back and `ObjError` is raised."""
    with Replacement() as replacement:
        yield (batch := Delivery(replacement))
        replacement.replace({each.path: [each.content()] for each in batch.ledgers}, Findings())
