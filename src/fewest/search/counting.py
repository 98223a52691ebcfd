"""Lower bounds that need no reply matrix: a tree with b branches at a node has only so much room.

One pass over the guesses finds b. Where only sizes matter, a second pass bounds each guess by its
parts. No bound rests on a sample.
"""

import bisect
import heapq
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from fewest.model.bounds import find_least_depth
from fewest.model.greedy import Ratings
from fewest.model.limits import MAX_SOLVED
from fewest.model.objective import AVERAGE, LOSSES, SIZE, WORST
from fewest.model.problem import Cap, Problem
from fewest.model.replies import Indices, ReplySource, list_rows
from fewest.model.table_rules import TableRules
from fewest.search.rating import score_parts
from fewest.util.deadline import watch_items
from fewest.util.numbers import INFINITY, Exact, Value

SECONDS_PER_STEP = 0.05
MAX_COMPARED = 2000  # candidates, each tried as the guess


class CountingBound:
    """As it stands, for a game that gives its own counts. `lower` holds at every moment."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lower: Value = 0
        self.is_finished = False

    def work(self, max_seconds: float) -> None:
        """It can be stopped, and goes on from there. It begins no pass that would take longer."""
        game, position = self.problem.rules.overlaps, self.problem.position
        if game:
            cheapest = min(
                map(self.problem.rules.cost, self.problem.rules.guesses(position)), default=0
            )
            self._count(game.weigh_separate(position), game.count_most_replies(), cheapest)
        self.is_finished = True

    def _count(self, weights: Sequence[Exact], branches: int, cheapest: Exact) -> None:
        """No two of these weights can share an ending."""
        objective, left = self.problem.objective, self.problem.state.left
        must_guess, count = self.problem.rules.must_guess_secret, len(weights)
        depth = find_least_depth(count, branches, must_guess)
        lower: Value
        if objective == LOSSES:
            lower = sum(sorted(weights)[: count - _count_wins(count, branches, must_guess, left)])
        elif depth == INFINITY or depth > left:
            lower = INFINITY
        elif objective == SIZE:  # a step guesses one secret, or adds at most b - 1 leaves
            lower = count if must_guess else math.ceil(Fraction(count - 1, max(branches - 1, 1)))
        elif objective == AVERAGE:
            lower = find_least_total(weights, branches, must_guess) * cheapest
        else:
            lower = depth * cheapest if objective == WORST else 0
        self.lower = max(self.lower, lower)


class TableCountingBound(CountingBound):
    def __init__(self, problem: Problem, source: ReplySource) -> None:
        super().__init__(problem)
        self._source, self._rules = source, source.rules
        self._rows = list_rows(problem.position)
        # By the name of a pass: how many of its columns are done, and their least rating.
        self._progress: dict[str, tuple[int, float]] = {}

    def work(self, max_seconds: float) -> None:
        problem, source, rules = self.problem, self._source, self._rules
        branches = max(len(self._rows), 2)
        self._count(self._weights, branches, self._cheapest)
        if self._only_size_matters and len(self._rows) <= MAX_COMPARED and not problem.has_first:
            # A guess that is no candidate leaves each of them at least one more guess.
            by_others = 2 * problem.weigh(problem.position)
            by_own = self._bound_guesses("own", source.find_own_columns(self._rows), branches)
            self.lower = max(self.lower, min(by_own, by_others))
        # No subset splits more ways than the start does, and the start may have few orbits.
        for name, position in (("start", rules.start()), ("here", problem.position)):
            columns = source.list_openings(position)
            if columns is None and name == "here":
                is_quick = source.estimate_seconds(position) <= max_seconds
                columns = source.list_legal(position) if is_quick else None
            if columns is not None and len(position.indices) <= MAX_SOLVED:
                branches = min(branches, self._count_branches(name, list_rows(position), columns))
                self._count(self._weights, branches, self._cheapest)
        if problem.has_first:
            columns = np.array([rules.guess_index[problem.first]])
        if self._only_size_matters and columns is not None and self.lower != INFINITY:
            self.lower = max(self.lower, self._bound_guesses("parts", columns, branches))
        self.is_finished = True

    @cached_property
    def _weights(self) -> list[Exact]:
        """Of each target."""
        rules, by_target = self._rules, Counter[Hashable]()
        indices = self.problem.position.indices
        if rules.must_guess_secret:
            return [rules.weights[index] for index in indices]
        for index in watch_items(indices, "counting the targets"):
            by_target[rules.get_target(index)] += rules.weights[index]
        return list(by_target.values())

    @cached_property
    def _cheapest(self) -> Exact:
        rules = self._rules
        return 1 if rules.unit_costs else min(map(rules.cost, rules.all_guesses), default=0)

    @cached_property
    def _only_size_matters(self) -> bool:
        weights_are_alike = not self.problem.objective.is_weighted or set(self._weights) == {1}
        counts_guesses = self.problem.objective in (WORST, AVERAGE) and self._rules.unit_costs
        return self._rules.must_guess_secret and counts_guesses and weights_are_alike

    def _count_branches(self, name: str, rows: Indices, columns: Indices) -> int:
        """The most parts that any of the guesses makes, a win aside."""
        scores = np.full(len(rows) + 1, -1.0)
        return -int(min(self._find_least(name, rows, columns, scores, takes_largest=False), 0))

    def _bound_guesses(self, name: str, columns: Indices, branches: int) -> Value:
        """The least that any of the guesses costs, by counting in each of its parts."""
        problem, count = self.problem, len(self._rows)
        depths = np.zeros(count + 1)  # by size: that of the deepest secret in the shallowest tree
        room = 0
        while room < count:
            depths[room + 1 :] += 1
            room = 1 + room * max(branches, 1)
        is_additive = problem.objective.is_additive
        floors = np.where(
            depths < problem.state.left, depths.cumsum() if is_additive else depths, np.inf
        )
        rest = self._find_least(name, self._rows, columns, floors, takes_largest=not is_additive)
        if rest == np.inf:
            return INFINITY
        return problem.weigh(problem.position) + int(rest)

    def _find_least(
        self, name: str, rows: Indices, columns: Indices, scores: Ratings, *, takes_largest: bool
    ) -> float:
        """The least rating of the columns. A win's part is left out of a sum."""
        source = self._source
        scores[0] = 0
        step = max(int(SECONDS_PER_STEP / source.seconds_per_cell / len(rows)), 1)
        done, least = self._progress.get(name, (0, np.inf))
        while done < len(columns):
            chunk = columns[done : done + step]
            ratings = score_parts(source, rows, chunk, scores, takes_largest=takes_largest)
            if self._rules.must_guess_secret and not takes_largest and scores[1] != np.inf:
                ratings -= scores[1] * np.isin(chunk, source.find_own_columns(rows))
            done, least = done + step, min(least, ratings.min())
            self._progress[name] = done, least
        return least


