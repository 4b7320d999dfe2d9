"""Bringing other spellings of `v`, `vt`, `vn` and `f` lines into the plain one, in bulk.

Each function takes whole lines. It must keep a line's meaning or else leave it not plain, since
such a line is then read as it was written.
"""

import re
from collections.abc import Callable
from typing import TypeAlias

Respelling: TypeAlias = Callable[[bytes], bytes]

_BLANKS = bytes.maketrans(b"\t\v\f\r", b"    ")
_COMMENT = re.compile(rb"#(?<=[^\n]#)[^\n]*")
# Each of these would make a number of something that is none.
_FALSE_FRIENDS = re.compile(rb"\+(?![\d.])"), re.compile(rb"\.(?!\d)(?<=[ +-]\.)")
_MISLEADING = (b",", b"F", b"V", b"T", b"N", b"\v", b"\f")


def may_mislead(text: bytes) -> bool:
    """Indentation, tabs between values, +1, .5 and comments after values mislead no reader."""
    has_hidden_vertex = b"\t" in text and b"v\t" in text
    has_comment_on_face = b"#" in text and (b"f " in text or b"f\t" in text)
    return has_hidden_vertex or has_comment_on_face or any(sign in text for sign in _MISLEADING)


def with_plain_blanks(text: bytes) -> bytes:
    text = text.translate(_BLANKS)
    is_indented = text.startswith(b" ") or b"\n " in text
    return b"\n".join(map(bytes.lstrip, text.split(b"\n"))) if is_indented else text


def with_whole_numbers(text: bytes) -> bytes:
    """+1, .5 and 1. in full."""
    for pattern in _FALSE_FRIENDS:
        text = pattern.sub(b"?", text)
    return (
        text.replace(b" +", b" ")
        .replace(b" .", b" 0.")
        .replace(b"-.", b"-0.")
        .replace(b". ", b".0 ")
    )


def _usual(text: bytes) -> bytes:
    text = with_plain_blanks(text).lower().replace(b",", b".")
    return _COMMENT.sub(b"", text) if b"#" in text else text


def _rare(text: bytes) -> bytes:
    # In place of a comma after it, an exponent leaves a number as it is, but spoils an index.
    text = with_plain_blanks(text).replace(b"\n", b" \n").replace(b", ", b"e0 ")
    return with_whole_numbers(_usual(text))


AS_MEANT = (_usual, _rare)
"""For the reader that takes a line as its author meant it, in the order in which to try them."""
