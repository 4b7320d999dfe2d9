"""Bulk conversion of other spellings of `v`, `vt`, `vn` and `f` lines into the plain one.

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
_STRAY_SIGNS_AND_DOTS = re.compile(rb"\+(?![\d.])"), re.compile(rb"\.(?!\d)(?<=[ +-]\.)")
_MISLEADING = (b",", b"F", b"V", b"T", b"N", b"\v", b"\f")


def has_pair(text: bytes, pair: bytes) -> bool:
    """Tell whether the text contains these two bytes in a row.

    `pair in text` is ten times slower where the two bytes are common.
    """
    if pair[:1] not in text:
        return False
    each = np.frombuffer(text, np.uint8)
    return bool(((each[:-1] == pair[0]) & (each[1:] == pair[1])).any())


def _replaced(text: bytes, pair: bytes, new: bytes) -> bytes:
    if has_pair(text, pair):
        return text.replace(pair, new)
    return text


def may_mislead(text: bytes) -> bool:
    """Tell whether another reader might take these lines differently.

    Indentation, tabs between values, +1, .5 and comments after values mislead no reader.
    """
    has_hidden_vertex = b"\t" in text and has_pair(text, b"v\t")
    has_comment_on_face = b"#" in text and (has_pair(text, b"f ") or has_pair(text, b"f\t"))
    return has_hidden_vertex or has_comment_on_face or any(sign in text for sign in _MISLEADING)


def with_plain_blanks(text: bytes) -> bytes:
    """Return the text without indentation, and with a space for every other kind of blank."""
    text = text.translate(_BLANKS)
    is_indented = text.startswith(b" ") or has_pair(text, b"\n ")
    if is_indented:
        return b"\n".join(map(bytes.lstrip, text.split(b"\n")))
    return text


def with_whole_numbers(text: bytes) -> bytes:
    """Return the text with numbers such as +1, .5 and 1. spelled as 1, 0.5 and 1.0."""
    for pattern in _STRAY_SIGNS_AND_DOTS:
        text = pattern.sub(b"?", text)
    for pair, new in ((b" +", b" "), (b" .", b" 0."), (b"-.", b"-0."), (b". ", b".0 ")):
        text = _replaced(text, pair, new)
    return text


def _respell_common(text: bytes) -> bytes:
    text = with_plain_blanks(text).lower().replace(b",", b".")
    if b"#" in text:
        return _COMMENT.sub(b"", text)
    return text


def _respell_rare(text: bytes) -> bytes:
    # In place of a comma after it, an exponent leaves a number as it is, but spoils an index.
    text = _replaced(with_plain_blanks(text).replace(b"\n", b" \n"), b", ", b"e0 ")
    return with_whole_numbers(_respell_common(text))


AS_MEANT = (_respell_common, _respell_rare)
"""The respellings that take a line as its author meant it, in the order in which to try them."""
