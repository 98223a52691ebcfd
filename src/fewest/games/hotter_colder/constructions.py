"""Strategies for any n, as array operations: the same lines play one game or a million.

`linear`, `binary`, `ternary` and `wall` follow the IOI 2010 editorial. See docs/guide/puzzles.md.
docs/internals/hotter-colder-theorem.md proves that `best` is optimal.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.games.hotter_colder.bounds import MIN_N_OF_THEOREM, SAME, Interval
from fewest.games.hotter_colder.reach import Reach
from fewest.model.player import Batch, Player, Turns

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


GAMES_AT_ONCE = 1 << 15


def play_all(
    construction: Construction,
    n: Numbers,
    secrets: Numbers,
    max_calls: int | Numbers,
    position: Interval | None = None,
    made: int = 0,
) -> tuple[Numbers, NDArray[np.bool_]]:
    """The calls that each game took, and whether it was won with legal guesses within the limit."""
    low, high, last = position or (1, n, 0)
    zero = np.zeros_like(n)
    games = Games(n, zero + low, zero + high, zero + last, made)
    calls, won = np.zeros_like(n), np.zeros(n.shape, bool)
    limits = np.broadcast_to(max_calls, n.shape)
    playing = np.arange(len(n))  # where the games that go on stand in `calls` and `won`
    legal = np.ones(n.shape, bool)
    while True:
        over = (games.low >= games.high) | (games.calls - made >= limits) | ~legal
        if over.any():
            found = legal & (games.low == secrets) & (games.high == secrets)
            calls[playing[over]] = games.calls - made
            won[playing[over]] = found[over]
            going = ~over
            games = games.select(going)
            playing, secrets, limits = playing[going], secrets[going], limits[going]
        if len(playing) == 0:
            return calls, won
        guess = construction.guess(games)
        legal = (guess >= 1) & (guess <= games.n)
        games = _advance(construction, games, guess, _compute_replies(games, guess, secrets))


def _compute_replies(games: Games, guess: Numbers, secrets: Numbers) -> Numbers:
    gain = abs(games.last - secrets) - abs(guess - secrets)
    return np.where(games.last == 0, SAME, np.sign(gain))


def _advance(construction: Construction, games: Games, guess: Numbers, reply: Numbers) -> Games:
    """The games after one more guess and its reply."""
    n, low, high, last, calls = games
    opens_a_pair = construction.in_pairs and calls % 2 == 0
    if calls > 0 and not opens_a_pair:
        # The secret is below (-1), at (0) or above (1) the midpoint of the two guesses.
        side = reply * np.sign(guess - last)
        compared = guess != last
        edge = guess + last + side
        low = np.where(compared & (side >= 0), np.maximum(low, (edge + 1) >> 1), low)
        high = np.where(compared & (side <= 0), np.minimum(high, edge >> 1), high)
    return Games(n, low, high, guess, calls + 1)


def _make_one_game(n: int, position: Interval, calls: int) -> Games:
    low, high, last = position
    return Games(np.array([n]), np.array([low]), np.array([high]), np.array([last]), calls)


def find_next_guess(construction: Construction, n: int, position: Interval, calls: int) -> int:
    return int(construction.guess(_make_one_game(n, position, calls))[0])


class IntervalPlayer(Player):
    def __init__(self, n: int, construction: Construction) -> None:
        self.n, self.construction = n, construction

    def turns(self) -> Turns:
        games = _make_one_game(self.n, (1, self.n, 0), 0)
        while games.low[0] < games.high[0]:
            guess = self.construction.guess(games)
            reply = yield int(guess[0])
            games = _advance(self.construction, games, guess, np.array([reply]))
        return int(games.low[0])

    def suggest(self, moves: Sequence[tuple[int, int]]) -> int | None:
        games = _make_one_game(self.n, (1, self.n, 0), 0)
        for guess, reply in moves:
            games = _advance(self.construction, games, np.array([guess]), np.array([reply]))
        return int(self.construction.guess(games)[0]) if games.low[0] < games.high[0] else None

    def play_batches(self, cap: int, sample: int | None, seed: int | None) -> Iterator[Batch]:
        chance = np.random.default_rng(None if seed is None else abs(seed))
        count = self.n if sample is None else sample
        for first in range(0, count, GAMES_AT_ONCE):
            size = min(GAMES_AT_ONCE, count - first)
            if sample is None:
                secrets = np.arange(first, first + size) + 1
            else:
                secrets = chance.integers(1, self.n, size, endpoint=True)
            yield self._play_batch(secrets, cap)

    def _play_batch(self, secrets: Numbers, cap: int) -> Batch:
        calls, won = play_all(self.construction, np.full(len(secrets), self.n), secrets, cap)
        spent, games = np.unique(calls[won], return_counts=True)
        first_lost = won.argmin()
        return Batch(
            wins=dict(zip(spent.tolist(), games.tolist(), strict=True)),
            losses=int((~won).sum()),
            lost_guesses=int(calls[~won].sum()),
            first_lost_secret=int(secrets[first_lost]),
            first_lost_guesses=int(calls[first_lost]),
        )
