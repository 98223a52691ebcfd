"""Hotter Colder for a package. Its templates hold the rules, so they need only n."""

from collections.abc import Mapping, Sequence

from fewest.contest.kattis.referee import Referee
from fewest.core.game import Position, Reply
from fewest.core.rules import Rules
from fewest.games.hotter_colder.solver import MAX_SEARCHED_N
from fewest.util.errors import TooLargeError


class IntervalReferee(Referee):
    kind = "intervals"

    def __init__(self, rules: Rules) -> None:
        self.rules, self.secrets = rules, rules.count(rules.start())
        if self.secrets > MAX_SEARCHED_N:
            raise TooLargeError(
                f"too large for this format: its solutions replay a searched strategy, and the "
                f"limit is n={MAX_SEARCHED_N:,}; the format 'ioi' goes further"
            )
        self.data = {"n": self.secrets}

    def follow(self, parts: Mapping[Reply, Position], secret: int) -> tuple[Reply, int]:
        return next(r for r, (low, high, _) in parts.items() if low <= secret + 1 <= high), secret

    def deal(self, parts: Mapping[Reply, Position], secrets: Sequence[int]) -> list[Sequence[int]]:
        return [range(low - 1, high) for low, high, _ in parts.values()]

    def secret_at(self, position: Position) -> int:
        return int(position[0]) - 1
