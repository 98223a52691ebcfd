"""Checks the values that users pass in, and those that their games return."""

import os
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

from fewest.util.errors import InputError
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import format_count, quote, unknown_name_error

PathLike: TypeAlias = str | os.PathLike[str]


def require_int(name: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{name}={quote(value)} must be a whole number")
    number: int = value.__index__()
    if number < least:
        raise InputError(f"{name}={number} is too small: the least is {least}")
    if most is not None and number > most:
        written = f"{number:,}" if number < 10 * most else format_count(number)
        raise InputError(f"{name}={written} is too large: the most is {most:,}")
    return number


def require_amount(number: Any, describe: Callable[[], str]) -> Exact:
    """A weight or a cost, made exact. `describe` names it, and is called only for an error."""
    try:
        value = make_exact(number)
    except (ValueError, ZeroDivisionError):
        value = None
    if value is None or value < 0:
        raise InputError(f"{describe()} is {quote(number)}, but must be a number, 0 or more")
    return value


def require_choice(kind: str, name: object, choices: Collection[str]) -> None:
    if not isinstance(name, str) or name not in choices:
        raise unknown_name_error(kind, name, choices)


def require_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{path!r} is not the name of a file")
