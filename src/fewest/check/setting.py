"""Holds what a file says that it is about against the game, and against other files."""

from collections.abc import Iterator
from contextlib import contextmanager

from fewest.formats.words import problem_in_words
from fewest.games.registry import problem_of, rebuild
from fewest.model.errors import FewestError, RejectedError
from fewest.model.game import Game
from fewest.model.problem import Problem
from fewest.model.strategy import Setting


def pose_setting(setting: Setting, game: Game | str | None, where: str) -> Problem:
    rules = rebuild(setting.game, game)
    try:
        # Given the rules, this also confirms that the header describes them truly.
        return problem_of(setting, rules)
    except FewestError as error:
        raise RejectedError(f"{where}: {error}") from None


def check_same(earlier: Setting | None, setting: Setting) -> None:
    if earlier is not None and setting != earlier:
        ours, theirs = problem_in_words(setting), problem_in_words(earlier)
        which = "with other data" if ours == theirs else f"{ours}, not {theirs}"
        raise RejectedError(f"it is about another problem than the file before it ({which})")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says which file a rejection is about."""
    try:
        yield
    except RejectedError as error:
        raise RejectedError(f"{name} is not valid: {error}") from None
