"""Hotter Colder for a package. Its templates hold the rules, so they need only n."""

from collections.abc import Mapping, Sequence

from fewest.contest.kattis.referee import Player, Referee
from fewest.games.hotter_colder.solver import MAX_SEARCHED_N
from fewest.model.game import Guess, Position, Reply
from fewest.model.rules import Rules
from fewest.util.errors import TooLargeError


class IntervalReferee(Referee):
    kind = "intervals"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.secret_count = rules.count(rules.start())
        if self.secret_count > MAX_SEARCHED_N:
            raise TooLargeError(
                f"too large for this format: its solutions replay a searched strategy, and the "
                f"limit is n={MAX_SEARCHED_N:,}; the format 'ioi' goes further"
            )
        self.constants = {"n": self.secret_count}

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        return next(reply for reply, part in parts.items() if secret in _list_secrets(part)), secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        return [_list_secrets(part) for part in parts.values()]

    def find_secret(self, position: Position) -> int:
        return _list_secrets(position).start

    def list_players(self) -> list[Player]:
        return [Player("consistent", "Guesses the middle candidate", self._choose_middle)]

    def _choose_middle(self, position: Position) -> Guess:
        candidates = self.rules.candidates(position)
        middle = len(candidates) // 2
        repeats_last_guess = position in self.rules.parts(position, candidates[middle]).values()
        return candidates[middle - 1 if repeats_last_guess else middle]


def _list_secrets(position: Position) -> range:
    """The game counts from 1, and a referee from 0."""
    low, high, _ = position
    return range(low - 1, high)
