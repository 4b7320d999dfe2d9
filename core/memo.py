"""Remembering a function's results for as long as one job lasts."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def memo(function: Callable[[*_Arguments], _Result]) -> Callable[[*_Arguments], _Result]:
    """Like `functools.cache`, which takes too long to set up twenty times in each small job."""
    results: dict[tuple[*_Arguments], _Result] = {}

    def remembered(*arguments: *_Arguments) -> _Result:
        if arguments not in results:
            results[arguments] = function(*arguments)
        return results[arguments]

    return remembered
