"""Deadlines, and the progress of the work that they limit.

Long work calls `check_deadline` many times a second. Once the time is up, that call raises
DeadlinePassed, which unwinds the work as far as the `stop_at` block that set the deadline.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

from fewest.util.errors import InputError
from fewest.util.wording import quote

T = TypeVar("T")
ITEMS_BETWEEN_CHECKS = 256

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_prefix: ContextVar[str] = ContextVar("prefix", default="")


class DeadlinePassed(BaseException):
    """Like Ctrl-C, it is no error of the code that it passes through."""


def make_deadline(seconds: float | None) -> float:
    """The moment that many seconds from now; with None, a moment that never comes."""
    if seconds is None:
        return math.inf
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise InputError(f"the time limit {quote(seconds)} must be a number of seconds, 0 or more")
    return time.monotonic() + seconds


def check_deadline(activity: str) -> None:
    """Raises DeadlinePassed if the time is up. Otherwise `activity` is the line of progress."""
    if time.monotonic() >= _deadline.get():
        raise DeadlinePassed
    listener = _listener.get()
    if listener:
        listener(_prefix.get() + activity)


def watch_items(items: Iterable[T], activity: str) -> Iterable[T]:
    """The same items, with the deadline checked as they go by."""
    if isinstance(items, Sized) and len(items) <= ITEMS_BETWEEN_CHECKS:
        return items
    return chain.from_iterable(_watch_batches(iter(items), activity))


def _watch_batches(items: Iterator[T], activity: str) -> Iterator[list[T]]:
    for batch in iter(lambda: list(islice(items, ITEMS_BETWEEN_CHECKS)), []):
        yield batch
        check_deadline(activity)


def get_seconds_left() -> float:
    return _deadline.get() - time.monotonic()


@contextmanager
def stop_at(deadline: float, prefix: str | None = None) -> Iterator[None]:
    """Leaves the block quietly at the deadline. An earlier deadline outside it still applies.

    `prefix` goes before each line of progress.
    """
    outer_deadline = _deadline.get()
    deadline_token = _deadline.set(min(deadline, outer_deadline))
    prefix_token = _prefix.set(prefix or _prefix.get())
    try:
        yield
    except DeadlinePassed:
        if outer_deadline <= deadline:
            raise
    finally:
        _deadline.reset(deadline_token)
        _prefix.reset(prefix_token)


@contextmanager
def sending_progress_to(listener: Callable[[str], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
