"""The exact worst case of every position, by working out how far each number of calls reaches.

Level k holds, for each last guess p and low end a, the largest b such that k calls settle a..b.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.games.hotter_colder._supports import Claims
from fewest.games.hotter_colder.bounds import Interval
from fewest.util.deadline import check_deadline

Level = NDArray[np.int16]  # by p, then a; both count from 1, and a may be n + 1
ROWS_AT_ONCE = 64
CLAIMS_AT_ONCE = 1 << 16


class Reach:
    def __init__(self, n: int) -> None:
        self.n = n
        self.numbers = np.arange(1, n + 1)
        self.halves = np.arange(2 * n + 3) // 2
        only_itself = np.minimum(np.arange(n + 2), n).astype(np.int16)
        self.levels: list[Level] = [np.broadcast_to(only_itself, (n + 1, n + 2))]

    def find_level(self, calls: int) -> Level:
        while len(self.levels) <= calls:
            self.levels.append(self._make_next_level(self.levels[-1]))
        return self.levels[calls]

    def settles(self, position: Interval, calls: int) -> bool:
        low, high, last = position
        return bool(self.find_level(calls)[last, low] >= high)

    def count_calls(self, position: Interval) -> int:
        calls = 0
        while not self.settles(position, calls):
            calls += 1
        return calls

    def find_part_ends(self, position: Interval) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each guess: where the lower part ends, and where the upper part begins."""
        low, high, last = position
        below = np.minimum(self.halves[last : last + self.n], high)
        above = np.maximum(self.halves[last + 3 : last + 3 + self.n], low)
        # A repeated guess compares with nothing, and nor does any first guess.
        blind = last - 1 if last else slice(None)
        below[blind], above[blind] = high, high + 1
        return below, above

    def choose_guess(self, position: Interval, calls: int) -> int:
        """Of the guesses that settle the position in `calls`, the lowest of the most even."""
        low, high, _ = position
        after, guess = self.find_level(calls - 1), self.numbers
        below, above = self.find_part_ends(position)
        works = (after[guess, low] >= below) & ((above > high) | (after[guess, above] >= high))
        larger = np.maximum(below - low, high - above)
        return int(guess[np.where(works, larger, self.n + 1).argmin()])

    def _make_next_level(self, level: Level) -> Level:
        """A guess g after p splits at their midpoint. If g's level covers everything from a up to
        there, the new level reaches as far as g's does from just past the midpoint. So each pair
        (p, g) gives one reach, good for every a from some point on: n * n steps for the level.
        """
        n, guess = self.n, self.numbers[None, :]
        earliest = invert_level(level)
        new = np.zeros((n + 1, n + 2), np.int16)
        for first in range(1, n + 1, ROWS_AT_ONCE):
            last = self.numbers[first - 1 : first - 1 + ROWS_AT_ONCE, None]
            reach = level[guess, (guess + last) // 2 + 1]
            reach[guess == last] = 0
            start = earliest[(guess + last - 1) // 2, guess]
            np.maximum.at(new.reshape(-1), (last * (n + 2) + start).ravel(), reach.ravel())
            check_deadline(f"searching: how far {len(self.levels)} calls reach")
        np.maximum.accumulate(new, axis=1, out=new)
        # Any guess can also just move p, and that is all that the first one does.
        np.maximum(new, level[1:].max(axis=0), out=new)
        return new


def invert_level(level: Level) -> NDArray[np.int16]:
    """By high end b, then last guess: the least low end a from which the level reaches b."""
    high_ends = np.arange(len(level))
    return np.stack([row[1:].searchsorted(high_ends).astype(np.int16) + 1 for row in level], axis=1)


def write_claims(reach: Reach, position: Interval, write: Callable[[str], None]) -> None:
    """The claims of a proof for the worst case. They rest on each other by dominance."""
    calls = reach.count_calls(position)
    if calls == 0:
        return
    claims = {calls: Claims(*position)}  # by the calls that they need
    for needed in range(calls - 1, 1, -1):  # that a position needs one call is evident
        level, watch = reach.find_level(needed - 1), partial(_watch_claims, needed + 1)
        claims[needed] = claims[needed + 1].find_supports(level, invert_level(level), watch)
    for needed in sorted(claims):
        for first in range(0, len(claims[needed]), CLAIMS_AT_ONCE):
            write(claims[needed].format(first, CLAIMS_AT_ONCE, needed))


def _watch_claims(calls: int, done: int) -> None:
    check_deadline(f"proving: {done:,} claims of {calls} calls")
