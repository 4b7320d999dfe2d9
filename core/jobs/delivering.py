"""Writing plans: each with all its files or none; and at the end, each mod's index and ledger."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..files import Replacement, digest_of, digest_on_disk, is_file, read_limited
from ..findings import Findings
from ..limits import MAX_LUA_BYTES
from ..mod_writer.aliases import Entries, entity_names, hand_over, item_names
from ..mod_writer.index import index_files
from ..mod_writer.mod import INDEX, ModFolder
from ..mods import layout
from .exporting import Plan


class Delivery:
    def __init__(self, replacement: Replacement, is_open: Callable[[Path], bool]) -> None:
        self._replacement, self._is_open = replacement, is_open
        self._mods: dict[Path, ModFolder] = {}
        self._leftovers: dict[Path, dict[Path, str]] = {}
        """For each mod, the files that no model needs any more, with their digests."""

    def write(self, plan: Plan, findings: Findings) -> None:
        """Raises `ObjError`, with nothing changed, for any error in `findings` or in writing."""
        findings.stop_on_error()
        self._replacement.replace(plan.files, findings, make_folders=bool(plan.mod))
        if not (mod := plan.mod):
            return
        ledger, model, record = mod.ledger, plan.path.name, plan.record
        self._mods[mod.root] = mod
        if record.upgrades_init:
            mod.mods.code_by_hand.cache_clear()
            ledger.models.setdefault(
                Path(record.upgrades_init["file"]).stem + ".obj",
                {"entries": [record.upgrades_init]},
            )
        for path, label in record.uses.items():
            digest = plan.digest(path) if path in plan.files else None
            ledger.record(path, digest, model, label)
        self._leave(mod, model, keeping=[*record.uses, *record.borrowed])
        if record.entries:
            hand_over(ledger, ledger.models.get(model, {}).get("entries", ()), record.entries)
            digest = plan.digest(plan.path)
            ledger.models[model] = {"sha256": digest, "entries": list(record.entries)}

    def retire(self, mod: ModFolder, successor: str | None) -> None:
        """Take out the model of `mod`, which was deleted, or has been renamed to `successor`."""
        ledger, model = mod.ledger, mod.model.name
        self._mods.setdefault(mod.root, mod)
        record = ledger.models.pop(model, {})
        hand_over(
            ledger,
            record.get("entries", ()),
            ledger.models.get(successor or "", {}).get("entries", ()),
        )
        self._leave(mod, model, keeping=())
        self._leftovers[mod.root][mod.model] = record.get("sha256", "")

    def finish(self) -> None:
        for root, mod in self._mods.items():
            ledger, files = mod.ledger, {}
            if ledger.models or is_file(root / INDEX):
                _drop_aliases_in_use(mod)
                wanted = index_files(root, ledger, mod.mods.code_by_hand(root))
                files = {path: text for path, text in wanted.items() if ledger.wants(path, text)}
            for path, content in files.items():
                ledger.record(path, digest_of([content], path), "")
            self._replacement.replace(
                {path: [text] for path, text in files.items()}, Findings(), make_folders=True
            )
            self._clean_up(mod)
            if digest_on_disk(ledger.path) != digest_of([content := ledger.content()], ledger.path):
                self._replacement.replace({ledger.path: [content]}, Findings())

    def _leave(self, mod: ModFolder, model: str, keeping: Sequence[Path]) -> None:
        self._leftovers.setdefault(mod.root, {}).update(mod.ledger.release(model, keeping))

    def _clean_up(self, mod: ModFolder) -> None:
        """Only what we wrote, nobody changed, no Lua names, and the scene does not use."""
        leftovers = self._leftovers[mod.root]
        unchanged = [
            path
            for path, digest in leftovers.items()
            if digest_on_disk(path) == digest
            and not (mod.ledger.users_of(path) or self._is_open(path))
        ]
        for is_lua in (True, False):  # a generated file that goes no longer names its media
            chosen = [path for path in unchanged if (path.suffix == ".lua") == is_lua]
            code = _all_code(mod.root) if chosen else b""
            for path in (each for each in chosen if each.name.encode() not in code):
                self._replacement.remove(path)
                mod.ledger.forget(path)


def _drop_aliases_in_use(mod: ModFolder) -> None:
    entries: Entries = [entry for model in mod.ledger.models.values() for entry in model["entries"]]
    for aliases, names in (
        (mod.ledger.aliases, item_names),
        (mod.ledger.former_entities, entity_names),
    ):
        for name in names(entries) if aliases else ():
            aliases.pop(name, None)


def _all_code(root: Path) -> bytes:
    sources = []
    for file in layout.files_under(root, ".lua"):
        with suppress(OSError):
            sources.append(read_limited(file, MAX_LUA_BYTES))
    return b"".join(sources)


@contextmanager
def delivery(is_open: Callable[[Path], bool] = lambda _: False) -> Iterator[Delivery]:
    """If an index or a ledger cannot be written, all is put back and `ObjError` is raised."""
    with Replacement() as replacement:
        yield (batch := Delivery(replacement, is_open))
        batch.finish()
