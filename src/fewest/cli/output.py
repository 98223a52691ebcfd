"""Results go to standard output; progress and messages to standard error."""

from __future__ import annotations

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TextIO

import click
import msgspec

from fewest.util.deadline import sending_progress_to
from fewest.util.errors import FewestWarning, WriteError
from fewest.util.numbers import Exact, as_decimal, format_exact
from fewest.util.wording import make_printable

if TYPE_CHECKING:
    from rich.status import Status

# In seconds.
SPINNER_AFTER = 0.5
SPINNER_EVERY = 0.1
PLAIN_LINE_EVERY = 5.0

SAID_JSON = "said json"  # a key of Click's `meta`, set once the command has printed its object


class _Progress:
    """A spinner on a terminal, and a plain line now and then anywhere else."""

    def __init__(self) -> None:
        self.spinner: Status | None = None
        self.started: float | None = None
        self.due = 0.0  # when to show the activity next

    def clear(self) -> None:
        if self.spinner:
            self.spinner.stop()
        self.spinner = None
        self.started = None
        self.due = 0.0

    def update(self, activity: str) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        is_terminal = sys.stderr.isatty()
        if self.started is None:
            self.started = now
            self.due = now + (SPINNER_AFTER if is_terminal else PLAIN_LINE_EVERY)
            return
        elapsed = now - self.started
        line = f"{make_printable(activity)} ({elapsed:.0f} s)"
        if is_terminal:
            self._spin(line)
            self.due = now + SPINNER_EVERY
        else:
            _write_message(line)
            self.due = now + max(PLAIN_LINE_EVERY, elapsed / 10)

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
    if isinstance(lines, str):
        lines = [lines]
    with writing_output():
        for line in lines:
            _progress.clear()
            print(line)


def note(message: str) -> None:
    _progress.clear()
    _write_message(make_printable(message))


def _write_message(text: str, end: str = "\n") -> None:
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
            _write_message(prompt, end="")
        line = sys.stdin.readline()
        if not line:
            return None
        if line.strip():
            return line.strip().lstrip("\ufeff") or None


def has_waiting_input() -> bool:
    """Whether more lines have reached the terminal already, as when several are pasted."""
    if not sys.stdin.isatty():
        return False
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit()
    import select

    return bool(select.select([sys.stdin], [], [], 0)[0])


def complain(message: str) -> None:
    note(f"fewest: {' '.join(message.splitlines())}")


def say_json(source: object, *keys: str, **more: object) -> None:
    """Prints these attributes of `source`, and more, as one object."""
    fields = {key: getattr(source, key) for key in keys} | more
    encoder = msgspec.json.Encoder(decimal_format="number")
    _progress.clear()
    click.get_current_context().meta[SAID_JSON] = True
    with writing_output():
        sys.stdout.buffer.write(encoder.encode(_make_encodable(fields)) + b"\n")


def list_ranking_keys(source: Any) -> dict[str, object]:
    """What --top adds to the JSON of a result or of advice."""
    return {} if source.top is None else {"top": list(map(vars, source.top))}


def _make_encodable(value: Any) -> Any:
    """A fraction is written exactly if its decimals end, and otherwise as the nearest float."""
    if isinstance(value, Fraction):
        decimal = as_decimal(value)
        return float(value) if decimal is None else decimal
    if isinstance(value, Mapping):
        return {_format_key(key): _make_encodable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_make_encodable(item) for item in value]
    return value


def _format_key(key: str | Exact) -> str:
    return key if isinstance(key, str) else format_exact(key)


@contextmanager
def saying_afterwards(say_result: Callable[[], None]) -> Iterator[None]:
    """A result is saved first, as the reader may have left. It is told even if saving fails."""
    try:
        yield
    finally:
        say_result()
