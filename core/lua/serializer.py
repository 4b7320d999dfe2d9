"""Python values as Lua literals, which every Lua from 5.1 on reads alike."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ..formats.obj.number_formatting import format_number

Literal: TypeAlias = "str | float | bool | Sequence[Literal] | Mapping[str, Literal]"

_LINE_WIDTH = 80
_KEYWORDS = {
    *("and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if"),
    *("in", "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while"),
}


def to_lua(value: Literal, depth: int = 0) -> str:
    """Return a value as a Lua literal.

    Keys and strings may hold anything.
    """
    if isinstance(value, str):
        return '"' + "".join(map(_escape, value)) + '"'
    if isinstance(value, bool):
        if value:
            return "true"
        return "false"
    if isinstance(value, int | float):
        return format_number(value, 6)
    if isinstance(value, Mapping):
        fields = [f"{_key(key)} = {to_lua(item, depth + 1)}" for key, item in value.items()]
    else:
        fields = [to_lua(item, depth + 1) for item in value]
    one_line = "{" + ", ".join(fields) + "}"
    if depth and len(one_line) <= _LINE_WIDTH and "\n" not in one_line:
        return one_line
    indent = "\t" * depth
    return "{\n" + "".join(f"{indent}\t{field},\n" for field in fields) + indent + "}"


def _key(key: str) -> str:
    if key.isascii() and key.isidentifier() and key not in _KEYWORDS:
        return key
    return f"[{to_lua(key)}]"


def _escape(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if character.isprintable():
        return character
    return "".join(f"\\{byte:03d}" for byte in character.encode(errors="surrogatepass"))
