"""The extra by which a position game can have a static strategy."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from fewest.core.extras import Extra
from fewest.core.game import Guess, Position


class HasOverlaps(Extra, ABC):
    """A position game in which a secret may fit several replies, whatever was guessed before.

    A set of secrets has a bit for each. A guess splits a set if no reply fits the whole of it.
    """

    depends_on_rules = True

    @abstractmethod
    def get_candidates(self, position: Position) -> int: ...

    @abstractmethod
    def get_fitting(self, guess: Guess) -> Collection[int]:
        """For each reply, the secrets that fit it."""

    @abstractmethod
    def is_settled(self, secrets: int) -> bool:
        """Whether the game ends with these candidates, as it must if no guess splits them.

        If it does, it ends with any subset of them too.
        """
