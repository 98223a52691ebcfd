"""Claims about the worst case of a game whose positions are (low, high, state).

There the state alone decides what each secret replies. So an interval's parts are those of the
whole range, cut to size; and an interval costs at least as much as one inside it, in the same state.
"""

from typing import Any

import numpy as np

from fewest.check.claims import Claims
from fewest.core.problem import Problem
from fewest.files.proof import ProofRecord
from fewest.util.errors import InputError

Interval = tuple[int, int, int]
LARGEST = 4000  # numbers; each value claimed takes a table of their square
HIGHEST = 30  # value


class IntervalClaims(Claims):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.first, self.last, _ = self.rules.start()
        self.cuts: dict[int, tuple[list[Any], Any]] = {}
        self.nearest: dict[int, Any] = {}  # by value, low end and state: the least high end claimed

    def known(self, position: Interval, left: int | None) -> int:
        low, high, state = position
        claimed = (value for value, ends in self.nearest.items() if ends[low, state] <= high)
        return max(claimed, default=int(low < high))

    def add(self, line: ProofRecord) -> None:
        low, high, state = position = self.position(line)
        lower = line.lower
        if not isinstance(lower, int) or not 1 <= lower <= HIGHEST or self.last > LARGEST:
            raise InputError(f"the limits are {LARGEST:,} numbers, and whole values to {HIGHEST}")
        if lower > 1:
            guesses, (lows, highs, states) = self._cuts(state)
            lows, highs = np.maximum(lows, low), np.minimum(highs, high)
            hard = lows < highs if lower == 2 else self._ends(lower - 1)[lows, states] <= highs
            if not (refuted := hard.any(axis=0)).all():
                guess = guesses[refuted.argmin()]
                parts = self.rules.parts(position, guess).values()
                raise self.unrefuted(guess, 1 + max(self.known(p, None) for p in parts), lower)
        ends = self._ends(lower)[: low + 1, state]
        if ends[low] <= high:
            raise InputError("it claims nothing new")
        np.minimum(ends, high, out=ends)

    def position(self, line: ProofRecord) -> Interval:
        if line.interval is None or line.keys() != {"interval", "lower"}:
            raise InputError("it is not a claim about this game")
        low, high, state = line.interval
        if not (self.first <= low < high <= self.last and 0 <= state <= self.last):
            raise InputError("its interval is not a position where the game goes on")
        return line.interval

    def _ends(self, value: int) -> Any:
        if value not in self.nearest:
            self.nearest[value] = np.full((self.last + 1, self.last + 1), self.last + 1, np.int16)
        return self.nearest[value]

    def _cuts(self, state: int) -> tuple[list[Any], Any]:
        """The guesses, and their parts' lows, highs and states; empty parts fill the gaps."""
        if state not in self.cuts:
            whole = self.first, self.last, state
            guesses = list(self.rules.guesses(whole))
            splits = [list(self.rules.parts(whole, guess).values()) for guess in guesses]
            most = max(map(len, splits))
            filled = [parts + [(self.last, 0, 0)] * (most - len(parts)) for parts in splits]
            self.cuts[state] = guesses, np.array(filled, np.int16).T.copy()
        return self.cuts[state]
