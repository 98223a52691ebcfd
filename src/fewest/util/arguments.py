"""Checks what users give: arguments, the values that their games return, and exceptions in their code."""

import linecache
import os
from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from types import FrameType
from typing import Any, ParamSpec, TypeAlias, TypeVar

from fewest.util.errors import FewestError, InputError
from fewest.util.numbers import Exact, make_exact
from fewest.util.wording import format_count, quote, shorten, unknown_name_error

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


P = ParamSpec("P")
T = TypeVar("T")
PACKAGE = str(Path(__file__).parent.parent) + os.sep


def reporting_user_errors(function: Callable[P, T]) -> Callable[P, T]:
    """The user's exception stays as the InputError's cause, with its own traceback.

    An exception is the user's if its traceback passes through their code. Any other is left alone.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except (FewestError, MemoryError):
            raise
        except Exception as error:
            message = _describe_user_error(error)
            if message is None:
                raise
            raise InputError(message) from error

    return guarded


def _describe_user_error(error: Exception) -> str | None:
    kind = type(error).__name__
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {kind}: {error.msg}"
    frames = _list_user_frames(error)
    if not frames:
        return None
    outermost, _ = frames[0]
    call, place = _describe_call(outermost), _describe_place(*frames[-1])
    return f"{call} raised {kind}: {shorten(str(error), 200)}; at {place}"


def _list_user_frames(error: Exception) -> list[tuple[FrameType, int]]:
    import sysconfig
    import traceback

    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    not_theirs = (PACKAGE, "<frozen", "<string>", *libraries)
    return [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(not_theirs)
    ]


def _describe_call(frame: FrameType) -> str:
    code = frame.f_code
    if code.co_name == "<module>":
        return "the file"
    names = [name for name in code.co_varnames[: code.co_argcount] if name not in ("self", ".0")]
    arguments = [f"{name}={shorten(repr(frame.f_locals.get(name)), 60)}" for name in names]
    return f"{code.co_name}({', '.join(arguments)})"


def _describe_place(frame: FrameType, line: int) -> str:
    file = frame.f_code.co_filename
    place = f"{Path(file).name}, line {line}"
    source = linecache.getline(file, line).strip()
    return f"{place} ({shorten(source, 100)})" if source else place
