"""First a sensible strategy, then a better one, then the proof. It can be stopped at any time.

A small game gets its solver at once. A large one first gets a lower bound by counting and a strategy
from the planner, and then a solver if one fits the memory and the time. From there the kinds of
work in schedule.py take turns.
"""

import math
import time
from collections.abc import Callable

from fewest.model.position_rules import OverlapRules
from fewest.model.problem import Problem
from fewest.model.solver import Solver
from fewest.model.table_rules import TableRules
from fewest.search.best import Best
from fewest.search.exact_work import ExactWork
from fewest.search.plan_work import PlanWork
from fewest.search.schedule import BEAM, COUNT, EXACT, OPEN, PLAN, REFUTE, Schedule
from fewest.solvers.base import Divisible
from fewest.solvers.counting_bound import make_counting_bound
from fewest.solvers.size import measure_problem
from fewest.util.deadline import get_seconds_left, make_deadline, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY

# With no deadline the exact search first has some seconds alone. It has fewer where a strategy
# could not be made in the moment after Ctrl-C.
HEAD_START = 5.0
SHORT_HEAD_START = 2.0
MANY_SECRETS = 6000
PLANNING_WITHOUT_DEADLINE = 10.0  # seconds, where no exact search can follow
MAX_COUNTING = 60.0  # seconds, for one pass over the guesses
FIRST_PLAN_PATIENCE = 30.0  # seconds for which a first plan comes before all else
FIRST_REFUTATIONS = 0.02  # seconds
EARLY_SEARCH = 0.5  # seconds
REFUTATION_PATIENCE = 0.5  # seconds in which the lower bound has to show that it rises


