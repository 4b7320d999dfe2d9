"""Users' text, made safe for the place where it is shown or stored."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence


def decode(raw: bytes) -> str:
    """Decode UTF-8, and spell bytes that are not valid as backslash escapes."""
    return raw.decode("utf-8", errors="backslashreplace")


def printable(text: str) -> str:
    """Spell out line breaks, terminal escapes and other characters that would act."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str | bytes, limit: int = 60) -> str:
    """Return a name or a piece of a line in quotes, for a message."""
    if isinstance(text, bytes):
        text = decode(text[: limit * 4])
    if len(text) <= limit:
        return f'"{text}"'
    return f'"{text[: limit // 2]}…{text[-limit // 2 :]}"'


def listed(items: Sequence[str], limit: int = 6) -> str:
    """Join the first `limit` items with commas, and say how many more there are."""
    shown = ", ".join(items[:limit])
    if len(items) > limit:
        return f"{shown} and {len(items) - limit:,} more"
    return shown


def plural(count: int, noun: str) -> str:
    """Return the count and the noun, which gets an s unless the count is 1."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {noun}s"


def to_ascii(text: str) -> str:
    """Drop accents, and spell other letters by code point so that names stay distinct."""
    if text.isascii():
        return text
    plain = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(c if c.isascii() else f"u{ord(c):04x}" for c in plain)


def identifier(text: str) -> str:
    """Return the nearest name that Luanti allows for a mod or an item, or "" if there is none."""
    return re.sub(r"[^a-z0-9_]+", "_", to_ascii(text).lower()).strip("_")


def unique_names(names: Iterable[str], tidy: Callable[[str], str] = str) -> list[str]:
    """Tidy each name, and number the later ones of those that come out equal."""
    tidied = [tidy(name) for name in names]
    taken = set(tidied)
    last_number: dict[str, int] = {}
    result = []
    for name in tidied:
        candidate = name
        if name not in last_number:
            last_number[name] = 1
        else:
            while candidate in taken:
                last_number[name] += 1
                candidate = f"{name}_{last_number[name]}"
            taken.add(candidate)
        result.append(candidate)
    return result


def shorten_apart(names: Sequence[str], limit: int) -> list[str]:
    """Fit names into `limit` bytes of UTF-8, keeping the part that tells them apart.

    Exporters build long names from a shared start and a distinct end, so the middle goes.
    """

    def shorten(name: str) -> str:
        raw = name.encode()
        if len(raw) <= limit:
            return name
        head = limit // 4
        return (raw[:head] + b".." + raw[head + 2 - limit :]).decode(errors="ignore")

    return unique_names(names, shorten)


def is_meaningless(name: str) -> bool:
    """Return whether a slot's name says nothing. Exporters number them, or call each a brush."""
    return bool(re.fullmatch(r"(brush)?[\d._ ]*", name, re.IGNORECASE))
