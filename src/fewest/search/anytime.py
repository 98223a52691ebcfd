"""Works towards the optimum from both sides, so that it can be stopped at any time.

Three kinds of work take turns: the exact search; beam searches, ever wider, for a better strategy;
and refutations of a value a little above the lower bound. Each picks up where it stopped, through
the solver's cache.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from fewest.core.game import Guess
from fewest.core.problem import ANY_GUESS, Problem
from fewest.core.solver import Solver
from fewest.core.tree import Tree
from fewest.search.extract import extract_optimal_tree, extract_tree
from fewest.solvers.base import Divisible
from fewest.solvers.values import find_least, search_from
from fewest.util.deadline import stop_at
from fewest.util.errors import NoStrategyError
from fewest.util.numbers import INFINITY, Exact, Value, format_rounded, make_exact

# The kinds of work, under the names that checkpoints know them by.
EXACT, BEAM, REFUTE = "exact", "narrow", "lower"
SHARES_WITH_DEADLINE = {EXACT: 0.74, BEAM: 0.16, REFUTE: 0.10}  # of the time
SHARES_WITHOUT_DEADLINE = {EXACT: 0.92, BEAM: 0.05, REFUTE: 0.03}

SHORTEST_TURN = 0.15  # seconds
LONGEST_TURN = 20.0
# With no deadline the exact search first has some seconds alone. It has fewer with so many secrets
# that a strategy could not be made in the moment after Ctrl-C.
HEAD_START = 5.0
SHORT_HEAD_START = 1.0
MANY_SECRETS = 6000
MAX_BEAM_WIDTH = 1 << 12
MIN_STEPS = 10  # in which to close the gap between the bounds


class Anytime:
    """`lower`, `upper` and `tree` hold at every moment."""

    def __init__(self, solver: Solver, problem: Problem, *, wants_tree: bool = True) -> None:
        """Without `wants_tree` only `guess` is kept, and `problem` may lie after the solver's own."""
        self.solver, self.problem, self.wants_tree = solver, problem, wants_tree
        self.lower: Value = 0
        self.upper: Value = INFINITY
        self.tree: Tree | None = None
        self.guess: Guess = ANY_GUESS
        self.solved = False
        self.seconds = dict.fromkeys(SHARES_WITH_DEADLINE, 0.0)
        self.step: Exact = 0  # above the lower bound, for the next refutation
        self.beam: Divisible | None = None  # for the next beam search
        self.set_beam_width(1)
        self.search: Callable[[Any, Value], Value] = self.search_here  # or a cluster's
        self.after_turn: Callable[[], None] = lambda: None

        self._has_deadline = False
        self._has_time_for_strategy = True
        self._overrun = 0.0  # seconds by which the last work ended late
        self._seconds_on_step = 0.0
        self._seconds_on_earlier_steps = 0.0

    def search_here(self, solver: Solver, limit: Value) -> Value:
        return search_from(solver, self.problem.state, self.problem.first, limit)

    def set_beam_width(self, width: int) -> None:
        """With 0, there are no more beam searches."""
        self.beam = None
        if isinstance(self.solver, Divisible) and 0 < width <= MAX_BEAM_WIDTH:
            self.beam = self.solver.with_beam(width)

    def run(self, deadline: float) -> None:
        """Raises NoStrategyError if it proves that there is none."""
        self._has_deadline = deadline < math.inf
        # An earlier run may have spent all its time failing to write a strategy out.
        self._has_time_for_strategy = deadline - time.monotonic() > 1.5 * self.seconds[BEAM]
        self._seconds_on_earlier_steps = max(self.seconds[REFUTE], SHORTEST_TURN)
        with stop_at(deadline):
            if not self.lower:
                self._refute_once(math.inf)
            shortest_turn = SHORTEST_TURN
            while not self.solved:
                self._take_turn(self._choose_work(), shortest_turn)
                # A turn that cannot stop on time is on a table so large that starting again is slow.
                shortest_turn = max(shortest_turn, min(self._overrun * 10, LONGEST_TURN))
                if not self.solved:
                    self.after_turn()

    def search_beam(self, end: float) -> None:
        """One beam search. If it finishes by `end`, the next will be wider."""
        beam = self.beam
        if beam is None:
            return
        limit = self.upper
        if not self.problem.objective.is_additive and limit != INFINITY:
            limit = limit - 1 if beam.unit_costs else limit * Fraction(99, 100)
        found = self._work_until(end, partial(self.search, beam, limit))
        if found is None:
            return
        if found <= limit and found < self.upper:
            started = time.monotonic()
            with suppress(NoStrategyError):
                self._adopt(beam, found)
            if self._has_deadline:  # a good strategy soon is worth more than its share
                self.seconds[BEAM] -= time.monotonic() - started
        self.set_beam_width(beam.beam_width * 2)

    def _choose_work(self) -> str:
        if self.lower >= self.upper or not isinstance(self.solver, Divisible):
            return EXACT
        is_large = self.problem.rules.count(self.problem.position) > MANY_SECRETS
        head_start = SHORT_HEAD_START if is_large and self.upper == INFINITY else HEAD_START
        if not self._has_deadline and self.seconds[EXACT] < head_start:
            return EXACT
        if self._needs_first_strategy():
            return BEAM
        shares = SHARES_WITH_DEADLINE if self._has_deadline else SHARES_WITHOUT_DEADLINE
        kinds = [kind for kind in shares if kind != BEAM or self.beam]
        return min(kinds, key=lambda kind: self.seconds[kind] / shares[kind])

    def _needs_first_strategy(self) -> bool:
        is_untried = self.beam is not None and self.beam.beam_width == 1
        return self.upper == INFINITY and is_untried and self._has_time_for_strategy

    def _take_turn(self, kind: str, shortest: float) -> None:
        started = time.monotonic()
        seconds = max(min(sum(self.seconds.values()) / 8, LONGEST_TURN), shortest)
        try:
            if kind == EXACT:
                self._search_exactly(started + (4 * seconds if self.wants_tree else seconds))
            elif kind == BEAM:
                self.search_beam(math.inf if self._needs_first_strategy() else started + seconds)
            else:
                self._refute(started + seconds)
        finally:
            self.seconds[kind] += time.monotonic() - started + 0.001

    def _search_exactly(self, end: float) -> None:
        optimum: Value | None = self.upper
        if self.lower < self.upper:
            search = partial(self.search, self.solver)
            optimum = self._work_until(
                end, lambda: find_least(self.solver, search, upper=self.upper)
            )
        if optimum is None:
            self._take_cached_bounds()
            return
        if optimum == INFINITY:
            raise self.problem.no_strategy_error()
        self.lower = optimum
        self._adopt(self.solver, optimum, extract_optimal_tree)
        self.solved = True

    def _take_cached_bounds(self) -> None:
        """An unfinished search may have proved something on the way."""
        if self.problem.has_first or not isinstance(self.solver, Divisible):
            return
        known = self.solver.learn(self.problem.state)
        if known.lower != INFINITY:
            self.lower = max(self.lower, known.lower)
        if self.problem.objective.is_additive and known.upper < self.upper < INFINITY:
            self._adopt(self.solver, known.upper)

    def _refute(self, end: float) -> None:
        while self.lower < self.upper and time.monotonic() < end and self._refute_once(end):
            if self.problem.objective.is_additive or not self.solver.unit_costs:
                self._set_step(self._choose_next_step())

    def _refute_once(self, end: float) -> bool:
        """Tries to show that the optimum is above `lower + step`, and says whether it has."""
        started, limit = time.monotonic(), min(self.lower + self.step, self.upper)
        found = self._work_until(end, partial(self.search, self.solver, limit))
        self._seconds_on_step += time.monotonic() - started
        if found is None:
            if self._seconds_on_step > 2 * self._seconds_on_earlier_steps:
                self._set_step(Fraction(self.step) / 2)
            return False
        if found == INFINITY:
            raise self.problem.no_strategy_error()
        if found > limit or self.problem.objective.is_additive:
            self.lower = max(self.lower, found)
        if found <= limit:  # the optimum is within reach, so leave the time to the exact search
            self.step = 0
            self.seconds[REFUTE] += sum(self.seconds.values())
        return found > limit

    def _choose_next_step(self) -> Exact:
        """The time grows steeply with the bound. A step should cost about half of all before it."""
        if not self.step:
            return Fraction(self.lower) / 2000
        share = self._seconds_on_step / self._seconds_on_earlier_steps
        if share < 1 / 4:
            return self.step * 2
        return self.step if share < 1 else Fraction(self.step) / 2

    def _set_step(self, step: Exact) -> None:
        if self.upper != INFINITY:
            step = min(step, Fraction(max(self.upper - self.lower, 0)) / MIN_STEPS)
        self.step = make_exact(step)
        self._seconds_on_earlier_steps += self._seconds_on_step
        self._seconds_on_step = 0.0

    def _adopt(
        self, solver: Solver, value: Value, extract: Callable[[Solver, Value], Tree] = extract_tree
    ) -> None:
        """Takes the strategy that the solver has found, which meets `value`."""
        with stop_at(math.inf, self._describe_bounds()):
            if self.wants_tree:
                tree = extract(solver, value)
                if tree.value <= self.upper:
                    self.tree, self.upper = tree, tree.value
            else:
                self.guess, self.upper = solver.choose(self.problem.state, value), value
        self._overrun = 0.0

    def _work_until(self, end: float, work: Callable[[], Value]) -> Value | None:
        """None if it has not finished by then."""
        result = None
        with stop_at(end, self._describe_bounds()):
            result = work()
        self._overrun = time.monotonic() - end
        return result

    def _describe_bounds(self) -> str:
        """It goes before each line of progress."""
        if not self.lower:
            return ""
        text = f"at least {format_rounded(make_exact(self.lower), math.floor)}"
        if self.upper != INFINITY:
            text += f", at most {format_rounded(make_exact(self.upper), math.ceil)}"
        return f"{text}; "
