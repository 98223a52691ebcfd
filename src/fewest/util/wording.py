"""Pieces of messages: quotes, lists, counts and sizes."""

import math
from collections.abc import Iterable, Sequence

from fewest.util.errors import InputError
from fewest.util.numbers import Exact, format_exact

MAX_LISTED = 30  # groups, and names in each

MAX_QUOTE_LENGTH = 60
MAX_NAMES_COMPARED = 50_000
BYTE_UNITS = {"bytes": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12}


def quote(value: object) -> str:
    """Someone's input, on one line and short enough to read."""
    return repr(shorten(str(value), MAX_QUOTE_LENGTH))


def shorten(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[:max_length] + "..."


def capitalize(text: str) -> str:
    """Unlike `str.capitalize`, it leaves all but the first letter alone."""
    return text[:1].upper() + text[1:]


def make_printable(text: str) -> str:
    """Escapes whatever could break a line or steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def join_names(names: Iterable[str], max_names: int = 12) -> str:
    """Names with commas between them, cut short if there are many."""
    every = list(names)
    joined = ", ".join(every[:max_names])
    if len(every) > max_names:
        return f"{joined} and {len(every) - max_names:,} more"
    return joined


def format_count(count: int) -> str:
    """As 40,320 or 2.7e32."""
    if count < 10**15:
        return f"{count:,}"
    exponent = math.log10(count)
    return f"{10 ** (exponent % 1):.1f}e{int(exponent)}"


def pluralize(count: Exact, noun: str) -> str:
    """As 1 guess or 1,296 guesses."""
    if count == 1:
        return f"1 {noun}"
    number = format_count(count) if isinstance(count, int) else format_exact(count)
    return f"{number} {make_plural(noun)}"


def make_plural(noun: str) -> str:
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy")):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith("s") else f"{noun}s"


def format_bytes(count: int) -> str:
    """As 25 MB."""
    for unit, size in BYTE_UNITS.items():
        if count < 999 * size:
            return f"{count / size:.3g} {unit}"
    return f"{format_count(count)} bytes"


def unknown_name_error(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones. It suggests the nearest."""
    import difflib

    names = list(known)
    by_lower_case = {each.lower(): each for each in names[:MAX_NAMES_COMPARED]}
    matches = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    if matches:
        hint = f"did you mean {quote(by_lower_case[matches[0]])}?"
    elif names:
        hint = f"choose from {join_names(names)}"
    else:
        hint = "there are none"
    return InputError(f"unknown {kind} {quote(name)}; {hint}")


def list_groups(heading: str, groups: Sequence[Sequence[str]]) -> list[str]:
    """A line for each of the first few, and none at all if there are no groups."""
    lines = [f"  {join_names(names, MAX_LISTED)}" for names in groups[:MAX_LISTED]]
    if len(groups) > MAX_LISTED:
        lines.append(f"  and {len(groups) - MAX_LISTED:,} more groups")
    return [heading, *lines] if groups else []
