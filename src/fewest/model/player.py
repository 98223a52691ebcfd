"""Anything that picks guesses: a saved tree, a greedy rule, a construction, a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from fewest.model.game import Guess, Reply, Secret
from fewest.model.notation import GivenMove
from fewest.model.tree import Tree

# One game: it yields guesses, is sent the replies, and returns its answer.
Turns: TypeAlias = Generator[Guess, Reply, Any]


class Batch(NamedTuple):
    """Games that were played at once."""

    wins: dict[int, int]  # how many games were won with each number of guesses
    losses: int
    lost_guesses: int  # in all of those
    first_lost_secret: Secret = None
    first_lost_guesses: int = 0


class Player(ABC):
    opening: tuple[GivenMove, ...] = ()  # the moves after which it takes over
    soft_cap: int | None = None  # past which it is meant to play on, though the game is then lost

    @abstractmethod
    def turns(self) -> Turns: ...

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> Guess | None:
        """The next guess after its opening and these moves. It skips moves that are not its own."""
        turns = self.turns()
        try:
            wanted = next(turns)
            for guess, reply in moves:
                if guess == wanted:
                    wanted = turns.send(reply)
        except StopIteration:
            return None
        return wanted

    def look_ahead(self, moves: Sequence[tuple[Guess, Reply]]) -> Tree | None:
        """How it will play after these moves, if it knows."""
        return None

    def play_batches(
        self, cap: int, sample: int | None, seed: int | None
    ) -> Iterator[Batch] | None:
        """Plays every secret, or a sample, if it has a faster way than one game at a time."""
        return None


class FunctionPlayer(Player):
    def __init__(self, start_game: Callable[[], Turns]) -> None:
        self._start_game = start_game

    def turns(self) -> Turns:
        return self._start_game()
