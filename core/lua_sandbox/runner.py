"""Starting the child process, watching it, and going on without a mod that brings it down."""

import json
import marshal
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..files import stamp_of
from ..limits import MAX_MOD_FILE_BYTES, MAX_MOD_MEMORY, MAX_MOD_SECONDS, MAX_RUN_SECONDS

UNKNOWN = "\x1a"
"""This character stands in a value, or in a part of one, that a mod got from something absent."""

# A mod that is stuck inside one of Lua's own functions cannot be stopped from within.
_SILENT_SECONDS = 2 * MAX_MOD_SECONDS
_CHILD = Path(__file__).with_name("child_process.py")
_MAX_KEPT = 8
# What `lua/host.lua` gives as the running mod while it spawns entities.
_SPAWNING = "(spawning)"


class Problem(NamedTuple):
    kind: str
    """The kind is `error`, `outside`, `time`, `memory` or `crash`."""
    mod: str
    """The name is empty if no mod could be run at all."""
    text: str = ""


@dataclass(frozen=True)
class Run:
    lines: Sequence[bytes]
    """Each line is a definition in JSON. A game has thousands, of which an import needs a few."""
    problems: Sequence[Problem]
    stamps: Mapping[str, object]
    """There is a stamp for each file and folder that the mods looked at."""


_kept: dict[str, Run] = {}


@cache
def can_run() -> bool:
    return find_spec("lupa") is not None


def run_mods(
    mods: Mapping[str, Path], settings: Mapping[str, str], game: str, only_meshes: bool
) -> Run:
    """Run mods in the given order.

    The result is kept until a file that they read changes.
    """
    request: dict[str, Any] = {
        "mods": [(name, str(folder)) for name, folder in mods.items()],
        "game": game,
    }
    request |= {"settings": list(settings.items()), "only_meshes": only_meshes}
    key = repr(request)
    run = _kept.pop(key, None)
    if not run or any(stamp_of(path) != stamp for path, stamp in run.stamps.items()):
        run = _run_afresh(request)
    if run.stamps:
        _kept[key] = run
    if len(_kept) > _MAX_KEPT:
        del _kept[next(iter(_kept))]
    return run


def _run_afresh(request: dict[str, Any]) -> Run:
    stopped: list[Problem] = []
    request = request | {"spawns": True}
    deadline = time.monotonic() + MAX_RUN_SECONDS
    while time.monotonic() < deadline:
        try:
            lines, hung = _attempt(request | {"skipped": [each.mod for each in stopped]}, deadline)
        except OSError as error:
            return Run((), [Problem("crash", "", str(error.strerror))], {})
        events = [_parsed(line) for line in lines if not line.startswith(b'{"name"')]
        problems = [Problem(e["problem"], e["mod"], e["text"]) for e in events if _is_problem(e)]
        if events and "seen" in events[-1]:
            folders = [Path(dict(request["mods"])[each.mod]) for each in stopped]
            theirs = (str(file) for folder in folders for file in folder.rglob("*.lua"))
            seen = os.fsdecode(bytes.fromhex(events[-1]["seen"])).split("\0")
            stamps = {path: stamp_of(path) for path in (*seen, *theirs)}
            definitions = [line for line in lines if line.startswith(b'{"name"')]
            return Run(definitions, [*stopped, *problems], stamps)
        culprit = next((each["running"] for each in reversed(events) if "running" in each), "")
        if culprit == _SPAWNING:
            # What the mods register is still worth having.
            request["spawns"] = False
            continue
        is_out_of_memory = any(problem.kind == "memory" for problem in problems)
        if is_out_of_memory:
            kind = "memory"
        elif hung:
            kind = "time"
        else:
            kind = "crash"
        stopped.append(Problem(kind, culprit))
        if not culprit:
            return Run((), stopped, {})
    return Run((), [*stopped, Problem("time", "")], {})


def _attempt(request: dict[str, Any], deadline: float) -> tuple[list[bytes], bool]:
    """Return what the child printed, and whether it had to be stopped."""
    lupa: Any = find_spec("lupa")
    limits = {
        "lupa": list(lupa.submodule_search_locations),
        "memory": MAX_MOD_MEMORY,
        "file_bytes": MAX_MOD_FILE_BYTES,
        "patience": MAX_MOD_SECONDS,
        "seconds": MAX_RUN_SECONDS,
    }
    # Files and not pipes: on Windows, reading a pipe with a time limit takes a thread.
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as answer:
        question.write(marshal.dumps(request | limits))
        question.seek(0)
        child = subprocess.Popen(
            [sys.executable, "-I", "-S", "-B", _CHILD],
            stdin=question,
            stdout=answer,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            has_ended = _wait(child, answer, deadline)
        finally:
            child.kill()
            child.wait()
        answer.seek(0)
        return answer.read().split(b"\n")[:-1], not has_ended


def _wait(child: subprocess.Popen[bytes], answer: IO[bytes], deadline: float) -> bool:
    size = 0
    last_heard = time.monotonic()
    while time.monotonic() < min(last_heard + _SILENT_SECONDS, deadline):
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
            return True
        new_size = os.fstat(answer.fileno()).st_size
        if new_size != size:
            size = new_size
            last_heard = time.monotonic()
    return False


def _is_problem(event: dict[str, Any]) -> bool:
    return all(isinstance(event.get(key), str) for key in ("problem", "mod", "text"))


def _parsed(line: bytes) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return dict(json.loads(line.decode(errors="replace")))
    return {}
