"""Lua source as tokens, without comments."""

import re
from collections.abc import Iterator

from ..text import decode

# A long string or comment that is never closed runs to the end, so that no search is made twice.
# A quote that is never closed comes out as a symbol.
_TOKEN = re.compile(
    rb"""--\[(?P<c>=*+)\[.*?(?:\](?P=c)\]|\Z) | --[^\r\n]*+
    | (?P<name>[A-Za-z_]\w*+)
    | (?P<string>"(?:[^"\\\r\n]++|\\z\s*+|\\\r\n|\\.)*+"|'(?:[^'\\\r\n]++|\\z\s*+|\\\r\n|\\.)*+')
    | (?P<long>\[(?P<s>=*+)\[(?:\r?\n)?(?P<content>.*?)(?:\](?P=s)\]|\Z))
    | (?P<number>\.?\d(?:[eEpP][-+]|[\w.])*+)
    | (?P<symbol>[=~<>]=|\.\.\.?|[!-~])
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"\\(?:(\d{1,3})|x([\da-fA-F]{2})|(z\s*+)|(.))", re.DOTALL)
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def tokens(source: bytes) -> Iterator[re.Match[bytes]]:
    """Return the tokens of Lua source.

    Each match's `lastgroup` is its kind: name, string, long, number or symbol.
    """
    return (match for match in _TOKEN.finditer(source) if match.lastgroup not in (None, "c"))


def literal(token: re.Match[bytes]) -> str | float | bool | None:
    """Return the value of a token, if it is a literal."""
    text = token[0]
    match token.lastgroup:
        case "string":
            return decode(_ESCAPE.sub(_unescape, text[1:-1]))
        case "long":
            return decode(token["content"])
        case "number":
            try:
                if b"x" in text.lower():
                    return float.fromhex(text.decode())
                return float(text)
            except (ValueError, OverflowError):
                return None
    return {b"true": True, b"false": False}.get(text)


def _unescape(match: re.Match[bytes]) -> bytes:
    decimal, hexadecimal, skipped, character = match.groups()
    if skipped:
        return b""
    if character:
        return bytes([_CONTROLS.get(character[0], character[0])])
    if decimal:
        return bytes([int(decimal) % 256])
    return bytes([int(hexadecimal, 16)])
