"""Rules that look one guess ahead, for any table game. They count candidates, not weights or costs.

Ties go to a candidate, then to the guess that comes first in the game's order.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.core.game import Guess, Reply
from fewest.core.player import Player, Turns
from fewest.core.problem import Problem
from fewest.core.table_rules import Candidates, TableRules
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import Matrix, chunk_rows
from fewest.util.deadline import check_deadline

Sizes: TypeAlias = NDArray[Any]  # by candidate, then guess: the size of the candidate's part
MAX_COMPARED = 48  # candidates; more are counted by reply


def knuth(sizes: Sizes) -> Any:
    """The smallest largest part. Knuth, "The computer as Master Mind" (1977)."""
    return sizes.max(axis=0)


def entropy(sizes: Sizes) -> Any:
    """The most information. Neuwirth, "Some strategies for Mastermind" (1982)."""
    return np.log(np.arange(len(sizes) + 1).clip(1))[sizes].sum(axis=0)


def most_parts(sizes: Sizes) -> Any:
    """The most parts. Kooi, "Yet another Mastermind strategy" (2005)."""
    return -np.rint((1 / sizes).sum(axis=0))


def expected_size(sizes: Sizes) -> Any:
    """The smallest expected part. Irving, "Towards an optimum Mastermind strategy" (1979)."""
    return sizes.sum(axis=0, dtype=np.int64)


def first_candidate(sizes: Sizes) -> Any:
    """The first guess that may be right. Shapiro, "Playing Mastermind logically" (1983)."""
    return np.zeros(sizes.shape[1])


GREEDY_RULES: dict[str, Callable[[Sizes], Any]] = {
    "knuth": knuth,
    "entropy": entropy,
    "most-parts": most_parts,
    "expected-size": expected_size,
    "first-candidate": first_candidate,
}


class GreedyPlayer(Player):
    def __init__(self, problem: Problem, name: str) -> None:
        assert isinstance(problem.rules, TableRules)
        self.problem, self.rules, self.rate = problem, problem.rules, GREEDY_RULES[name]
        tabulated = ReplyMatrix(problem, self.rules, self.rules.all_guesses)
        self.table, self.row_of = tabulated.table, tabulated.row_of
        self.plans: dict[Candidates, tuple[Guess, dict[Reply, Candidates]]] = {}

    def turns(self) -> Turns:
        position, forced = self.problem.position, self.problem.first
        for guess in forced:
            position = self._plan(position, forced)[1][(yield guess)]
        while not self.rules.ended(position):
            guess, parts = self._plan(position)
            position = parts[(yield guess)]
        return self.rules.answer(position)

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> Guess:
        position = self.problem.position
        for guess, reply in moves:
            position = self.rules.parts(position, guess)[reply]
        return self.choose(position)

    def _plan(self, position: Candidates, forced: tuple[Guess, ...] = ()) -> Any:
        key: Any = forced or position
        if key not in self.plans:
            guess = forced[0] if forced else self.choose(position)
            self.plans[key] = guess, self.rules.parts(position, guess)
        return self.plans[key]

    def choose(self, position: Candidates) -> Guess:
        rules = self.rules
        named = (rules.guess_index.get(secret) for secret in rules.candidates(position))
        candidates = sorted(column for column in named if column is not None)
        if rules.game.confirm and (len(candidates) <= 2 or self.rate is first_candidate):
            return rules.all_guesses[candidates[0]]
        legal = rules.guesses(position)
        every = legal is rules.all_guesses
        columns = (
            np.arange(len(legal)) if every else np.array([rules.guess_index[g] for g in legal])
        )
        rows = np.array([self.row_of[index] for index in position.indices])

        def sizes(chosen: NDArray[np.intp]) -> Sizes:
            check_deadline(f"choosing a guess for {len(rows):,} candidates")
            span = self.table[rows, chosen[0] : chosen[-1] + 1]
            return _part_sizes(
                span if span.shape[1] == len(chosen) else span[:, chosen - chosen[0]]
            )

        def ratings(chosen: NDArray[np.intp]) -> Any:
            found = sizes(chosen)
            return np.where(found[0] == len(rows), np.inf, self.rate(found))

        rating = np.concatenate(
            [ratings(columns[at]) for at in chunk_rows(len(columns), len(rows))]
        )
        if rating.min() == np.inf:
            raise rules.inseparable(rules.candidates(position))
        tied = columns[rating <= rating.min() + (1e-6 if self.rate is entropy else 0)]
        if self.rate is entropy and rating.min() > 0:
            tied = _exactly_least(tied, sizes)
        winners = tied[np.isin(tied, candidates)]
        return rules.all_guesses[winners[0] if len(winners) else tied[0]]


def _part_sizes(replies: Matrix) -> Sizes:
    count, width = replies.shape
    if count <= MAX_COMPARED:
        sizes = np.zeros(replies.shape, np.uint8)
        for row in replies:
            sizes += (replies == row).view(np.uint8)
        return sizes
    cells = replies + np.arange(width) * (int(replies.max()) + 1)
    return np.bincount(cells.ravel())[cells]


def _exactly_least(columns: NDArray[np.intp], sizes: Callable[[Any], Sizes]) -> NDArray[np.intp]:
    """Entropies that rounding cannot tell apart, compared as whole numbers: the products of k^k."""
    products: dict[bytes, int] = {}
    found = []
    for chunk in chunk_rows(len(columns), 1, 256):
        for shape in np.sort(sizes(columns[chunk]), axis=0).T:
            if (key := shape.tobytes()) not in products:
                products[key] = prod(k**times for k, times in Counter(shape.tolist()).items())
            found.append(products[key])
    least = min(products.values())
    return columns[[product == least for product in found]]
