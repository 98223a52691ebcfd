"""Plays the constructions: against many secrets at once, or against an oracle."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fewest.games.hotter_colder.constructions import Construction, Games, Numbers
from fewest.games.hotter_colder.interval import SAME, Interval
from fewest.model.player import Batch, Player, Turns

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
