"""Plays the constructions: against many secrets at once, or against an oracle."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fewest.core.player import Batch, Player, Turns
from fewest.games.hotter_colder.constructions import Construction, Games, Numbers
from fewest.games.hotter_colder.interval import HOTTER, SAME, Interval

GAMES_AT_ONCE = 1 << 15


def play_all(
    construction: Construction,
    n: Numbers,
    secrets: Numbers,
    most_calls: int | Numbers,
    position: Interval | None = None,
    made: int = 0,
) -> tuple[Numbers, NDArray[np.bool_]]:
    """The calls that each game took, and whether it was won with legal guesses within the most."""
    low, high, last = position or (1, n, 0)
    zero = np.zeros_like(n)
    games = Games(n, zero + low, zero + high, zero + last, made)
    calls, won = np.zeros_like(n), np.zeros(n.shape, bool)
    playing, most = np.arange(len(n)), np.broadcast_to(most_calls, n.shape)
    legal = np.ones(n.shape, bool)
    while True:
        over = (games.low >= games.high) | (games.calls - made >= most) | ~legal
        if over.any():
            calls[playing[over]] = games.calls - made
            won[playing[over]] = (legal & (games.low == secrets) & (games.high == secrets))[over]
            games, playing, secrets, most = (
                games.where(~over),
                *(each[~over] for each in (playing, secrets, most)),
            )
        if not len(playing):
            return calls, won
        guess = construction.guess(games)
        legal = (guess >= 1) & (guess <= games.n)
        reply = np.sign(abs(games.last - secrets) - abs(guess - secrets)) * (games.last != 0)
        games = _told(construction, games, guess, reply)


def _told(construction: Construction, games: Games, guess: Numbers, reply: Numbers) -> Games:
    n, low, high, last, calls = games
    if calls and not (construction.in_pairs and calls % 2 == 0):
        side = reply * np.sign(guess - last)  # of the midpoint that the secret is on
        compared = guess != last
        low = np.where(
            compared & (side >= SAME), np.maximum(low, (guess + last + 1 + side) >> 1), low
        )
        high = np.where(
            compared & (side < HOTTER), np.minimum(high, (guess + last + side) >> 1), high
        )
    return Games(n, low, high, guess, calls + 1)


def _one_game(n: int, position: Interval, calls: int) -> Games:
    low, high, last = position
    return Games(np.array([n]), np.array([low]), np.array([high]), np.array([last]), calls)


def next_guess(construction: Construction, n: int, position: Interval, calls: int) -> int:
    return int(construction.guess(_one_game(n, position, calls))[0])


class IntervalPlayer(Player):
    def __init__(self, n: int, construction: Construction) -> None:
        self.n, self.construction = n, construction

    def turns(self) -> Turns:
        games = _one_game(self.n, (1, self.n, 0), 0)
        while games.low[0] < games.high[0]:
            guess = self.construction.guess(games)
            games = _told(self.construction, games, guess, np.array([(yield int(guess[0]))]))
        return int(games.low[0])

    def suggest(self, moves: Sequence[tuple[int, int]]) -> int | None:
        games = _one_game(self.n, (1, self.n, 0), 0)
        for guess, reply in moves:
            games = _told(self.construction, games, np.array([guess]), np.array([reply]))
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
