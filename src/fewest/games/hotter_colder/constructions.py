"""Strategies for any n, as array operations: the same lines play one game or a million.

`linear`, `binary`, `ternary` and `wall` follow the IOI 2010 editorial. See docs/puzzles.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.games.hotter_colder.interval import Interval
from fewest.games.hotter_colder.reach import Reach

Numbers: TypeAlias = NDArray[Any]  # of 64-bit integers


class Games(NamedTuple):
    """What the player knows in each of some games, which have all had the same number of calls."""

    n: Numbers
    low: Numbers
    high: Numbers
    last: Numbers
    calls: int

    def where(self, chosen: NDArray[np.bool_]) -> "Games":
        return Games(
            self.n[chosen], self.low[chosen], self.high[chosen], self.last[chosen], self.calls
        )


@dataclass(frozen=True)
class Construction:
    guess: Callable[[Games], Numbers]
    in_pairs: bool = False  # it heeds only every second reply


def linear(games: Games) -> Numbers:
    return np.where(games.last == games.low, games.low + 1, games.low)


def binary(games: Games) -> Numbers:
    return np.asarray((games.low + games.high) // 2 + games.calls % 2)


def ternary(games: Games) -> Numbers:
    return games.high if games.calls % 2 else games.low


def _reflect(games: Games, low: Numbers, high: Numbers) -> Numbers:
    """The middle game: mirror the last guess in the centre, or go as far that way as there is room.

    From the very centre there is nothing to mirror, so step aside.
    """
    guess = np.clip(low + high - games.last, 1, games.n)
    return np.where(guess == games.last, games.low, guess)


def _middle(games: Games) -> Numbers:
    """One or two candidates over 2^j - 1 cost a call anyway. Leaving them out of the reckoning, on
    the far side, shortens the swing enough to keep it in range."""
    _, low, high, last, _ = games
    size = high - low + 1
    even = size & ~1
    over = np.where((size > 3) & (even & (even - 1) == 0), size - even + 1, 0)
    return _reflect(games, low + over * (last >= high), high - over * (last <= low))


def _wall_sizes() -> Numbers:
    """P(K), the candidates that K calls settle against a wall. P(0) = 3 extends the recurrence."""
    sizes = [3, 3]
    for calls in range(2, 62):
        sizes.append(sizes[calls - 2] + 2**calls)
    return np.array(sizes)


WALL_SIZES = _wall_sizes()


def wall(games: Games) -> Numbers:
    n, low, high, last, calls = games
    # Two guesses astride the centre leave a wall game on either side.
    opening: Numbers = np.maximum(n // 2 - 1, 1)
    if calls == 0:
        return opening
    at_top = high == n
    far = np.where(at_top, n + 1 - low, high)  # measured from the wall
    here = np.where(at_top, n + 1 - last, last)
    needed = WALL_SIZES.searchsorted(here + 2 * (here < far))
    outside, stepping = here >= far, WALL_SIZES[needed] == here + 2
    from_wall = np.where(outside, WALL_SIZES[np.maximum(needed - 2, 0)] - 2, here + 2)
    wall_game = ((low == 1) != at_top) & (outside | stepping)
    guess = np.where(wall_game, np.where(at_top, n + 1 - from_wall, from_wall), _middle(games))
    if calls == 1:
        return np.where(last == opening, np.minimum(last + 2, n), guess)
    return np.clip(guess, 1, n)


def _swings() -> Numbers:
    """d(j): how far reflection can carry the guesses from their start in j calls."""
    swings = [0]
    for calls in range(1, 61):
        swings.append(2 * (2**calls - 1) - swings[-1])
    return np.array(swings)


SWINGS = _swings()
REACHED_BY_BEST = np.array([0, 0, *(3 * 2 ** (calls - 2) - 1 for calls in range(2, 63))])
SMALLEST_CONSTRUCTED = 14


def calls_by_best(n: int) -> int:
    """For an n that is constructed, not searched."""
    return int(REACHED_BY_BEST.searchsorted(n))


def best(games: Games) -> Numbers:
    allowed = REACHED_BY_BEST.searchsorted(games.n)
    small = games.n < SMALLEST_CONSTRUCTED
    past_wall = ~small & (3 * games.n >= 2 << allowed)
    guess = np.empty_like(games.n)
    for chosen, rule in ((small, _searched), (past_wall, _lopsided), (~small & ~past_wall, wall)):
        if chosen.any():
            guess[chosen] = rule(games.where(chosen))
    return guess


def _lopsided(games: Games) -> Numbers:
    """Opens so that the top part is a full middle game, and the bottom has a call to spare."""
    n, low, high, last, calls = games
    allowed = REACHED_BY_BEST.searchsorted(n)
    pivot, second = n - (1 << (allowed - 1)) + 1, n - SWINGS[allowed - 2]
    opening: Numbers = 2 * pivot - second
    if calls == 0:
        return opening
    # Below the pivot it plays as if the interval were full, which keeps the guesses in range.
    full_high = low + (2 << np.maximum(allowed - calls, 0)) - 2
    guess = _reflect(games, low, np.where((high < pivot) & (full_high > high), full_high, high))
    if calls == 1:
        return np.where(last == opening, second, guess)
    if calls == 2:
        return np.where(high < pivot, 1 + SWINGS[allowed - 3], guess)
    return guess


def _searched(games: Games) -> Numbers:
    positions = np.stack(games[:4], axis=1).tolist()
    return np.array([_searched_guess(n, (low, high, last)) for n, low, high, last in positions])


@cache
def _searched_guess(n: int, position: Interval) -> int:
    reach = _small_reach(n)
    return reach.best(position, reach.value(position))


_small_reach = cache(Reach)

CONSTRUCTIONS = {
    "linear": Construction(linear),
    "binary": Construction(binary, in_pairs=True),
    "ternary": Construction(ternary, in_pairs=True),
    "wall": Construction(wall),
    "best": Construction(best),
}