class Anytime:
    def __init__(
        self,
        problem: Problem,
        open_solver: Callable[[], Solver],
        threads: int = 1,
        *,
        wants_tree: bool = True,
    ) -> None:
        self.problem, self._open_solver = problem, open_solver
        self.best = Best(problem, wants_tree=wants_tree)
        self.schedule = Schedule()
        self.solved = False
        self.takes_any_strategy = False  # and so stops at the first
        self.exact: ExactWork | None = None
        self.obstacle: str | None = None  # why there is no solver, and will be none
        self.after_opening: Callable[[ExactWork], None] = lambda exact: None
        self.after_turn: Callable[[], None] = lambda: None
        self._size = measure_problem(problem)
        self._planning = PlanWork(self.best, threads)
        self._counting = make_counting_bound(problem)
        self._deadline = math.inf

    @property
    def nodes(self) -> int:
        return self._planning.nodes + (self.exact.solver.nodes if self.exact else 0)

    def open(self) -> ExactWork:
        """Makes the solver now, however long that takes. It may raise TooLargeError."""
        if self.exact is None:
            with stop_at(math.inf, self.best.describe()):
                exact = ExactWork(self._open_solver(), self.best, self.schedule)
                self.after_opening(exact)
            self.exact = exact
        return self.exact

    def run(self, deadline: float) -> None:
        """Raises NoStrategyError if it proves that there is none."""
        self._deadline, self.schedule.has_deadline = deadline, deadline < math.inf
        with stop_at(deadline):
            if self._size.opens_promptly:
                self._try_to_open()
            while not self.solved and time.monotonic() < self._get_end_of_work():
                if time.monotonic() >= self._get_end_of_planning():
                    self._planning.hand_over()
                self.solved = self.best.gap <= 0 and self._settles_for_plan()
                kind = None if self.solved else self._choose_work()
                if kind is None:
                    break
                self._take_turn(kind)
                if not self.solved:
                    self.after_turn()
            self._planning.hand_over()

    def salvage(self) -> None:
        """For the moment after Ctrl-C: tries for a first strategy."""
        if self.best.tree is None and self.exact:
            if self._uses_planner():
                self._planning.plan(math.inf)
            else:
                self.exact.search_beam(math.inf)

    def hand_over(self, seconds: float) -> None:
        """Writes out a better plan, if that is quick or the strategy is to be saved."""
        with stop_at(make_deadline(None if self.best.is_to_be_saved else seconds)):
            self._planning.hand_over()

    def _get_end_of_work(self) -> float:
        return self._deadline - self._planning.estimate_saving()

    def _get_end_of_planning(self) -> float:
        return self._get_end_of_work() - self._planning.estimate_writing()

    def _settles_for_plan(self) -> bool:
        """Whether to keep an optimal plan. The exact search's own strategy may take far longer."""
        if self._size.is_table:
            return self._size.is_huge or not (self.exact or self._should_open())
        return self._planning.value == self.best.upper and self._size.candidates > MANY_SECRETS

    def _choose_work(self) -> str | None:
        """None if there is nothing more to do."""
        if self.takes_any_strategy and self.best.tree:
            return None
        if self.exact is None:
            return self._choose_work_without_solver()
        if self.best.gap <= 0 or not isinstance(self.exact.solver, Divisible):
            return EXACT
        if self.schedule.charged[EXACT] < self._get_head_start():
            return EXACT
        if self._wants_first_beam():
            return BEAM
        is_wanted = {
            PLAN: self._uses_planner(),
            COUNT: not (self._counting.is_finished or isinstance(self.problem.rules, TableRules)),
            EXACT: True,
            REFUTE: True,
            BEAM: self.exact.beam is not None and not self._size.is_huge,
        }
        return self.schedule.choose(kind for kind in is_wanted if is_wanted[kind])

    def _choose_work_without_solver(self) -> str | None:
        spent, can_plan = self.schedule.spent, self._uses_planner()
        if not spent[COUNT]:  # one short turn gives some bound
            return COUNT
        if can_plan and self.best.upper == INFINITY and not spent[PLAN]:
            return PLAN
        if self._should_open():
            return OPEN
        if not self._counting.is_finished:
            return self.schedule.choose([COUNT, PLAN] if can_plan else [COUNT])
        has_had_enough = self.best.upper != INFINITY and spent[PLAN] > PLANNING_WITHOUT_DEADLINE
        return PLAN if can_plan and (self.schedule.has_deadline or not has_had_enough) else None

    def _uses_planner(self) -> bool:
        """In a table that is not huge, a beam search on the whole problem does the planner's job."""
        is_too_late = (
            self._planning.value != INFINITY and time.monotonic() >= self._get_end_of_planning()
        )
        if self._planning.is_exhausted or is_too_late:
            return False
        if self.exact is None or self._size.is_huge:
            return True
        return not self._size.is_table and isinstance(self.exact.solver, Divisible)

    def _should_open(self) -> bool:
        """The exact search seldom finishes on a huge table, so less of the time is risked on one."""
        share = 0.15 if self._size.is_huge else 0.8
        return self.obstacle is None and self._size.seconds_to_open <= share * get_seconds_left()

    def _get_head_start(self) -> float:
        if self.schedule.has_deadline or self._size.is_huge:
            return 0
        is_slow = self._size.candidates > MANY_SECRETS or not self._size.is_table
        return SHORT_HEAD_START if is_slow and self.best.upper == INFINITY else HEAD_START

    def _wants_first_beam(self) -> bool:
        beam = self.exact.beam if self.exact else None
        if self.best.upper != INFINITY or self._uses_planner() or not beam or beam.beam_width > 1:
            return False
        # An earlier run may have spent all its time failing to write a strategy out.
        earlier = self.schedule.charged[BEAM] - self.schedule.spent[BEAM]
        return get_seconds_left() > 1.5 * earlier

    def _take_turn(self, kind: str) -> None:
        started, is_paying = time.monotonic(), self._is_paying(kind)
        seconds = self.schedule.measure_turn()
        if is_paying or kind == PLAN or (kind == EXACT and self._deserves_long_search()):
            seconds *= 4
        if kind == EXACT:  # each turn starts again from the top
            seconds = max(seconds, self._get_head_start() - self.schedule.charged[EXACT])
        last = self._get_end_of_planning()
        end = min(started + seconds, last if started < last else self._get_end_of_work())
        try:
            self._work(kind, end)
        finally:
            self.schedule.charge(kind, time.monotonic() - started, is_paying=is_paying)

    def _deserves_long_search(self) -> bool:
        """The exact search improves the strategy early on. Later it gives way to a rising bound."""
        is_early = self.schedule.spent[EXACT] < EARLY_SEARCH
        return self.best.wants_tree and (is_early or not self._is_paying(REFUTE))

    def _work(self, kind: str, end: float) -> None:
        if kind == OPEN:
            self._try_to_open()
        elif kind == COUNT:
            with stop_at(end, self.best.describe()):
                self._counting.work(min(get_seconds_left() / 4, MAX_COUNTING))
            self.best.raise_lower(self._counting.lower)
        elif kind == PLAN:  # a table's first plan is sure to come, so it is not cut into turns
            is_first = self.best.upper == INFINITY and not self.schedule.spent[PLAN]
            self._planning.plan(math.inf if is_first and self._size.is_table else end)
        elif kind == EXACT:
            self.solved = self.open().search_exactly(end)
        elif kind == REFUTE:
            self.open().refute(end)
        else:
            self.open().search_beam(math.inf if self._wants_first_beam() else end)

    def _try_to_open(self) -> None:
        try:
            exact = self.open()
        except TooLargeError as error:
            if not self._size.is_table:
                raise
            self.obstacle = str(error).removeprefix("too large: ")
            return
        if not self.best.lower:  # only under "losses" can it take long to refute a value of 0
            is_quick = self.problem.objective.has_strict_cap
            exact.refute_once(math.inf if is_quick else time.monotonic() + FIRST_REFUTATIONS)
        if isinstance(self.problem.rules, OverlapRules):  # counting says little of those
            exact.refute(time.monotonic() + FIRST_REFUTATIONS)

    def _is_paying(self, kind: str) -> bool:
        """Whether the kind of work has lately been narrowing the gap."""
        best, schedule = self.best, self.schedule
        if kind == PLAN:
            value = self._planning.value
            is_gaining = schedule.measure_gain(PLAN, value) > 0
            if value == INFINITY:
                return best.upper == INFINITY and schedule.spent[PLAN] < FIRST_PLAN_PATIENCE
            return value <= best.upper and is_gaining
        # A worst case rises by whole guesses, and the exact search is itself what refutes those.
        wants_bound = (
            schedule.has_deadline and best.wants_tree and self.problem.objective.is_additive
        )
        if kind == REFUTE and wants_bound and best.upper != INFINITY:
            is_gaining = schedule.measure_gain(REFUTE, best.lower) > best.gap / 8
            return is_gaining or schedule.spent[REFUTE] < REFUTATION_PATIENCE
        return False
