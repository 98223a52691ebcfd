"""Long work says here what it is doing, many times a second. That is also where time runs out."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fewest.util.errors import InputError, quote

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_prefix: ContextVar[str] = ContextVar("prefix", default="")


class DeadlinePassed(BaseException):
    """Like Ctrl-C, it is no error of the code that it passes through."""


def check_deadline(activity: str) -> None:
    if time.monotonic() >= _deadline.get():
        raise DeadlinePassed
    if listener := _listener.get():
        listener(_prefix.get() + activity)


@contextmanager
def sending_progress_to(listener: Callable[[str], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stop_at(deadline: float, prefix: str | None = None) -> Iterator[None]:
    """Leaves the block quietly at the deadline. An earlier one outside it still applies."""
    outer = _deadline.get()
    tokens = _deadline.set(min(deadline, outer)), _prefix.set(prefix or _prefix.get())
    try:
        yield
    except DeadlinePassed:
        if outer <= deadline:
            raise
    finally:
        _deadline.reset(tokens[0])
        _prefix.reset(tokens[1])


def make_deadline(seconds: float | None) -> float:
    if seconds is None:
        return math.inf
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise InputError(f"the time limit {quote(seconds)} must be a number of seconds, 0 or more")
    return time.monotonic() + seconds
