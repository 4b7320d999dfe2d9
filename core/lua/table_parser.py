"""The table constructors in Lua source. A value that is not a literal is `COMPUTED`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from ..limits import MAX_LUA_DEPTH
from .tokenizer import literal, tokens


class Computed(Enum):
    COMPUTED = "computed"


COMPUTED = Computed.COMPUTED
_Item: TypeAlias = "re.Match[bytes] | Table | Computed"

_CLOSERS = {
    b"{": b"}",
    b"(": b")",
    b"function": b"end",
    b"if": b"end",
    b"do": b"end",
    b"repeat": b"until",
}
_ALL_CLOSERS = frozenset(_CLOSERS.values())
# The longest field that can be literal is `[ key ] = - number`; one more item shows that it is not.
_ITEMS_TO_KEEP = 7


class LuaError(ValueError):
    """The source is not Lua, or is past a limit."""


@dataclass(eq=False)
class Table:
    variable: bytes | None = None
    """This is the variable that the table, or the outermost one around it, is assigned to."""
    fields: dict[str | float, "Value"] = field(default_factory=dict)
    offsets: dict[str | float, int] = field(default_factory=dict)
    """The offsets say where in the source each field ends."""
    end: int = 0
    open_ended: bool = False
    """If true, a call or a computed key may add more items than can be seen."""

    def items(self) -> list["Value"]:
        """Return the values at 1, 2, 3 and so on."""
        values: list[Value] = []
        while len(values) + 1 in self.fields:
            values.append(self.fields[len(values) + 1])
        return values


Value: TypeAlias = str | float | bool | Table | Computed


@dataclass
class _Frame:
    closer: bytes
    table: Table | None
    items: list[_Item] = field(default_factory=list)
    positional: int = 0


def read_tables(source: bytes) -> Iterator[Table]:
    """Yield every table, as it closes.

    Brackets and blocks are followed only to find where fields end.
    """
    stack = [_Frame(b"", None)]
    before = last = b""
    for token in tokens(source):
        text = token[0]
        frame = stack[-1]
        if text in _CLOSERS:
            if len(stack) > MAX_LUA_DEPTH:
                raise LuaError(f"it is nested deeper than the limit of {MAX_LUA_DEPTH}")
            variable = None
            if frame.table:
                variable = frame.table.variable
            elif last == b"=":
                variable = before
            opened = None
            if text == b"{":
                opened = Table(variable)
            stack.append(_Frame(_CLOSERS[text], opened))
        elif text in _ALL_CLOSERS:
            if text != frame.closer:
                raise LuaError(f"its {text.decode()} closes nothing")
            stack.pop()
            if frame.table:
                _end_field(frame, frame.table, token.start())
                frame.table.end = token.end()
                yield frame.table
            _keep(stack[-1], frame.table or COMPUTED)
        elif text in (b'"', b"'"):
            raise LuaError("a string is not closed")
        elif frame.table and text in (b",", b";"):
            _end_field(frame, frame.table, token.start())
        else:
            _keep(frame, token)
        before, last = last, text
    if len(stack) > 1:
        raise LuaError(f"it lacks a closing {stack[-1].closer.decode()}")


def _keep(frame: _Frame, item: _Item) -> None:
    if frame.table and len(frame.items) < _ITEMS_TO_KEEP:
        frame.items.append(item)
    elif frame.table:
        frame.items[-1] = item


def _end_field(frame: _Frame, table: Table, offset: int) -> None:
    items = frame.items
    frame.items = []
    texts = [item[0] if isinstance(item, re.Match) else None for item in items]
    if not items:
        return
    key: Value
    if texts[1:2] == [b"="] and texts[0]:
        key = texts[0].decode(errors="replace")
        items = items[2:]
    elif texts[0] == b"[":
        simple = texts[2:4] == [b"]", b"="]
        key = COMPUTED
        if simple:
            key = _value(items[1:2])
        items = items[4:]
    else:
        frame.positional += 1
        key = frame.positional
        table.open_ended = items[-1] is COMPUTED or texts[-1] == b"..."
    if isinstance(key, str | int | float) and texts[-len(items) :] != [b"nil"]:
        table.fields[key] = _value(items)
        table.offsets[key] = offset
    elif key is COMPUTED:
        table.open_ended = True


def _value(items: list[_Item]) -> Value:
    match items:
        case [Table() as table]:
            return table
        case [re.Match() as token]:
            value = literal(token)
            if value is None:
                return COMPUTED
            return value
        case [re.Match() as sign, re.Match() as token] if sign[0] == b"-":
            number = literal(token)
            if isinstance(number, float):
                return -number
            return COMPUTED
    return COMPUTED
