"""Reports a mistake in a user's game or strategy in the user's own terms."""

import linecache
import sysconfig
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import FrameType
from typing import ParamSpec, TypeVar

from fewest.util.errors import FewestError, InputError, shorten

P = ParamSpec("P")
T = TypeVar("T")
PACKAGE = str(Path(__file__).parent.parent) + "/"


def reporting_user_errors(function: Callable[P, T]) -> Callable[P, T]:
    """The original exception stays as the cause, for anyone who wants its traceback."""

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except (FewestError, MemoryError):
            raise
        except Exception as error:
            if (message := _in_their_terms(error)) is None:
                raise
            raise InputError(message) from error

    return guarded


def _in_their_terms(error: Exception) -> str | None:
    what = f"{type(error).__name__}: {shorten(str(error), 200)}"
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    libraries = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    theirs = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((PACKAGE, "<frozen", "<string>", *libraries))
    ]
    if theirs:
        frame, line = theirs[-1]
        file = frame.f_code.co_filename
        source = linecache.getline(file, line).strip()
        place = f"{Path(file).name}, line {line}{f' ({shorten(source, 100)})' if source else ''}"
        return f"{_call(theirs[0][0])} raised {what}; at {place}"
    if isinstance(error, TypeError) and "unhashable" in str(error):
        return f"{error}: secrets, guesses, replies and positions must be hashable, as tuples are"
    if isinstance(error, TypeError) and any(
        word in str(error) for word in ("positional", "iterable", "callable")
    ):
        return f"a method of the game takes or returns the wrong thing: {error}"
    return None


def _call(frame: FrameType) -> str:
    code = frame.f_code
    if code.co_name == "<module>":
        return "the file"
    names = [name for name in code.co_varnames[: code.co_argcount] if name not in ("self", ".0")]
    given = ", ".join(f"{name}={shorten(repr(frame.f_locals.get(name)), 60)}" for name in names)
    return f"{code.co_name}({given})"
