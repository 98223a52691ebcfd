"""What a package's programs need to know of a game, whichever way it is held."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from fewest.contest.kattis.text import spelled
from fewest.core.extras import get_notation
from fewest.core.game import Game, Position, Reply
from fewest.core.rules import Rules

MAX_ORS = 4  # in one name among several that share an ending


class Referee(ABC):
    """`data` goes into the templates in the folder `kind`. Secrets are numbered from 0."""

    kind: str
    rules: Rules
    data: dict[str, Any]
    secrets: int
    confirm = False

    @abstractmethod
    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        """The reply that the interactor gives for a fixed secret, and the secret's number then."""

    @abstractmethod
    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        """For each part, those of a position's fixed secrets that `follow` sends there."""

    def secret_at(self, position: Position) -> int | None:
        """A candidate, if secrets keep their numbers and a repeated guess changes nothing."""
        return None


def answers(game: Game, endings: list[str]) -> dict[str, Any]:
    """Every answer that can be right, and for each ending those that are: its own label first."""
    numbers: dict[str, int] = {}
    fitting = []
    for ending in endings:
        words = ending.split(" or ")
        spans = (
            " or ".join(words[first : first + length])
            for first in range(len(words))
            for length in range(1, MAX_ORS + 2)
        )
        right = dict.fromkeys(
            [ending, *(span for span in spans if get_notation(game).is_right_answer(span, ending))]
        )
        fitting.append([numbers.setdefault(spelled(each), len(numbers)) for each in right])
    return {"answers": list(numbers), "fitting": fitting}
