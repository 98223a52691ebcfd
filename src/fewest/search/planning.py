"""Strategies that need no solver: when the sketch and the planner get a turn, and are written out."""

import math
import time
from functools import cached_property
from typing import TYPE_CHECKING

from fewest.model.problem import Problem
from fewest.model.table_rules import TableRules
from fewest.model.tree import Tree, disagreement_error
from fewest.search.anytime import LONG_TURN, PATIENCE, SHORTEST_TURN, Anytime, Need, Step
from fewest.search.solvers import MANY_CANDIDATES, Size, measure_problem
from fewest.util.deadline import stop_at
from fewest.util.numbers import INFINITY, Value

if TYPE_CHECKING:
    from fewest.search.planner import Planner

FIRST_PLAN_PATIENCE = 30.0  # seconds, for which a first plan comes before all else


class PlannedSearch(Anytime):
    """It keeps back the time that the last plan will take to write out."""

    def __init__(self, problem: Problem, threads: int, *, wants_sketch: bool) -> None:
        super().__init__(problem)
        self.threads, self.planning = threads, Planning(self)
        self._sketch: Tree | None = None
        rules = problem.rules
        self._wants_sketch = (
            wants_sketch and rules.must_guess_secret and isinstance(rules, TableRules)
        )

    @cached_property
    def size(self) -> Size:
        return measure_problem(self.problem)

    @property
    def nodes(self) -> int:
        planner = self.planning.planner
        return super().nodes + (planner.nodes if planner else 0)

    @property
    def waits_for_solver(self) -> bool:
        """Whether the solver is so quick to make that nothing should come before it."""
        return not self.solver and not self.obstacle and self.size.opens_promptly

    @property
    def starts_with_plan(self) -> bool:
        """Whether the exact search solves the plan's first guess before it tries the others."""
        problem = self.problem
        is_free_sum = problem.objective.is_additive and not problem.has_first
        return is_free_sum and self.solver is not None and self.size.is_huge

    @property
    def lacks_strategy(self) -> bool:
        """Other than a sketch."""
        return self.upper == INFINITY or (self.tree is not None and self.tree is self._sketch)

    def get_need_to_sketch(self) -> Need:
        is_first = self._wants_sketch and self.upper == INFINITY and self.solver is None
        is_large = (
            is_first and self.size.candidates > MANY_CANDIDATES and not self.size.opens_promptly
        )
        return Need.URGENT if is_large else Need.NONE

    def make_sketch(self) -> None:
        from fewest.search.sketch import sketch_strategy

        self._wants_sketch = False
        with self.writing_out():
            self._sketch = sketch_strategy(self.problem)
            if self._sketch:
                self.take_tree(self._sketch)

    def run(self, deadline: float = math.inf) -> None:
        super().run(deadline)
        with stop_at(deadline):
            self.planning.hand_over()

    def get_end_of_work(self) -> float:
        """Saving takes a third as long as writing out, and a deadline may be a little late."""
        return self.deadline - max(0.3 * (self.planning.writing_seconds - 1), 0)

    def get_end_of_planning(self) -> float:
        return self.get_end_of_work() - 1.4 * self.planning.writing_seconds

    def get_end_of_turn(self) -> float:
        last = self.get_end_of_planning()
        return last if time.monotonic() < last else self.get_end_of_work()


class Planning(Step):
    name, share = "plan", 0.16

    def __init__(self, search: PlannedSearch) -> None:
        super().__init__()
        self.search = search
        self.planner: Planner | None = None
        self.writing_seconds = 0.0  # that the latest plan took to write out
        self._written_at = 0.0

    @property
    def value(self) -> Value:
        """Of the best plan, which may not be written out yet."""
        return self.planner.value if self.planner else INFINITY

    @property
    def is_useful(self) -> bool:
        """Unless a table is huge, a beam search on the whole problem does the planner's job."""
        search = self.search
        is_too_late = self.value != INFINITY and time.monotonic() >= search.get_end_of_planning()
        if is_too_late or (self.planner and self.planner.is_exhausted):
            return False
        return search.solver is None or search.size.is_huge

    def get_need(self) -> Need:
        search = self.search
        if search.waits_for_solver or not self.is_useful:
            return Need.NONE
        if search.solver is None:
            if search.lacks_strategy and not self.spent:
                return Need.URGENT
            if not search.lacks_strategy and self.spent > PATIENCE and not search.has_deadline:
                return Need.NONE
        elif self._is_choosing_first_guess():
            return Need.URGENT
        elif search.upper < self.value < INFINITY and not search.has_deadline:
            return Need.NONE  # the exact search has overtaken it
        is_gaining = self.measure_gain(self.value) > 0
        if self.value == INFINITY:
            is_paying = search.lacks_strategy and self.spent < FIRST_PLAN_PATIENCE
        else:
            # With no deadline the aim is the optimum, and a better plan hardly hastens that.
            is_wanted = search.has_deadline or (search.solver is None and self.spent < PATIENCE)
            is_paying = self.value <= search.upper and is_gaining and is_wanted
        return Need.PAYING if is_paying else Need.USUAL

    def _is_choosing_first_guess(self) -> bool:
        """The exact search solves the plan's first guess, and the first round's is often not the best."""
        search = self.search
        is_wanted = search.starts_with_plan and not search.has_deadline
        is_early = self.planner is not None and self.planner.rounds == 1 and self.spent < PATIENCE
        return is_wanted and is_early and search.gap > 0

    def work(self, seconds: float) -> None:
        """It stops early with a first plan, or with one that meets the lower bound."""
        from fewest.search.planner import make_planner

        search = self.search
        planner = self.planner = self.planner or make_planner(search.problem, search.threads)
        is_first, started = self.value == INFINITY, time.monotonic()
        if search.lacks_strategy and not self.spent and search.size.is_table:
            seconds = math.inf  # a table's first plan is sure to come
        with search.working_for(max(seconds, LONG_TURN * SHORTEST_TURN)):
            while not planner.is_exhausted and self.value > search.lower:
                planner.run_round()
                if is_first and (self.value != INFINITY or seconds == math.inf):
                    break
        if is_first and self.value != INFINITY:
            search.waive(self, started)  # or a second turn might never come

    def get_need_to_write(self) -> Need:
        """A better plan waits, so that writing plans out takes at most a ninth of the time."""
        search, now = self.search, time.monotonic()
        is_due = (
            now - self._written_at > 8 * self.writing_seconds
            or now >= search.get_end_of_planning()
            or self.value <= search.lower
        )
        is_wanted = self.value < search.upper and (is_due or self._has_new_first_guess())
        return Need.URGENT if is_wanted else Need.NONE

    def _has_new_first_guess(self) -> bool:
        """That cannot wait, since the exact search would go on with the old one."""
        search, problem = self.search, self.search.problem
        if not (self.planner and search.tree and search.starts_with_plan):
            return False
        first = self.planner.policy.choose(problem.state)
        return problem.game.label(first) != search.tree.nodes[0].guess

    def hand_over(self) -> None:
        """Makes the plan the best strategy so far, if it is."""
        search, value = self.search, self.value
        if self.planner is None or value >= search.upper:
            return
        started = time.monotonic()
        search.take_policy(self.planner.policy, value)
        if search.upper > value:
            raise disagreement_error()
        self._written_at = time.monotonic()
        self.writing_seconds = self._written_at - started
