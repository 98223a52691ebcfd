"""What can go wrong, in words fit for the person who asked."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class FewestError(Exception):
    """The base of every error that fewest raises on purpose."""


class InputError(FewestError, ValueError):
    """A game, parameter, move or file that cannot be used."""


class TooLargeError(InputError):
    """A problem that cannot be searched, though it may be played."""


class NoRoomError(TooLargeError):
    """A search has filled the memory. What it has found still holds."""


class WriteError(InputError):
    """A file, or standard output, could not be written."""


class ClusterError(InputError):
    """The cluster cannot go on, through no fault of the game."""


class NoStrategyError(FewestError):
    """No strategy ends every game within the guesses allowed."""


class ContradictionError(FewestError):
    """No secret fits all the replies. `assist` lists in `suspects` the moves that may be mistyped."""

    def __init__(self, message: str, suspects: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.suspects = list(suspects)


class RejectedError(FewestError):
    """A file does not show what it claims."""


class FewestWarning(UserWarning):
    """Something went wrong, and the work goes on."""


@contextmanager
def naming_rejected(name: str) -> Iterator[None]:
    """Says which file a rejection is about."""
    try:
        yield
    except RejectedError as error:
        raise RejectedError(f"{name} is not valid: {error}") from None


def warn(message: str) -> None:
    """The command line prints the message as a note; in Python it is an ordinary warning."""
    warnings.warn(message, FewestWarning, stacklevel=2)
