"""The value of the game, by column generation.

A linear programme finds the best lottery among the strategies so far. Its dual gives the oracle's
odds, the weighted solver gives the best reply to those, and that is one more strategy. Secrets that
a symmetry exchanges share a row. Floating point only steers: both bounds are worked out exactly.
"""

import copy
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias, cast

import highspy
import msgspec
import numpy as np
from numpy.typing import NDArray

from fewest.model.lottery import measure_secrets
from fewest.model.objective import AVERAGE
from fewest.model.problem import Problem, make_spec
from fewest.model.proof_file import writing_proof
from fewest.model.replies import ReplySource
from fewest.model.solver import list_goals, search_from
from fewest.model.table_rules import TableRules
from fewest.model.tree import Lottery, Relabelling, Ticket, Tree, write_tree
from fewest.search import _core
from fewest.search.anytime import Anytime, Need, SimpleStep
from fewest.search.kernel import KernelSolver
from fewest.search.matrix import KernelGame
from fewest.search.symmetry import Symmetry
from fewest.util.arguments import PathLike
from fewest.util.deadline import check_deadline, get_seconds_left
from fewest.util.groups import number_orbits
from fewest.util.numbers import INFINITY, Exact, Value, make_exact

Amounts: TypeAlias = NDArray[Any]  # for each orbit, or each strategy; exact ones are Python's ints
RESOLUTION = 10**9  # of chances and odds that are rounded
TOLERANCE = 1e-8  # relative
SMOOTHING = 0.95  # the share of the best odds so far, in those that are tried next
MANY_CANDIDATES = 500  # so that beams make the first strategies
BEAM_WIDTHS = (2, 12)


class Programme:
    """The most of the strategies that can be taken, if no secret may cost more than 1 in all."""

    def __init__(self, sizes: Amounts) -> None:
        self.sizes = sizes  # of the orbits
        self.columns: list[Amounts] = []  # what each strategy spends on each orbit
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        for option, value in (("output_flag", False), ("parallel", "off"), ("simplex_strategy", 4)):
            self._highs.setOptionValue(option, value)
        for _ in sizes:
            self._highs.addRow(-math.inf, 1, 0, np.empty(0, np.int32), np.empty(0))

    def add(self, column: Amounts) -> None:
        self.columns.append(column)
        # A constant changes no chances, and keeps a strategy that is free from being taken for ever.
        means = 0.01 + (column / self.sizes / (max(self.columns[0] / self.sizes) or 1)).astype(
            float
        )
        self._highs.addCol(
            -1, 0, math.inf, len(means), np.arange(len(means), dtype=np.int32), means
        )

    def solve(self) -> tuple[Amounts, Amounts]:
        """Roughly: each strategy's chance, and each orbit's."""
        self._highs.setOptionValue(
            "time_limit", self._highs.getRunTime() + max(get_seconds_left(), 1)
        )
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            check_deadline("mixing the strategies")
            raise FloatingPointError("the linear programme could not be solved")
        solution = self._highs.getSolution()
        chances, odds = np.maximum(solution.col_value, 0), np.abs(solution.row_dual)
        return chances / chances.sum(), odds / odds.sum()

    def solve_exactly(self) -> tuple[Amounts, Amounts]:
        """At the latest vertex: whole weights for each strategy, and for a secret of each orbit."""
        basis, basic = self._highs.getBasis(), highspy.HighsBasisStatus.kBasic
        taken = [at for at, status in enumerate(basis.col_status) if status == basic]
        tight = [at for at, status in enumerate(basis.row_status) if status != basic]
        matrix = np.array([self.columns[at][tight] for at in taken], object)
        chances, odds = np.zeros(len(self.columns), object), np.zeros(len(self.sizes), object)
        chances[taken] = _solve_system(matrix.T, self.sizes[tight])
        odds[tight] = _solve_system(matrix, np.ones(len(taken), object))
        return chances, odds


