"""Remembering a function's results for as long as one job lasts."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def memo(function: _Function) -> _Function:
    """Like `functools.cache`, which takes too long to set up twenty times in each small job."""
    results: dict[tuple[Any, ...], Any] = {}

    def remembered(*arguments: Any) -> Any:
        if arguments not in results:
            results[arguments] = function(*arguments)
        return results[arguments]

    return cast(_Function, remembered)
