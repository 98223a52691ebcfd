"""Results go to standard output; progress and messages to standard error."""

from __future__ import annotations

import os
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import click

from fewest.util.deadline import sending_progress_to
from fewest.util.errors import FewestWarning, WriteError
from fewest.util.wording import make_printable

if TYPE_CHECKING:
    from rich.status import Status

SPINNER_AFTER, SPINNER_EVERY = 0.5, 0.1  # seconds
PLAIN_LINE_EVERY = 5.0


class _Progress:
    """A spinner on a terminal, and a plain line now and then anywhere else."""

    def __init__(self) -> None:
        self.spinner: Status | None = None
        self.clear()

    def clear(self) -> None:
        if self.spinner:
            self.spinner.stop()
        self.spinner = None
        self.started: float | None = None
        self.due = 0.0

    def update(self, activity: str) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        terminal = sys.stderr.isatty()
        if self.started is None:
            self.started, self.due = now, now + (SPINNER_AFTER if terminal else PLAIN_LINE_EVERY)
            return
        elapsed = now - self.started
        line = f"{make_printable(activity)} ({elapsed:.0f} s)"
        if terminal:
            self._spin(line)
        else:
            _tell(line)
        self.due = now + (SPINNER_EVERY if terminal else max(PLAIN_LINE_EVERY, elapsed / 10))

    def _spin(self, line: str) -> None:
        from rich.console import Console
        from rich.text import Text

        if self.spinner is None:
            self.spinner = Console(stderr=True).status(Text(line))
            self.spinner.start()
        self.spinner.update(Text(line))


_progress = _Progress()


@contextmanager
def showing_progress() -> Iterator[None]:
    try:
        with sending_progress_to(_progress.update):
            yield
    finally:
        _progress.clear()


@contextmanager
def showing_warnings() -> Iterator[None]:
    with warnings.catch_warnings(action="default", category=FewestWarning):
        warnings.showwarning = lambda message, *_: note(f"Warning: {message}")
        yield


@contextmanager
def writing_output() -> Iterator[None]:
    """Flushes at the end, so that a full disk is noticed here, and only once."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise ReaderLeftError from None
        raise WriteError(f"cannot write the output: {str(error.strerror).lower()}") from None


class ReaderLeftError(WriteError):
    """The output went to a pipe that has been closed, as `head` does."""


def discard(stream: TextIO) -> None:
    """Drops what is unwritten, which Python would otherwise try again on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(lines: str | Iterable[str]) -> None:
    with writing_output():
        for line in [lines] if isinstance(lines, str) else lines:
            _progress.clear()
            print(line)


def note(message: str) -> None:
    _progress.clear()
    _tell(make_printable(message))


def _tell(text: str, end: str = "\n") -> None:
    """A message that cannot be written is not worth stopping for."""
    try:
        print(text, end=end, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def ask(prompt: str) -> str | None:
    """The next line that is not blank, or None at the end of the input."""
    _progress.clear()
    while True:
        if sys.stdin.isatty():
            _tell(prompt, end="")
        line = sys.stdin.readline()
        if not line or line.strip():
            return line.strip().lstrip("\ufeff") or None


def complain(message: str) -> None:
    note(f"fewest: {' '.join(message.splitlines())}")


def say_json(source: object, *keys: str, **more: object) -> None:
    """Prints these attributes of `source`, and more, as one object."""
    import msgspec

    fields = {key: getattr(source, key) for key in keys} | more
    encoder = msgspec.json.Encoder(decimal_format="number")
    _progress.clear()
    click.get_current_context().meta["said json"] = True
    with writing_output():
        sys.stdout.buffer.write(encoder.encode(_plain(fields)) + b"\n")


def _plain(value: Any) -> Any:
    """A fraction is written exactly if its decimals end, and otherwise as the nearest float."""
    from fractions import Fraction

    from fewest.util.numbers import as_decimal, format_exact

    if isinstance(value, Fraction):
        decimal = as_decimal(value)
        return float(value) if decimal is None else decimal
    if isinstance(value, Mapping):
        return {k if isinstance(k, str) else format_exact(k): _plain(v) for k, v in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