def _solve_system(matrix: Amounts, right: Amounts) -> Amounts:
    """The least whole multiple of the solution, with no negative part. Bareiss's elimination."""
    rows, before = np.column_stack([matrix, right]), 1
    for at in range(len(rows)):
        check_deadline("working out exact fractions")
        pivot = next(row for row in range(at, len(rows)) if rows[row, at])
        rows[[at, pivot]] = rows[[pivot, at]]
        kept = rows[at, at:].copy()
        rows[:, at:] = (rows[:, at:] * kept[0] - np.outer(rows[:, at], kept)) // before
        rows[at, at:], before = kept, kept[0]
    solution = np.maximum(rows[:, -1] * (1 if before > 0 else -1), 0)
    return np.asarray(solution // math.gcd(*solution))


def _round(shares: Amounts, resolution: int = RESOLUTION) -> Amounts:
    whole = [round(share) for share in shares / shares.max() * resolution]
    unit = math.gcd(*whole)
    return np.array([each // unit for each in whole], object)


class MixedSearch(Anytime):
    def __init__(self, problem: Problem, threads: int) -> None:
        position = problem.position
        if problem.has_first:  # the symmetries must keep it
            position = msgspec.structs.replace(position, history=(*position.history, problem.first))
        super().__init__(replace(problem, position=position))
        self._threads, self._nodes = threads, 0
        self._rules = cast("TableRules", copy.copy(problem.rules))
        self._rules.weights = [1] * len(self._rules.secrets)
        self._weighted = replace(self.problem, rules=self._rules, objective=AVERAGE)
        self._trees: list[Tree] = []
        self._widths = list(BEAM_WIDTHS) * (len(position.indices) > MANY_CANDIDATES)
        self._proved: Amounts | None = None  # the weights that gave the lower bound
        self._centre: tuple[float, Amounts] | None = None  # the best odds so far, and their value
        self._misses = 0  # rounds in a row whose strategy did not improve the lottery
        self.steps = [SimpleStep(self._get_need, self._run_round)]

    @property
    def nodes(self) -> int:
        return self._nodes

    @cached_property
    def _matrix(self) -> KernelGame:
        return KernelGame(self._weighted, ReplySource(self._rules))

    @cached_property
    def _orbits(self) -> NDArray[np.intp]:
        matrix = self._matrix
        return number_orbits([each.on_secrets for each in matrix.symmetries], len(matrix.rows))

    @cached_property
    def _programme(self) -> Programme:
        return Programme(np.bincount(self._orbits).astype(object))

    def _get_need(self) -> Need:
        return Need.NONE if self.obstacle else Need.USUAL

    def _run_round(self) -> None:
        with self.working_for(math.inf):
            programme = self._programme
            if not self._trees:
                self._reply_to(np.ones(len(programme.sizes), object))
                self._take_lottery(np.ones(1, object))
                return
            try:
                chances, odds = programme.solve()
            except FloatingPointError as error:
                self.obstacle = str(error)
                return
            self._take_lottery(_round(chances))
            value = min(self._measure(odds, column) for column in programme.columns)
            if self._centre and self._centre[0] > value * (1 - TOLERANCE):
                self._finish()
                return
            share = max(1 - (1 - SMOOTHING) * 2**self._misses, 0) if self._centre else 0
            tried = odds * (1 - share) + (self._centre[1] if self._centre else 0) * share
            column = self._reply_to(_round(tried / programme.sizes.astype(float), self._resolution))
            has_missed = self._measure(odds, column) >= value * (1 - TOLERANCE)
            self._misses = self._misses + 1 if has_missed else 0
            if has_missed and not share:
                self._finish()

    def _finish(self) -> None:
        """No strategy seems to improve the lottery: so says a beam, or floating point."""
        if self._widths:
            self._widths, self._centre = self._widths[1:], None
            return
        chances, weights = self._programme.solve_exactly()
        self._take_lottery(chances)
        if max(weights) > self._room:
            self.obstacle = "the oracle's odds have too many digits"
            return
        known = len(self._trees)
        self._reply_to(weights)
        if len(self._trees) == known and self.gap > 0:
            self.obstacle = "floating point cannot tell the best lottery from the next"

    @cached_property
    def _room(self) -> int:
        """The highest weight whose sums the kernel can hold."""
        rows = len(self._matrix.rows)
        return max(_core.NEVER // (rows * rows * max(1, *self._matrix.game.costs)) - 1, 1)

    @property
    def _resolution(self) -> int:
        return min(RESOLUTION, self._room)

    def _measure(self, odds: Amounts, column: Amounts) -> float:
        return float(odds @ (column / self._programme.sizes).astype(float))

    def _open(self, weights: Amounts) -> KernelSolver:
        by_row = weights[self._orbits].tolist()
        for index, weight in zip(self.problem.position.indices, by_row, strict=True):
            self._rules.weights[index] = weight
        self._matrix.reweigh(by_row)
        return KernelSolver(self._weighted, self._threads, matrix=self._matrix)

    def _search(self, solver: KernelSolver, limit: Value = INFINITY) -> Value:
        before = solver.nodes
        try:
            return search_from(solver, self.problem.state, self.problem.first, limit)
        finally:
            self._nodes += solver.nodes - before

    def _reply_to(self, weights: Amounts) -> Amounts:
        """Adds the best strategy against these odds, or a beam's. Returns its column."""
        solver, programme = self._open(weights), self._programme
        total: Value = INFINITY
        if self._widths:
            self._take_bound(self._search(solver, 0), weights)
            total = self._search(beam := solver.with_beam(self._widths[0]))
        if total == INFINITY:
            total = self._search(beam := solver)
            self._take_bound(total, weights)
        tree = write_tree(self.problem, beam.play_within(total))
        column = np.zeros(len(programme.sizes), object)
        spent = [
            int(each * self._matrix.cost_scale) for each in measure_secrets(tree, self.problem)
        ]
        np.add.at(column, self._orbits, np.array(spent, object))
        if not any((column == known).all() for known in programme.columns):
            self._trees.append(tree)
            programme.add(column)
        odds = (weights * programme.sizes / (weights @ programme.sizes)).astype(float)
        if self._centre is None or self._measure(odds, column) > self._centre[0]:
            self._centre = self._measure(odds, column), odds
        return column

    def _take_bound(self, total: Value, weights: Amounts) -> None:
        lower = total if total == INFINITY else Fraction(total) / (weights @ self._programme.sizes)
        if self._proved is None or lower > self.lower:
            self.raise_lower(lower)
            self._proved = weights
            if self.tree and self.tree.lottery:
                lottery = msgspec.structs.replace(self.tree.lottery, odds=self._list_odds())
                self.tree = replace(self.tree, lottery=lottery)

    def _take_lottery(self, weights: Amounts) -> None:
        programme, whole = self._programme, sum(weights)
        taken = sorted(np.flatnonzero(weights).tolist(), key=lambda at: -weights[at])
        totals = sum(weights[at] * programme.columns[at] for at in taken)
        hardest = max(map(Fraction, cast("Amounts", totals), programme.sizes))
        value = make_exact(hardest / whole / self._matrix.cost_scale)
        if value < self.upper:
            tickets = [
                Ticket(make_exact(Fraction(weights[at], whole)), self._trees[at].nodes)
                for at in taken
            ]
            lottery = Lottery(tuple(tickets), self._relabellings, value, self._list_odds())
            self.take_tree(replace(self._trees[taken[0]], lottery=lottery))

    def _list_odds(self) -> dict[str, Exact]:
        assert self._proved is not None
        by_label = Counter[str]()
        for secret, weight in zip(self._matrix.secrets, self._proved[self._orbits], strict=True):
            by_label[self.problem.game.label(secret)] += weight
        whole = by_label.total()
        return {label: make_exact(Fraction(weight, whole)) for label, weight in by_label.items()}

    @cached_property
    def _relabellings(self) -> tuple[Relabelling, ...]:
        rules, matrix = self._rules, self._matrix
        guesses, answers = list(map(rules.game.label, matrix.guesses)), []
        if not rules.must_guess_secret:
            answers = [rules.label_target(rules.get_target(row)) for row in matrix.rows.tolist()]

        def move(labels: list[str], images: NDArray[np.intp]) -> dict[str, str]:
            pairs = ((label, labels[image]) for label, image in zip(labels, images, strict=False))
            return {label: image for label, image in pairs if label != image}

        def relabel(each: Symmetry) -> Relabelling:
            return Relabelling(move(guesses, each.on_guesses), move(answers, each.on_secrets))

        return tuple(map(relabel, matrix.symmetries))

    def write_proof(self, optimum: Value, path: PathLike) -> None:
        """That no strategy does better against the oracle's odds."""
        weights = (
            np.ones(len(self._programme.sizes), object) if self._proved is None else self._proved
        )
        solver = self._open(weights)
        spec, by_row = make_spec(self.problem), weights[self._orbits].tolist()
        with writing_proof(path, spec, optimum, [], by_row) as write:
            solver.prove(list_goals(solver, self._search(solver)), write)
