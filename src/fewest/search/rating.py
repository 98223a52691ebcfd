"""Looks one guess ahead: rates many guesses at once, and finds the promising ones at a position."""

import math
import operator
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from fewest.model.bounds import find_evident_bound, list_trusted_bounds
from fewest.model.game import Guess, Position
from fewest.model.greedy import (
    ENTROPY,
    INFORMATION_PER_COST,
    GreedyPlayer,
    GreedyRule,
    Ratings,
    make_player_with,
    rate_for_cost,
    rate_guess,
)
from fewest.model.objective import SIZE
from fewest.model.problem import NO_CAP, Problem, State
from fewest.model.replies import (
    CACHE_LINE,
    Chance,
    Indices,
    Matrix,
    ReplySource,
    chunk_rows,
    draw,
    draw_rows,
    list_rows,
    select,
)
from fewest.model.table_rules import Candidates, TableRules
from fewest.search import _core
from fewest.search.engine import choose_instruction_set, shrink_cells
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.numbers import Value, count_range

CELLS_RATED_AT_ONCE = 1 << 24


def rate_columns(source: ReplySource, rows: Indices, columns: Indices, rule: GreedyRule) -> Ratings:
    """A guess that leaves all the rows together is rated as infinite."""
    if rule is INFORMATION_PER_COST:
        weights = None if source.weighs_alike else source.weigh(rows)
        ratings = _rate_information(source, rows, columns, weights)
        return np.asarray(rate_for_cost(ratings, 0, source.price(columns)))
    scores = _list_scores(rule, 1 << len(rows).bit_length())[: len(rows) + 1].copy()
    scores[-1] = np.inf
    return score_parts(source, rows, columns, scores, takes_largest=rule.takes_largest)


def _rate_information(
    source: ReplySource, rows: Indices, columns: Indices, weights: Ratings | None
) -> Ratings:
    """The entropy of each guess's reply, negated; or infinity if it leaves the rows together."""
    if weights is None:
        return (rate_columns(source, rows, columns, ENTROPY) - ENTROPY.score(len(rows))) / len(rows)
    ratings = np.empty(len(columns))
    for chunk, table, replies in _tabulate(source, rows, columns):
        padded = np.empty(table.shape[1])
        _core.rate_by_weight(table, weights / weights.sum(), replies, padded)
        ratings[chunk] = padded[: chunk.stop - chunk.start]
    return ratings


def _tabulate(
    source: ReplySource, rows: Indices, columns: Indices
) -> Iterator[tuple[slice, Matrix, int]]:
    """Some of the columns at a time, with a number that is above all their cells."""
    cells = max(CELLS_RATED_AT_ONCE, CACHE_LINE * len(rows))
    for chunk in chunk_rows(len(columns), len(rows), cells):
        table = source.take(rows, columns[chunk])
        if table.dtype == np.uint8:
            yield chunk, table, int(table.max()) + 1
        else:
            yield chunk, *shrink_cells(table)
        check_deadline(f"rating guesses on {len(rows):,} candidates")


def score_parts(
    source: ReplySource, rows: Indices, columns: Indices, scores: Ratings, *, takes_largest: bool
) -> Ratings:
    """For each column, the sum or the largest of `scores[size]` over its parts."""
    ratings = np.empty(len(columns))
    every_row, simd = np.arange(len(rows), dtype=np.uint32), choose_instruction_set()
    for chunk, table, replies in _tabulate(source, rows, columns):
        padded = np.empty(table.shape[1])
        _core.rate_columns(table, every_row, replies, scores, takes_largest, simd, padded)
        ratings[chunk] = padded[: chunk.stop - chunk.start]
    return ratings


@lru_cache(maxsize=32)
def _list_scores(rule: GreedyRule, count: int) -> Ratings:
    return np.array([0, *map(rule.score, range(1, count))], np.float64)


def make_greedy_player(problem: Problem, name: str) -> GreedyPlayer:
    return make_player_with(rate_columns, problem, name)


PLANNING_SECONDS = 1.25e-6  # for each candidate of a position, at the least effort
MIN_WIDTH, MAX_WIDTH = 12, 512  # guesses
ROWS_PER_WIDTH = 4  # at least; fast games get more
FINALISTS = 24
POSITION_WIDTH = 128
MAX_LISTED_GUESSES = 4096  # of a position game, unless they can be picked from a sequence


class Sighting(NamedTuple):
    guesses: list[Guess]  # the best first; none that changes nothing, and no two that look alike
    tried: int  # guesses
    legal: int | None  # guesses, if they were counted
    sampled: int | None = None  # candidates, if not all
    by_symmetry: bool = False  # those that were tried stand for all


