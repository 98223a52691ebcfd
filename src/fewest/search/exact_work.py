"""The work that needs a solver for the whole problem: the exact search, beams and refutations.

Each picks up where it stopped, through the solver's cache.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from fewest.model.objective import SIZE
from fewest.model.solver import Solver
from fewest.model.state import State
from fewest.search.best import Best
from fewest.search.extract import extract_optimal_tree, extract_tree
from fewest.search.schedule import BEAM, REFUTE, Schedule
from fewest.search.step_sizer import StepSizer
from fewest.solvers.base import Divisible
from fewest.solvers.values import find_least, search_from
from fewest.util.deadline import stop_at
from fewest.util.errors import NoStrategyError
from fewest.util.numbers import INFINITY, Value

MAX_BEAM_WIDTH = 1 << 12
MIN_FLATTENING = 3.0  # seconds


class ExactWork:
    def __init__(self, solver: Solver, best: Best, schedule: Schedule) -> None:
        """The best's problem may lie after the solver's own, unless a whole tree is wanted."""
        self.solver, self.best, self.problem = solver, best, best.problem
        self.search: Callable[[Any, Value], Value] = self.search_here  # or a cluster's
        self.sizer = StepSizer(schedule.charged[REFUTE])
        self.beam: Divisible | None = None  # for the next beam search
        self.set_beam_width(1)
        self._schedule = schedule

    def search_here(self, solver: Solver, limit: Value) -> Value:
        return search_from(solver, self.problem.state, self.problem.first, limit)

    def set_beam_width(self, width: int) -> None:
        """With 0, there are no more beam searches."""
        self.beam = None
        if isinstance(self.solver, Divisible) and 0 < width <= MAX_BEAM_WIDTH:
            self.beam = self.solver.with_beam(width)

    def search_exactly(self, end: float) -> bool:
        """Returns whether it has found the optimum, and the strategy for it."""
        best = self.best
        optimum: Value | None = best.upper
        if best.gap > 0:
            search = partial(self.search, self.solver)
            optimum = self._work_until(
                end, lambda: find_least(self.solver, search, upper=best.upper)
            )
        if optimum is None:
            self._take_cached_bounds()
            return False
        best.raise_lower(optimum)
        best.take_from_solver(self.solver, optimum, extract_optimal_tree)
        if self.problem.objective == SIZE:
            self._flatten(optimum)
        return True

    def _flatten(self, size: Value) -> None:
        """Many trees have the fewest steps. This seeks the shallowest, for as long as the search took."""
        best, solver, problem = self.best, self.solver, self.problem
        seconds = max(sum(self._schedule.spent.values()), MIN_FLATTENING)
        with stop_at(time.monotonic() + seconds, "making the tree shallower; "):
            while best.tree and best.tree.depth > 1:
                state = State(problem.position, best.tree.depth - 1)
                if search_from(solver, state, problem.first, size) > size:
                    return
                best.take_tree(extract_tree(solver, size, cap=state.left))

    def search_beam(self, end: float) -> None:
        """One beam search. If it finishes by `end`, the next will be wider."""
        beam, limit = self.beam, self.best.upper
        if beam is None:
            return
        if not self.problem.objective.is_additive and limit != INFINITY:
            limit = limit - 1 if beam.unit_costs else limit * Fraction(99, 100)
        found = self._work_until(end, partial(self.search, beam, limit))
        if found is None:
            return
        started = time.monotonic()
        if found <= limit and found < self.best.upper:
            with suppress(NoStrategyError):
                self.best.take_from_solver(beam, found)
        self.set_beam_width(beam.beam_width * 2)
        if self._schedule.has_deadline:  # a good strategy soon is worth more than its share
            self._schedule.charged[BEAM] -= time.monotonic() - started

    def refute(self, end: float) -> None:
        best = self.best
        while best.gap > 0 and time.monotonic() < end:
            started = time.monotonic()
            is_refuted = self.refute_once(end)
            seconds = time.monotonic() - started
            if is_refuted is None:
                self.sizer.note_timeout(seconds, best.gap)
            if not is_refuted:
                return
            if self.problem.objective.is_additive or not self.solver.unit_costs:
                self.sizer.note_success(seconds, best.lower, best.gap)

    def refute_once(self, end: float) -> bool | None:
        """Whether the optimum is above `lower + step`; None if that is not known by `end`."""
        best = self.best
        limit = min(best.lower + self.sizer.step, best.upper)
        found = self._work_until(end, partial(self.search, self.solver, limit))
        if found is None:
            return None
        if found > limit or found == INFINITY or self.problem.objective.is_additive:
            best.raise_lower(found)
        if found <= limit:  # the optimum is within reach, so leave the time to the exact search
            self.sizer.step = 0
            self._schedule.charged[REFUTE] += sum(self._schedule.charged.values())
        return found > limit

    def _take_cached_bounds(self) -> None:
        """An unfinished search may have proved something on the way."""
        if self.problem.has_first or not isinstance(self.solver, Divisible):
            return
        known = self.solver.learn(self.problem.state)
        if known.lower != INFINITY:
            self.best.raise_lower(known.lower)
        if self.problem.objective.is_additive and known.upper < self.best.upper < INFINITY:
            self.best.take_from_solver(self.solver, known.upper)

    def _work_until(self, end: float, work: Callable[[], Value]) -> Value | None:
        """None if it has not finished by then."""
        result = None
        with stop_at(end, self.best.describe()):
            result = work()
        self._schedule.note_overrun(time.monotonic() - end)
        return result
