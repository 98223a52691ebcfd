"""What can go wrong, in words fit for the person who asked."""

import warnings
from collections.abc import Iterable

LONGEST_QUOTE = 60


class FewestError(Exception):
    """The base of every error that fewest raises on purpose."""


class InputError(FewestError, ValueError):
    """A game, parameter, move or file that cannot be used."""


class TooLargeError(InputError):
    """A problem that cannot be searched, though it may be played."""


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


def warn(message: str) -> None:
    """The command line prints the message as a note; in Python it is an ordinary warning."""
    warnings.warn(message, FewestWarning, stacklevel=2)


def quote(value: object) -> str:
    """Someone's input, on one line and short enough to read."""
    return repr(shorten(str(value), LONGEST_QUOTE))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "..."


def make_printable(text: str) -> str:
    """A label that cannot break a line or steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def unknown_name_error(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest that is."""
    import difflib

    names = list(known)
    folded = {each.lower(): each for each in names[:50_000]}
    for nearest in difflib.get_close_matches(str(name).lower(), folded, n=1, cutoff=0.5):
        return InputError(f"unknown {kind} {quote(name)}; did you mean {quote(folded[nearest])}?")
    choice = f"choose from {join_names(names)}" if names else "there are none"
    return InputError(f"unknown {kind} {quote(name)}; {choice}")


def join_names(names: Iterable[str], most: int = 12) -> str:
    """Names with commas between them, cut short if there are many."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest
