"""Works towards the optimum from both sides, so that it can be stopped at any time.

Time goes in rounds, each twice as long as the last. A round gives some to a narrow search for a better
strategy, some to refuting a value a little above the lower bound, and the rest to the exact search.
All three pick up where they stopped, through the solver's memory.
"""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from fractions import Fraction

from fewest.model.errors import NoStrategyError
from fewest.model.game import Guess
from fewest.model.numbers import NEVER, Value, exact, spell
from fewest.model.progress import until
from fewest.model.solver import Solver
from fewest.model.strategy import Strategy
from fewest.search.extract import strategy_within

FIRST_ROUND = 0.25  # seconds
UNHURRIED_START = 8.0  # seconds of exact search alone, when there is no deadline
WIDEST = 1 << 12


class Anytime:
    def __init__(self, solver: Solver, whole: bool = True) -> None:
        """Without `whole`, only the next guess is kept, and no strategy is written out."""
        self.solver, self.problem, self.whole = solver, solver.problem, whole
        self.lower: Value = 0
        self.upper: Value = NEVER
        self.strategy: Strategy | None = None
        self.guess: tuple[Guess, ...] = ()
        self.solved = False
        self.narrow = solver.narrowed(1)
        self.step: Value = 0  # above the lower bound, for the next refutation

    def run(self, deadline: float) -> None:
        """Raises NoStrategyError if it proves that there is none."""
        hurried = deadline < math.inf
        with until(deadline):
            if not hurried:
                self._spend(UNHURRIED_START, self._finish)
            seconds = FIRST_ROUND if hurried else 1.0
            self._raise_lower()
            if self.upper == NEVER:
                self.improve()
            while not self.solved:
                self._spend(seconds * (2 if hurried else 16), self._finish)
                self._spend(seconds * 2, self.improve)
                self._spend(seconds, self._raise_lower)
                seconds *= 2

    def improve(self) -> None:
        """One narrow search; the next will be wider."""
        narrow = self.narrow
        if self.solved or narrow is None:
            return
        with self._showing(math.inf), suppress(NoStrategyError):
            if (found := narrow.some_value(self.upper)) < self.upper:
                self._adopt(narrow, found)
        wider = narrow.breadth * 2
        self.narrow = self.solver.narrowed(wider) if wider <= WIDEST else None

    def _spend(self, seconds: float, work: Callable[[], None]) -> None:
        end = time.monotonic() + seconds
        while not self.solved and time.monotonic() < end:
            before = self.lower, self.narrow, self.step
            with self._showing(end):
                work()
            if before == (self.lower, self.narrow, self.step):
                return

    def _showing(self, deadline: float) -> AbstractContextManager[None]:
        most = "" if self.upper == NEVER else f", at most {spell(exact(self.upper))}"
        return until(deadline, f"at least {spell(exact(self.lower))}{most}; " if self.lower else "")

    def _finish(self) -> None:
        optimum = self.solver.optimum(self.upper)
        if optimum == NEVER:
            raise self.problem.unsolvable()
        self.lower = optimum
        self._adopt(self.solver, optimum)
        self.solved = True

    def _raise_lower(self) -> None:
        if self.solved or self.lower >= self.upper:
            return
        started, limit = time.monotonic(), min(self.lower + self.step, self.upper)
        found = self.solver.from_the_start(limit)
        if found == NEVER:
            raise self.problem.unsolvable()
        if found <= limit:
            self.lower = found if self.problem.average else self.lower
            self.step = Fraction(self.step) / 2
            return
        self.lower = found
        if self.problem.average or not self.solver.unit_costs:
            quick = time.monotonic() - started < FIRST_ROUND / 8
            self.step = Fraction(found) / 2000 if not self.step else self.step * (1 + quick)

    def _adopt(self, solver: Solver, value: Value) -> None:
        problem = self.problem
        if self.whole:
            strategy = strategy_within(solver, value)
            if strategy._value <= self.upper:
                self.strategy, self.upper = strategy, strategy._value
        else:
            self.guess = problem.first or (solver.choose(problem.position, problem.left, value),)
            self.upper = value
