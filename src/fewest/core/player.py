"""Anything that picks guesses: a saved tree, a greedy rule, a construction, a user's function."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, TypeAlias

from fewest.core.game import Guess, Reply
from fewest.core.score import Scoresheet
from fewest.util.numbers import Exact

Turns: TypeAlias = Generator[
    Guess, Reply, Any
]  # yields guesses, is sent replies, returns an answer


class Rest(NamedTuple):
    """The rest of a strategy, from some position on."""

    guesses: int  # at most
    worst: Exact  # cost
    total: Exact  # cost, by weight
    weight: Exact


class Player:
    def __init__(self, turns: Callable[[], Turns]) -> None:
        self._turns = turns

    def turns(self) -> Turns:
        """One game."""
        return self._turns()

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> Guess | None:
        """The next guess. A player with a plan of its own takes no notice of other guesses."""
        turns = self.turns()
        try:
            wanted = next(turns)
            for guess, reply in moves:
                if guess == wanted:
                    wanted = turns.send(reply)
        except StopIteration:
            return None
        return wanted

    def rest_after(self, moves: Sequence[tuple[Guess, Reply]]) -> Rest | None:
        """What it will spend from here, if it knows."""
        return None

    def play_in_bulk(self, sheet: Scoresheet, sample: int | None, seed: int | None) -> bool:
        """Fills the sheet faster than one game at a time would, if it can."""
        return False
