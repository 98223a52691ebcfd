"""Rules that look one guess ahead, for any table game. They count candidates, not weights or costs.

A rule rates many guesses at once, and the lowest rating wins. Ties go to a candidate, then to the
guess that comes first in the game's order. To add a rule, list it in GREEDY_RULES.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.core.game import Guess, Reply
from fewest.core.notation import label_move
from fewest.core.player import Player, Turns
from fewest.core.problem import Problem
from fewest.core.table_rules import Candidates, TableRules
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import Indices, chunk_rows
from fewest.util.deadline import check_deadline

# A row for each candidate and a column for each guess: the size of the candidate's part.
Sizes: TypeAlias = NDArray[Any]
Ratings: TypeAlias = NDArray[Any]  # one for each guess

MAX_COMPARED = 48  # candidates; more are counted by reply
ENTROPY_ROUNDING = 1e-6


def rate_largest_part(sizes: Sizes) -> Ratings:
    """Knuth, "The computer as Master Mind" (1977)."""
    return np.asarray(sizes.max(axis=0))


def rate_entropy(sizes: Sizes) -> Ratings:
    """The most information. Neuwirth, "Some strategies for Mastermind" (1982)."""
    logarithms = np.log(np.arange(len(sizes) + 1).clip(1))
    return np.asarray(logarithms[sizes].sum(axis=0))


def rate_most_parts(sizes: Sizes) -> Ratings:
    """Kooi, "Yet another Mastermind strategy" (2005). A part's k candidates add 1/k each."""
    return np.asarray(-np.rint((1 / sizes).sum(axis=0)))


def rate_expected_size(sizes: Sizes) -> Ratings:
    """Irving, "Towards an optimum Mastermind strategy" (1979)."""
    return np.asarray(sizes.sum(axis=0, dtype=np.int64))


def rate_all_alike(sizes: Sizes) -> Ratings:
    """So the first candidate wins. Shapiro, "Playing Mastermind logically" (1983)."""
    return np.zeros(sizes.shape[1])


GREEDY_RULES: dict[str, Callable[[Sizes], Ratings]] = {
    "knuth": rate_largest_part,
    "entropy": rate_entropy,
    "most-parts": rate_most_parts,
    "expected-size": rate_expected_size,
    "first-candidate": rate_all_alike,
}


class Plan(NamedTuple):
    guess: Guess
    parts: dict[Reply, Candidates]


class GreedyPlayer(Player):
    def __init__(self, problem: Problem, name: str) -> None:
        assert isinstance(problem.rules, TableRules)
        self.problem, self.rules, self.rate = problem, problem.rules, GREEDY_RULES[name]
        self.opening = tuple(label_move(problem.game, *move) for move in problem.played)
        self.matrix = ReplyMatrix(problem, self.rules, self.rules.all_guesses)
        self._plans: dict[Candidates, Plan] = {}

    def turns(self) -> Turns:
        position = self.problem.position
        if self.problem.has_first:
            reply = yield self.problem.first
            position = self._parts_of_first[reply]
        while not self.rules.has_ended(position):
            plan = self._plan(position)
            reply = yield plan.guess
            position = plan.parts[reply]
        return self.rules.answer(position)

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> Guess:
        position = self.problem.position
        for guess, reply in moves:
            position = self.rules.parts(position, guess)[reply]
        return self.choose(position)

    def choose(self, position: Candidates) -> Guess:
        rules = self.rules
        columns = map(rules.guess_index.get, rules.candidates(position))
        may_win = sorted(column for column in columns if column is not None)
        if rules.must_guess_secret and (len(may_win) <= 2 or self.rate is rate_all_alike):
            return rules.all_guesses[may_win[0]]
        tied = self._find_best_columns(position)
        tied_candidates = tied[np.isin(tied, may_win)]
        return rules.all_guesses[tied_candidates[0] if len(tied_candidates) else tied[0]]

    @cached_property
    def _parts_of_first(self) -> dict[Reply, Candidates]:
        return self.rules.parts(self.problem.position, self.problem.first)

    def _plan(self, position: Candidates) -> Plan:
        if position not in self._plans:
            guess = self.choose(position)
            self._plans[position] = Plan(guess, self.rules.parts(position, guess))
        return self._plans[position]

    def _find_best_columns(self, position: Candidates) -> Indices:
        rules = self.rules
        legal = rules.guesses(position)
        if legal is rules.all_guesses:
            columns = np.arange(len(legal))
        else:
            columns = np.array([rules.guess_index[guess] for guess in legal])
        rows = np.array([self.matrix.row_of[index] for index in position.indices])
        chunks = chunk_rows(len(columns), len(rows))
        ratings = np.concatenate([self._rate(rows, columns[chunk]) for chunk in chunks])
        best = ratings.min()
        if best == np.inf:
            raise rules.inseparable_error(rules.candidates(position))
        if self.rate is not rate_entropy:
            return np.compress(ratings == best, columns)
        close = columns[ratings <= best + ENTROPY_ROUNDING]
        return self._compare_entropies_exactly(rows, close) if best > 0 else close

    def _rate(self, rows: Indices, columns: Indices) -> Ratings:
        sizes = self._measure_parts(rows, columns)
        splits_nothing = sizes[0] == len(rows)
        return np.where(splits_nothing, np.inf, self.rate(sizes))

    def _measure_parts(self, rows: Indices, columns: Indices) -> Sizes:
        check_deadline(f"choosing a guess for {len(rows):,} candidates")
        replies = self.matrix.take(rows, columns)
        if len(rows) <= MAX_COMPARED:
            sizes = np.zeros(replies.shape, np.uint8)
            for row in replies:
                sizes += (replies == row).view(np.uint8)
            return sizes
        bins = replies + np.arange(len(columns)) * (int(replies.max()) + 1)
        return np.bincount(bins.ravel())[bins]

    def _compare_entropies_exactly(self, rows: Indices, columns: Indices) -> Indices:
        """As whole numbers: the product of k^k over the parts' sizes k."""
        by_shape: dict[bytes, int] = {}
        products = []
        for chunk in chunk_rows(len(columns), 1, 256):
            for shape in np.sort(self._measure_parts(rows, columns[chunk]), axis=0).T:
                key = shape.tobytes()
                if key not in by_shape:
                    times_by_size = Counter(shape.tolist())
                    by_shape[key] = math.prod(k**times for k, times in times_by_size.items())
                products.append(by_shape[key])
        least = min(by_shape.values())
        return columns[[each == least for each in products]]