class Scout(ABC):
    """A guess is the better, the more it tells for its cost."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules

    @abstractmethod
    def look(self, state: State, count: int, effort: int) -> Sighting:
        """Up to `count` guesses. Each step of effort doubles the guesses that are tried."""

    @abstractmethod
    def advise(self, state: State, seconds: float) -> Sighting:
        """The best guess that about so much time can find."""


class TableScout(Scout):
    rules: TableRules

    def __init__(self, problem: Problem, source: ReplySource) -> None:
        super().__init__(problem)
        self._source = source

    @cached_property
    def width(self) -> int:
        """The guesses that are tried at the least effort."""
        return min(max(int(PLANNING_SECONDS / self._source.seconds_per_cell), MIN_WIDTH), MAX_WIDTH)

    @cached_property
    def _needs_only_candidates(self) -> bool:
        """Each secret that must be guessed takes a step, and any other guess is one more."""
        problem = self.problem
        is_free = problem.max_guesses == NO_CAP
        return problem.objective == SIZE and is_free and self.rules.must_guess_secret

    def look(self, state: State, count: int, effort: int) -> Sighting:
        width = self.width << effort
        return self._look(
            state.position, count, width, width * max(ROWS_PER_WIDTH, self.width // 4)
        )

    def advise(self, state: State, seconds: float) -> Sighting:
        cells = seconds / self._source.seconds_per_cell
        rows = max(int(math.sqrt(cells / 16)), 2 * MIN_WIDTH)
        width = max(int(cells / min(rows, len(state.position.indices))), MIN_WIDTH)
        finalists_rows = max(int(cells / 4 / CACHE_LINE), rows)
        return self._look(state.position, 1, min(width, 1 << 17), rows, finalists_rows)

    def _look(
        self, position: Candidates, count: int, width: int, max_rows: int, finalists_rows: int = 0
    ) -> Sighting:
        source, size = self._source, len(position.indices)
        legal, chance = source.count_legal(position), np.random.default_rng(width)
        has_costs = self.problem.objective.uses_costs and not self.rules.unit_costs
        if self.rules.must_guess_secret and size <= (1 if has_costs else 2):
            rows = list_rows(position)
            if self._is_weighted:
                rows = rows[np.argsort(-source.weigh(rows), kind="stable")]
            return Sighting(select(self.rules.secrets, rows[:count]), legal, legal)
        openings = None if has_costs or self._is_weighted else source.list_openings(position)
        while True:
            columns = source.sample_legal(position, width, chance) if openings is None else openings
            if self._is_weighted and self.rules.must_guess_secret:
                columns = np.union1d(columns, self._list_likeliest(position))
            rows, weights = self._draw(position, max_rows, chance)
            best = self._rank(rows, weights, columns, max(count, FINALISTS))
            if len(rows) < min(size, finalists_rows):
                rows, weights = self._draw(position, finalists_rows, chance)
                best = self._rank(rows, weights, best, count)
            has_seen_all = len(rows) == size and (openings is not None or len(columns) == legal)
            if len(best) or has_seen_all:
                break
            width, max_rows = width * 4, max_rows * 4  # no guess of the sample splits it
        if not len(best) and self.rules.rule == "any":
            raise self.rules.inseparable_error(self.rules.candidates(position))
        guesses = select(self.rules.all_guesses, best[:count])
        sampled = len(rows) if len(rows) < size else None
        return Sighting(guesses, len(columns), legal, sampled, openings is not None)

    @cached_property
    def _is_weighted(self) -> bool:
        return self.problem.objective.is_weighted and not self._source.weighs_alike

    def _list_likeliest(self, position: Candidates) -> Indices:
        rows = list_rows(position)
        return self._source.find_own_columns(rows[self._source.weigh(rows).argsort()[-MIN_WIDTH:]])

    def _draw(
        self, position: Candidates, most: int, chance: Chance
    ) -> tuple[Indices, Ratings | None]:
        """With weights, half of the rows are the heaviest, and the others stand for all the rest."""
        if not self._is_weighted:
            return np.sort(draw_rows(position, most, chance)), None
        rows = list_rows(position)
        weights = self._source.weigh(rows)
        if len(rows) <= most:
            return rows, weights
        heavy, light = np.split(np.argsort(-weights, kind="stable"), [most // 2])
        drawn = draw(light, most - len(heavy), chance)
        weights[drawn] *= weights[light].sum() / weights[drawn].sum()
        places = np.union1d(heavy, drawn)
        return rows[places], weights[places]

    def _rank(
        self, rows: Indices, weights: Ratings | None, columns: Indices, count: int
    ) -> Indices:
        """By the rule `information-per-cost`, as far as the objective has weights and costs."""
        source = self._source
        ratings = _rate_information(source, rows, columns, weights)
        is_useful = np.isfinite(ratings)
        columns, ratings = columns[is_useful], ratings[is_useful]
        if self.rules.must_guess_secret:  # a win spares the guess that its part would take
            own = source.find_own_columns(rows)
            order, wins = own.argsort(), np.isin(columns, own)
            shares = np.ones(len(rows)) if weights is None else weights
            ratings[wins] -= shares[order[own[order].searchsorted(columns[wins])]] / shares.sum()
            if self._needs_only_candidates:
                ratings[wins] -= math.log(len(rows))
        if self.problem.objective.uses_costs:
            ratings = rate_for_cost(ratings, 0, source.price(columns))
        _, firsts = np.unique(ratings.astype(np.float32), return_index=True)
        return np.take(columns, firsts[:count])


class PositionScout(Scout):
    def look(self, state: State, count: int, effort: int) -> Sighting:
        guesses, legal = self._sample(state.position, POSITION_WIDTH << effort)
        sighting = self._rank(state, guesses, legal, count)
        if not sighting.guesses and len(guesses) != legal and len(guesses) < MAX_LISTED_GUESSES:
            return self.look(state, count, effort + 2)
        return sighting

    def advise(self, state: State, seconds: float) -> Sighting:
        end, effort = time.monotonic() + seconds / 2, 0
        sighting = self.look(state, 1, effort)
        while time.monotonic() < end and sighting.tried == POSITION_WIDTH << effort:
            effort += 1
            sighting = self.look(state, 1, effort)
        return sighting

    def _sample(self, position: Position, width: int) -> tuple[list[Guess], int | None]:
        """Evenly spaced guesses from the first to the last, and how many there are if that is known."""
        guesses, is_all = self.rules.guesses(position), True
        if not isinstance(guesses, Sequence):
            most = max(width, MAX_LISTED_GUESSES)
            guesses = list(islice(guesses, most + 1))
            is_all = len(guesses) <= most
        legal = count_range(guesses) if isinstance(guesses, range) else len(guesses)
        gaps = max(min(width, legal) - 1, 1)
        sample = [guesses[step * (legal - 1) // gaps] for step in range(min(width, legal))]
        return sample, legal if is_all else None

    def _rank(self, state: State, guesses: list[Guess], legal: int | None, count: int) -> Sighting:
        distinct: dict[object, tuple[tuple[Value, int, float], Guess]] = {}
        for guess in watch_items(guesses, "looking for a good guess"):
            parts = self.rules.parts(state.position, guess).values()
            if state.position not in parts:
                rating = self._rate(state, guess, parts)
                distinct.setdefault((rating, frozenset(parts)), (rating, guess))
        check_deadline("looking for a good guess")
        ranked = [guess for _, guess in sorted(distinct.values(), key=operator.itemgetter(0))]
        safe = filter(partial(self._is_safe, state.position), _spread(ranked, count))
        return Sighting(list(islice(safe, count)), len(guesses), legal)

    def _is_safe(self, position: Position, guess: Guess) -> bool:
        return not any(map(self.rules.is_dead_end, self.rules.parts(position, guess).values()))

    def _rate(
        self, state: State, guess: Guess, parts: Collection[Position]
    ) -> tuple[Value, int, float]:
        """The author's bound for its parts comes first, and then a worst case's largest part."""
        problem, rules = self.problem, self.rules
        bound: Value = 0
        if self._has_authors_bounds:
            bound = max(find_evident_bound(problem, state.after(part)) for part in parts)
        counts_depth = rules.unit_costs and not problem.objective.is_additive
        largest = max(map(rules.count, parts)) if counts_depth else 0
        return bound, largest, rate_guess(problem, ENTROPY, state.position, guess, parts)

    @cached_property
    def _has_authors_bounds(self) -> bool:
        return bool(list_trusted_bounds(self.problem))


def _spread(ranked: list[Guess], count: int) -> list[Guess]:
    """The best guesses and then ever fewer of the others, `count` in all; and after them the rest.

    In a position game the most even split may be far from best, as when it breaks one of two eggs.
    """
    if count >= len(ranked) or count < 3:
        return ranked
    last, places = 0.9 * len(ranked), [0]
    for step in range(1, count):
        places.append(max(places[-1] + 1, int(last * (step / (count - 1)) ** 3)))
    chosen = {place: None for place in places if place < len(ranked)}
    return [ranked[place] for place in chosen | dict.fromkeys(range(len(ranked)))]
