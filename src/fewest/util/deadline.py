"""Deadlines, and the progress of the work that they limit.

Long work calls `check_deadline` many times a second. Once the time is up, that call raises
DeadlinePassed, which unwinds the work as far as the `stop_at` block that set the deadline.
"""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

from fewest.util.errors import InputError
from fewest.util.wording import make_printable, quote

T = TypeVar("T")
ITEMS_BETWEEN_CHECKS = 256
ECHO = 0.02  # seconds; `timeout` sends each signal twice, to the process and to its group

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_is_finishing: ContextVar[bool] = ContextVar("is finishing", default=False)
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


@contextmanager
def reporting_as(describe: Callable[[], str]) -> Iterator[None]:
    """One line of progress for work whose own lines would each start again from nothing."""
    listener, prefix = _listener.get(), _prefix.get()
    with sending_progress_to(lambda _: listener(prefix + describe()) if listener else None):
        yield


@contextmanager
def finishing(activity: str) -> Iterator[None]:
    """Puts off a first Ctrl-C or SIGTERM until the block ends. A second one abandons the block."""
    if threading.current_thread() is not threading.main_thread() or _is_finishing.get():
        yield
        return
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    handlers = {n: each for n, each in handlers.items() if each not in (None, signal.SIG_IGN)}
    held: list[tuple[int, float]] = []  # each signal's number and time

    def hold(number: int, frame: object) -> None:
        if not held:
            held.append((number, time.monotonic()))
            _tell(f"Finishing {activity}; interrupt again to abandon that.")
        elif time.monotonic() > held[0][1] + ECHO:
            held.clear()
            _tell(f"Abandoned {activity}.")
            raise KeyboardInterrupt

    token = _is_finishing.set(True)
    try:
        for number in handlers:
            signal.signal(number, hold)
        yield
    finally:
        _is_finishing.reset(token)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0][0])


def _tell(message: str) -> None:
    """A signal handler cannot use sys.stderr, which it may have interrupted."""
    with suppress(OSError):
        os.write(2, f"{make_printable(message)}\n".encode())
