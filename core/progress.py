"""Reporting how far a long job has got."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[float], None]
"""Is told how much of a job is done, from 0 to 1."""


def no_progress(_done: float) -> None:
    pass


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Return the progress of a part of a job, which runs from `start` to `end` of the whole."""
    return lambda done: progress(start + done * (end - start))
