"""What a package needs to know of a game, whichever way the game is held."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fewest.contest.kattis.lines import spell_label
from fewest.matrix.tabulate import Indices
from fewest.model.extras import get_notation
from fewest.model.game import Game, Guess, Position, Reply
from fewest.model.rules import Rules

T = TypeVar("T", bound=Hashable)

MAX_ORS = 4  # in one name among several that share an ending


@dataclass(frozen=True)
class Player:
    """A plausible way to play, which need not be optimal."""

    kind: str  # "greedy" or "consistent"
    about: str
    choose: Callable[[Position], Guess | None]


class Referee(ABC):
    """One kind of game. Secrets are numbered from 0.

    The templates hold each kind's referee in C++ and in Python, as KIND_referee. `constants` gives
    the values for KIND_data, where each is described.
    """

    kind: str
    rules: Rules
    constants: dict[str, Any]
    secret_count: int
    confirm = False

    @abstractmethod
    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        """The reply that the interactor gives for a fixed secret, and the secret's number then."""

    @abstractmethod
    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        """For each part, those of a position's fixed secrets that `follow` sends there."""

    def find_secret(self, position: Position) -> int | None:
        """A candidate, if secrets keep their numbers and a repeated guess changes nothing."""
        return None

    @abstractmethod
    def list_players(self) -> Iterable[Player]:
        """Players that the fixed secrets should catch if they break the limit."""

    def try_shuffled_players(self, limit: int) -> Iterable[tuple[Player, Indices]]:
        """More players, too many to play one game at a time, with the secrets that each fails."""
        return ()


class Numbering(Generic[T]):
    """Numbers items from 0, in the order in which they are first added."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self._numbers: dict[T, int] = {}

    def add(self, item: T) -> int:
        if item not in self._numbers:
            self._numbers[item] = len(self.items)
            self.items.append(item)
        return self._numbers[item]


def tabulate_answers(game: Game, endings: Iterable[str]) -> dict[str, Any]:
    """Every answer that can be right, and for each ending the numbers of those that are."""
    answers = Numbering[str]()
    right_answers = [
        [answers.add(spell_label(answer)) for answer in _list_right_answers(game, ending)]
        for ending in endings
    ]
    return {"answers": answers.items, "right_answers": right_answers}


def _list_right_answers(game: Game, ending: str) -> list[str]:
    """The ending's own label comes first. For "ant or bee", the game may also take "ant"."""
    pieces = ending.split(" or ")
    right = [ending]
    for first in range(len(pieces)):
        for ors in range(MAX_ORS + 1):
            answer = " or ".join(pieces[first : first + ors + 1])
            if get_notation(game).is_right_answer(answer, ending):
                right.append(answer)
    return list(dict.fromkeys(right))
