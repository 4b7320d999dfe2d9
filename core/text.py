"""Users' text, made safe for the place where it is shown or stored."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence


def decode(raw: bytes) -> str:
    return raw.decode("utf-8", errors="backslashreplace")


def printable(text: str) -> str:
    """Spell out line breaks, terminal escapes and other characters that would act."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str | bytes, limit: int = 60) -> str:
    """A name or a piece of a line, in quotes, for a message."""
    shown = decode(text[: limit * 4]) if isinstance(text, bytes) else text
    return (
        f'"{shown}"' if len(shown) <= limit else f'"{shown[: limit // 2]}…{shown[-limit // 2 :]}"'
    )


def listed(items: Sequence[str], limit: int = 6) -> str:
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def to_ascii(text: str) -> str:
    """Drop accents, and spell other letters by code point so that names stay distinct."""
    if text.isascii():
        return text
    plain = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(c if c.isascii() else f"u{ord(c):04x}" for c in plain)


def identifier(text: str) -> str:
    """The nearest name that Luanti allows for a mod or an item; empty if there is none."""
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
