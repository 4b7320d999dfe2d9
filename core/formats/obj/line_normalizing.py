"""Bringing other spellings of `v`, `vt`, `vn` and `f` lines into the plain one, in bulk.

Each function takes whole lines. It must keep a line's meaning or else leave it not plain, since
such a line is then read as it was written.
"""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Respelling: TypeAlias = Callable[[bytes], bytes]

_BLANKS = bytes.maketrans(b"\t\v\f\r", b"    ")
_COMMENT = re.compile(rb"#(?<=[^\n]#)[^\n]*")
# Each of these would make a number of something that is none.
_FALSE_FRIENDS = re.compile(rb"\+(?![\d.])"), re.compile(rb"\.(?!\d)(?<=[ +-]\.)")
_MISLEADING = (b",", b"F", b"V", b"T", b"N", b"\v", b"\f")


def has_pair(text: bytes, pair: bytes) -> bool:
    """As `pair in text`, which is ten times slower where its two bytes are common."""
    if pair[:1] not in text:
        return False
    each = np.frombuffer(text, np.uint8)
    return bool(((each[:-1] == pair[0]) & (each[1:] == pair[1])).any())


def _replaced(text: bytes, pair: bytes, new: bytes) -> bytes:
    return text.replace(pair, new) if has_pair(text, pair) else text


def may_mislead(text: bytes) -> bool:
    """Indentation, tabs between values, +1, .5 and comments after values mislead no reader."""
    has_hidden_vertex = b"\t" in text and has_pair(text, b"v\t")
    has_comment_on_face = b"#" in text and (has_pair(text, b"f ") or has_pair(text, b"f\t"))
    return has_hidden_vertex or has_comment_on_face or any(sign in text for sign in _MISLEADING)


def with_plain_blanks(text: bytes) -> bytes:
    text = text.translate(_BLANKS)
    is_indented = text.startswith(b" ") or has_pair(text, b"\n ")
    return b"\n".join(map(bytes.lstrip, text.split(b"\n"))) if is_indented else text


def with_whole_numbers(text: bytes) -> bytes:
    """+1, .5 and 1. in full."""
    for pattern in _FALSE_FRIENDS:
        text = pattern.sub(b"?", text)
    for pair, new in ((b" +", b" "), (b" .", b" 0."), (b"-.", b"-0."), (b". ", b".0 ")):
        text = _replaced(text, pair, new)
    return text


def _usual(text: bytes) -> bytes:
    text = with_plain_blanks(text).lower().replace(b",", b".")
    return _COMMENT.sub(b"", text) if b"#" in text else text


def _rare(text: bytes) -> bytes:
    # In place of a comma after it, an exponent leaves a number as it is, but spoils an index.
    text = _replaced(with_plain_blanks(text).replace(b"\n", b" \n"), b", ", b"e0 ")
    return with_whole_numbers(_usual(text))


AS_MEANT = (_usual, _rare)
"""For the reader that takes a line as its author meant it, in the order in which to try them."""
