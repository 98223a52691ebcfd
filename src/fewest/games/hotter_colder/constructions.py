"""Strategies for any n, as array operations: the same lines play one game or a million.

`linear`, `binary`, `ternary` and `wall` follow the IOI 2010 editorial. See docs/puzzles.md.
docs/internals/hotter-colder-theorem.md proves that `best` is optimal.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.games.hotter_colder.bounds import MIN_N_OF_THEOREM
from fewest.games.hotter_colder.interval import Interval
from fewest.games.hotter_colder.reach import Reach

Numbers: TypeAlias = NDArray[Any]  # of 64-bit integers
MAX_CALLS = 62  # in the tables below, whose entries must fit 64 bits


class Games(NamedTuple):
    """What the player knows in each of some games, which have all had the same number of calls."""

    n: Numbers
    low: Numbers
    high: Numbers
    last: Numbers
    calls: int

    def select(self, chosen: NDArray[np.bool_]) -> "Games":
        return Games(
            self.n[chosen], self.low[chosen], self.high[chosen], self.last[chosen], self.calls
        )


@dataclass(frozen=True)
class Construction:
    guess: Callable[[Games], Numbers]
    in_pairs: bool = False  # it heeds only every second reply


def _guess_linear(games: Games) -> Numbers:
    return np.where(games.last == games.low, games.low + 1, games.low)


def _guess_binary(games: Games) -> Numbers:
    return np.asarray((games.low + games.high) // 2 + games.calls % 2)


def _guess_ternary(games: Games) -> Numbers:
    return games.high if games.calls % 2 else games.low


def _reflect(games: Games, low: Numbers, high: Numbers) -> Numbers:
    """The middle game: mirror the last guess in the centre, or go as far that way as there is room.

    From the very centre there is nothing to mirror, so step aside.
    """
    guess = np.clip(low + high - games.last, 1, games.n)
    return np.where(guess == games.last, games.low, guess)


def _guess_middle(games: Games) -> Numbers:
    """One or two candidates over 2^j - 1 cost a call anyway. Leaving them out of the reckoning, on
    the far side, shortens the swing enough to keep it in range."""
    _, low, high, last, _ = games
    size = high - low + 1
    even = size & ~1
    is_just_over = (size > 3) & (even & (even - 1) == 0)  # `even` is a power of two
    surplus = np.where(is_just_over, size - even + 1, 0)
    reckoned_low = np.where(last >= high, low + surplus, low)
    reckoned_high = np.where(last <= low, high - surplus, high)
    return _reflect(games, reckoned_low, reckoned_high)


def _compute_wall_sizes() -> Numbers:
    """P(K), the candidates that K calls settle against a wall. P(0) = 3 extends the recurrence."""
    sizes = [3, 3]
    for calls in range(2, MAX_CALLS):
        sizes.append(sizes[calls - 2] + 2**calls)
    return np.array(sizes)


WALL_SIZES = _compute_wall_sizes()


def _guess_wall(games: Games) -> Numbers:
    n, low, high, last, calls = games
    # Two guesses astride the centre leave a wall game on either side.
    opening: Numbers = np.maximum(n // 2 - 1, 1)
    if calls == 0:
        return opening
    at_top = high == n
    at_one_wall = (low == 1) != at_top
    # These three are distances from the wall.
    farthest = np.where(at_top, n + 1 - low, high)
    here = np.where(at_top, n + 1 - last, last)
    step = here + 2
    # From outside the candidates, jump to P - 2. From P - 2, step to P.
    outside = here >= farthest
    needed = WALL_SIZES.searchsorted(np.where(outside, here, step))
    stepping = WALL_SIZES[needed] == step
    distance = np.where(outside, WALL_SIZES[np.maximum(needed - 2, 0)] - 2, step)
    wall_guess = np.where(at_top, n + 1 - distance, distance)
    guess = np.where(at_one_wall & (outside | stepping), wall_guess, _guess_middle(games))
    if calls == 1:
        return np.where(last == opening, np.minimum(last + 2, n), guess)
    return np.clip(guess, 1, n)


# d(j): how far j calls of a middle game can carry the guesses from the last one before them.
SWINGS = np.array([2 * (2 ** (calls + 1) // 3) for calls in range(MAX_CALLS - 1)])
# By calls: the largest n that `best` settles.
REACHED_BY_BEST = np.array([0, 0, *(3 * 2 ** (calls - 2) - 1 for calls in range(2, MAX_CALLS + 1))])
POWERS_OF_TWO = 2 ** np.arange(MAX_CALLS, dtype=np.int64)
NO_GUESS = 0


def _guess_best(games: Games) -> Numbers:
    """Searches a small game, and plays the theorem's strategy in any other.

    After someone else's moves that strategy may have no guess, and `wall` plays until it has.
    """
    guess = np.full_like(games.n, NO_GUESS)
    small = games.n < MIN_N_OF_THEOREM
    if small.any():
        guess[small] = _guess_by_search(games.select(small))
    if not small.all():
        by_theorem = _guess_opening if games.calls < 3 else _guess_with_room
        guess[~small] = by_theorem(games.select(~small))
    astray = guess == NO_GUESS
    if astray.any():
        guess[astray] = _guess_wall(games.select(astray))
    return guess


def _guess_opening(games: Games) -> Numbers:
    """Three calls that cut the numbers into three middle games, each with room for its swings."""
    n, low, high, last, calls = games
    allowed = REACHED_BY_BEST.searchsorted(n)
    first: Numbers = SWINGS[allowed - 4] - 2 + n % 4
    second = n - SWINGS[allowed - 2]
    if calls == 0:
        return first
    if calls == 1:
        return np.where(last == first, second, NO_GUESS)
    pivot, swing = (first + second) // 2, SWINGS[allowed - 3]
    sides = [(last == second) & (high < pivot), (last == second) & (low > pivot)]
    return np.asarray(np.select(sides, [1 + swing, n - swing], NO_GUESS))


def _guess_with_room(games: Games) -> Numbers:
    """Reflects in the centre of the smallest block of 2^(j+1) - 1 numbers that starts at the lowest
    candidate, holds them all, and keeps every later guess in range."""
    n, low, high, last, _ = games
    # Of the conditions for room, only these two call for a large block.
    holds_all = POWERS_OF_TWO.searchsorted(high - low + 1, side="right") - 1
    clears_low_wall = SWINGS.searchsorted(last + 1 - 2 * low)
    calls = np.maximum(holds_all, clears_low_wall)
    guess = 2 * (low + POWERS_OF_TWO[calls] - 1) - last
    has_room = (
        ((last - low) % 2 == 0)
        & (np.minimum(last - 1, n - last) >= SWINGS[calls])
        & (n - guess >= SWINGS[calls - 1])
    )
    return np.where(has_room, guess, NO_GUESS)


def _guess_by_search(games: Games) -> Numbers:
    positions = np.stack([games.n, games.low, games.high, games.last], axis=1).tolist()
    return np.array([_search_guess(n, (low, high, last)) for n, low, high, last in positions])


@cache
def _search_guess(n: int, position: Interval) -> int:
    reach = _get_reach(n)
    return reach.choose_guess(position, reach.count_calls(position))


_get_reach = cache(Reach)

CONSTRUCTIONS = {
    "linear": Construction(_guess_linear),
    "binary": Construction(_guess_binary, in_pairs=True),
    "ternary": Construction(_guess_ternary, in_pairs=True),
    "wall": Construction(_guess_wall),
    "best": Construction(_guess_best),
}