def _count_wins(count: int, branches: int, must_guess: bool, left: Cap) -> int:
    """How many of the targets, at most, can be found with the guesses that are left."""

    def is_too_many(wins: int) -> bool:
        return find_least_depth(wins, branches, must_guess) > left

    return bisect.bisect_left(range(1, count + 1), True, key=is_too_many)


def make_counting_bound(problem: Problem) -> CountingBound:
    rules = problem.rules
    if isinstance(rules, TableRules) and rules.count(problem.position) > 1:
        return TableCountingBound(problem, ReplySource(rules))
    return CountingBound(problem)


def find_least_total(weights: Sequence[Exact], branches: int, must_guess: bool) -> Exact:
    """The least weighted sum of depths, where `find_least_depth` is finite."""
    return _fill_nodes(weights, branches) if must_guess else _fill_leaves(weights, branches)


def _fill_nodes(weights: Sequence[Exact], branches: int) -> Exact:
    """The heaviest go on top. Every secret not yet placed pays for one more level."""
    total: Exact = 0
    waiting, level_size = sorted(weights), 1
    while waiting:
        total += sum(waiting)
        del waiting[-level_size:]
        level_size *= branches
    return total


def _fill_leaves(weights: Sequence[Exact], branches: int) -> Exact:
    """Huffman's code."""
    total: Exact = 0
    heap = sorted(weights)
    while len(heap) > 1:
        merge_count = (len(heap) - 2) % (branches - 1) + 2
        merged = sum(heapq.heappop(heap) for _ in range(merge_count))
        heapq.heappush(heap, merged)
        total += merged
    return total
