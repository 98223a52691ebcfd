"""Games whose lists may differ from those of the game that is being played."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from fewest.model.extras import Extra, get_extra
from fewest.model.game import Game, Guess, Reply
from fewest.model.notation import GivenMove, list_splits


class HasOpenLists(Extra, ABC):
    depends_on_rules = True

    @abstractmethod
    def admit(self, guesses: Iterable[str]) -> Game:
        """The game with those as guesses that it may take."""

    @abstractmethod
    def widen(self, moves: Sequence[tuple[Guess, Reply]]) -> Game | None:
        """The game with more secrets: all that it knows of that fit. None if there is none."""

    @abstractmethod
    def strike(self, guess: str) -> Game:
        """The game without this guess, which the real one has refused. It is no secret either."""


def admit_guesses(game: Game, moves: Iterable[GivenMove], *others: object) -> Game:
    """The game in which these moves can be made. Mostly that is the game itself."""
    lists = get_extra(game, HasOpenLists)
    if lists is None:
        return game
    guesses = [*others, *(guess for move in moves for guess, _ in list_splits(move))]
    return lists.admit([each.strip() for each in guesses if isinstance(each, str)])
