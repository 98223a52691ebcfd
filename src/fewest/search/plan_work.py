"""Runs the planner in turns, and writes its plans out as strategies when that is worth the time."""

import math
import time
from typing import TYPE_CHECKING

from fewest.search.best import Best
from fewest.solvers.planner.plan import write_tree
from fewest.util.deadline import stop_at
from fewest.util.numbers import INFINITY, Value

if TYPE_CHECKING:
    from fewest.solvers.planner.planner import Planner

WORK_PER_WRITING = 8  # a better plan waits this many times as long as the last took to write out


class PlanWork:
    def __init__(self, best: Best, threads: int) -> None:
        self._best, self._threads = best, threads
        self._planner: Planner | None = None  # made when it is first needed
        self._written_at = 0.0
        self._writing_seconds = 0.0  # that the latest plan took

    @property
    def value(self) -> Value:
        """Of the best plan, which may not be written out yet."""
        return self._planner.plan.value if self._planner else INFINITY

    @property
    def nodes(self) -> int:
        return self._planner.nodes if self._planner else 0

    @property
    def is_exhausted(self) -> bool:
        return self._planner is not None and self._planner.is_exhausted

    def estimate_writing(self) -> float:
        """The seconds to keep back for writing out a better plan."""
        return 1.4 * self._writing_seconds

    def estimate_saving(self) -> float:
        """The seconds to keep back for saving a strategy, beyond those that a deadline may be late."""
        return max(0.3 * self._writing_seconds - 0.3, 0)

    def plan(self, end: float) -> None:
        """It stops early with a first plan, or with one that meets the lower bound."""
        from fewest.solvers.planner.select import make_planner  # a small game never needs it

        best = self._best
        planner = self._planner = self._planner or make_planner(best.problem, self._threads)
        is_first = self.value == INFINITY
        with stop_at(end, best.describe()):
            while not planner.is_exhausted and self.value > best.lower:
                planner.run_round()
                if is_first and (self.value != INFINITY or end == math.inf):
                    break
        has_waited = time.monotonic() - self._written_at > WORK_PER_WRITING * self._writing_seconds
        if has_waited or self.value <= best.lower:
            self.hand_over()

    def hand_over(self) -> None:
        """Makes the plan the best strategy so far, if it is."""
        best, planner = self._best, self._planner
        if planner is None or self.value >= best.upper:
            return
        if not best.wants_tree:
            best.take_guess(planner.get_guess(), self.value)
            return
        started = time.monotonic()
        with best.writing_out():
            best.take_tree(write_tree(best.problem, planner.plan, best.sequel))
        self._written_at = time.monotonic()
        self._writing_seconds = self._written_at - started
