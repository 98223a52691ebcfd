"""Hotter Colder, from IOI 2010 (by Gordon Cormack)."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from fewest.core.game import PositionGame
from fewest.core.problem import require_int
from fewest.games.parameters import parse_int
from fewest.util.errors import InputError

if TYPE_CHECKING:
    from fewest.core.player import Player
    from fewest.core.problem import Problem
    from fewest.core.solver import Solver

Interval: TypeAlias = tuple[int, int, int]  # the lowest and highest candidates; the last guess or 0
HOTTER, SAME, COLDER = 1, 0, -1
WORDS = {HOTTER: "hotter", SAME: "same", COLDER: "colder"}
LARGEST = 10**18  # so that sums of a few guesses fit 64 bits


class HotterColder(PositionGame):
    """Find a number from 1 to n. The reply says whether a guess is nearer than the last one."""

    _look = "line"
    _construction_names = ("linear", "binary", "ternary", "wall", "best")

    def __init__(self, n: int = 500) -> None:
        self.n = require_int("n", n, 1, LARGEST)

    def start(self) -> Interval:
        return 1, self.n, 0

    def guesses(self, position: Interval) -> range:
        return range(1, self.n + 1)

    def parts(self, position: Interval, guess: int) -> dict[int, Interval]:
        low, high, last = position
        if last in (0, guess):
            return {SAME: (low, high, guess)}
        below, above = (guess + last - 1) // 2, (guess + last) // 2 + 1  # of the midpoint
        downward = HOTTER if guess < last else COLDER
        parts = {}
        if low <= below:
            parts[downward] = low, min(high, below), guess
        if below + 2 == above and low <= below + 1 <= high:
            parts[SAME] = below + 1, below + 1, guess
        if above <= high:
            parts[-downward] = max(low, above), high, guess
        return parts

    def answer(self, position: Interval) -> int | None:
        return position[0] if position[0] == position[1] else None

    def count(self, position: Interval) -> int:
        return position[1] - position[0] + 1

    def reply_label(self, reply: int) -> str:
        return WORDS.get(reply, str(reply))

    def parse_guess(self, text: str) -> int:
        try:
            return require_int("guess", parse_int("guess", text), 1, self.n)
        except InputError:
            raise ValueError(f"it must be a whole number from 1 to {self.n:,}") from None

    def parse_reply(self, text: str) -> int:
        for reply, word in WORDS.items():
            if text.lower() in (word, word[0], str(reply), f"{reply:+}"):
                return reply
        raise ValueError("it must be hotter, colder or same (or 1, -1 or 0)")

    def header(self) -> str:
        return str(self.n)

    @property
    def _has_intervals(self) -> bool:
        return type(self) is HotterColder

    def _reply_on_the_wire(self, reply: int) -> str:
        return str(reply)

    def _candidates(self, position: Interval) -> range:
        return range(position[0], position[1] + 1)

    def _check_reply(self, position: Interval, reply: int) -> None:
        if position[2] == 0 and reply != SAME:
            raise InputError(
                f"bad reply {WORDS[reply]!r}: the first guess has none to be compared with, "
                "so its reply is 'same'"
            )

    def _construction(self, name: str) -> Player:
        from fewest.games.hotter_colder.constructions import CONSTRUCTIONS
        from fewest.games.hotter_colder.playing import IntervalPlayer

        return IntervalPlayer(self.n, CONSTRUCTIONS[name])

    def _solver(self, problem: Problem) -> Solver | None:
        from fewest.games.hotter_colder.solver import interval_solver

        return interval_solver(problem, self.n) if type(self) is HotterColder else None
