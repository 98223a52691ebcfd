"""A dealer chooses the secrets that a player is tried on, and hands out an oracle for each game."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random

from fewest.model.extras import PlaysUnlisted
from fewest.model.problem import Problem
from fewest.play.oracles import (
    IntervalOracle,
    Oracle,
    PositionOracle,
    TableOracle,
    UnlistedOracle,
    cache_parts,
    make_weighted_pick,
)

MAX_CACHED_PARTS = 4096  # splits of a position by a guess, over all the games
EXTREMES = 2  # secrets at each end: the last, and its neighbour


class Dealer(ABC):
    """Each oracle must be played out before the next is asked for."""

    count: int  # of the secrets
    # These two are for a game with no secrets to hold, where each line of replies is played.
    has_dealt_every_line = False
    player_varies = False  # it met the same replies with different guesses

    @abstractmethod
    def deal_all(self) -> Iterator[Oracle]:
        """Every secret."""

    @abstractmethod
    def deal_random(self, sample: int) -> Iterator[Oracle]:
        """Secrets are drawn by their weights, and may repeat."""

    @abstractmethod
    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        """Weights play no part: a player must be right on a rare secret too."""


class UnlistedDealer(Dealer):
    def __init__(self, game: PlaysUnlisted, chance: Random) -> None:
        self._game, self._chance = game, chance
        self.count, _ = game.size()

    def deal_all(self) -> Iterator[Oracle]:
        return (UnlistedOracle(self._game, secret) for secret in self._game.secrets())

    def deal_random(self, sample: int) -> Iterator[Oracle]:
        for _ in range(sample):
            yield UnlistedOracle(self._game, self._game.draw_secret(self._chance))

    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        if self.count <= sample + 2 * EXTREMES:
            yield from self.deal_all()
            return
        extremes = self._game.list_extreme_secrets(EXTREMES)
        yield from (UnlistedOracle(self._game, secret) for secret in extremes)
        dealt = set(extremes)
        while len(dealt) < len(extremes) + sample:
            secret = self._game.draw_secret(self._chance)
            if secret not in dealt:
                dealt.add(secret)
                yield UnlistedOracle(self._game, secret)


class PositionDealer(Dealer):
    """Its oracles keep track of the position."""

    def __init__(self, problem: Problem, chance: Random) -> None:
        self.problem, self.rules, self.chance = problem, problem.rules, chance
        self.count = self.rules.count(problem.position)
        self.find_parts = cache_parts(self.rules, MAX_CACHED_PARTS)

    def deal_random(self, sample: int) -> Iterator[Oracle]:
        pick = make_weighted_pick(self.rules, self.chance)
        return (PositionOracle(self.problem, pick, self.find_parts) for _ in range(sample))


class CandidateDealer(PositionDealer):
    """Its oracles each hold one of the candidates."""

    @abstractmethod
    def hold(self, place: int) -> Oracle:
        """An oracle for the candidate at this place in their order."""

    def deal_all(self) -> Iterator[Oracle]:
        return map(self.hold, range(self.count))

    def deal_extremes_and_sample(self, sample: int) -> Iterator[Oracle]:
        if self.count <= sample + 2 * EXTREMES:
            return self.deal_all()
        places = range(self.count)
        drawn = self.chance.sample(places[EXTREMES:-EXTREMES], sample)
        return map(self.hold, [*places[:EXTREMES], *places[-EXTREMES:], *drawn])


class TableDealer(CandidateDealer):
    def hold(self, place: int) -> Oracle:
        return TableOracle(self.problem, self.problem.position.indices[place], self.find_parts)


class IntervalDealer(CandidateDealer):
    def hold(self, place: int) -> Oracle:
        low, _, _ = self.problem.position
        return IntervalOracle(self.problem, low + place)
