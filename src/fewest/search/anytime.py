"""First a sensible strategy, then a better one, then the proof. It can be stopped at any time.

A small game gets its solver at once. A large one first gets a strategy from the planner and a lower
bound by counting, and then a solver if one fits the memory and the time. From there the kinds of
work in schedule.py take turns.
"""

import math
import time
from collections.abc import Callable

from fewest.core.problem import Problem
from fewest.core.solver import Solver
from fewest.search.best import Best
from fewest.search.exact_work import ExactWork
from fewest.search.schedule import BEAM, EXACT, PLAN, REFUTE, Schedule
from fewest.solvers.base import Divisible
from fewest.solvers.counting_bound import make_counting_bound
from fewest.solvers.planner.planner import Planner
from fewest.solvers.planner.select import make_planner
from fewest.solvers.size import measure_problem
from fewest.util.deadline import get_seconds_left, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import INFINITY

MAX_PROMPT_SECONDS = 0.25  # a solver that takes longer to make waits for the first strategy
# With no deadline the exact search first has some seconds alone. It has fewer where a strategy
# could not be made in the moment after Ctrl-C.
HEAD_START = 5.0
SHORT_HEAD_START = 1.0
MANY_SECRETS = 6000
PLANNING_WITHOUT_DEADLINE = 10.0  # seconds, where no exact search can follow
PATIENCE = 30.0  # seconds for which a position game's first plan comes before all else
WORK_PER_WRITING = 8  # a better plan waits this many times as long as the last took to write out


class Anytime:
    def __init__(
        self,
        problem: Problem,
        open_solver: Callable[[], Solver],
        threads: int = 1,
        *,
        wants_tree: bool = True,
    ) -> None:
        self.problem, self._open_solver, self._threads = problem, open_solver, threads
        self.best = Best(problem, wants_tree=wants_tree)
        self.schedule = Schedule()
        self.solved = False
        self.exact: ExactWork | None = None
        self.obstacle: str | None = None  # why there is no solver, and will be none
        self.after_opening: Callable[[ExactWork], None] = lambda exact: None
        self.after_turn: Callable[[], None] = lambda: None
        self._size = measure_problem(problem)
        self._planner: Planner | None = None
        self._counting = make_counting_bound(problem)
        self._deadline = math.inf
        self._written_at = 0.0

    @property
    def nodes(self) -> int:
        planned = self._planner.nodes if self._planner else 0
        return planned + (self.exact.solver.nodes if self.exact else 0)

    def open(self) -> ExactWork:
        """Makes the solver now, however long that takes. It may raise TooLargeError."""
        if self.exact is None:
            with stop_at(math.inf, self.best.describe()):
                exact = ExactWork(self._open_solver(), self.best)
                self.after_opening(exact)
            self.exact = exact
            exact.sizer.start(self.schedule.charged[REFUTE])
        return self.exact

    def run(self, deadline: float) -> None:
        """Raises NoStrategyError if it proves that there is none."""
        self._deadline, self.schedule.has_deadline = deadline, deadline < math.inf
        with stop_at(deadline):
            if self._size.seconds_to_open <= MAX_PROMPT_SECONDS:
                self._try_to_open()
            if self.exact and not self.best.lower:
                self.exact.refute_once(math.inf)
            while not self.solved and time.monotonic() < self._get_saving_time():
                if time.monotonic() >= self._get_closing_time():
                    self._take_plan()
                kind = self._choose_work()
                if kind is None:
                    break
                self._take_turn(kind)
                if not self.solved:
                    self.after_turn()
            self._take_plan()

    def salvage(self) -> None:
        """For the moment after Ctrl-C: writes out a better plan, or tries for a first strategy."""
        if self.best.tree is None and not self._uses_planner() and self.exact:
            self.exact.search_beam(math.inf)
            return
        if self.best.tree is None and self.exact:
            self._plan_until(math.inf)
        if self.best.writing_seconds < get_seconds_left():
            self._take_plan()

    def _try_to_open(self) -> None:
        try:
            self.open()
        except TooLargeError as error:
            if not self._size.is_table:
                raise
            self.obstacle = str(error).removeprefix("too large: ")

    def _get_saving_time(self) -> float:
        """When all work ends. Saving a large strategy takes a part of what writing it out did."""
        return self._deadline - max(0.3 * self.best.writing_seconds - 0.3, 0)

    def _get_closing_time(self) -> float:
        """When planning ends, so that the best plan can still be written out."""
        return self._get_saving_time() - 1.4 * self.best.writing_seconds

    def _uses_planner(self) -> bool:
        """In a small table, a beam search on the whole problem does its job."""
        if self._planner and self._planner.is_exhausted:
            return False
        if self.best.writing_seconds and time.monotonic() >= self._get_closing_time():
            return False
        if self.exact is None:
            return True
        is_small_table = self._size.is_table and not self._size.is_huge
        return isinstance(self.exact.solver, Divisible) and not is_small_table

    def _choose_work(self) -> str | None:
        best, exact = self.best, self.exact
        if best.gap <= 0 and self._settles_for_plan():
            self.solved = True
            return None
        if exact is None:
            return self._choose_work_without_solver()
        if best.gap <= 0 or not isinstance(exact.solver, Divisible):
            return EXACT
        if self.schedule.charged[EXACT] < self._get_head_start():
            return EXACT
        uses_planner = self._uses_planner()
        if best.upper == INFINITY and not uses_planner and self._may_try_first_beam(exact):
            return BEAM
        kinds = [PLAN] if uses_planner else []
        kinds += [EXACT, REFUTE]
        if exact.beam and not self._size.is_huge:
            kinds.append(BEAM)
        return self.schedule.choose(kinds)

    def _settles_for_plan(self) -> bool:
        """Whether to keep an optimal plan. The exact search's own strategy may take far longer."""
        if self._size.is_table:
            return self._size.is_huge or not (self.exact or self._should_open())
        has_plan = self._planner is not None and self._planner.plan.value == self.best.upper
        return has_plan and self.problem.rules.count(self.problem.position) > MANY_SECRETS

    def _choose_work_without_solver(self) -> str | None:
        can_plan = self._uses_planner()
        if not self.schedule.spent[REFUTE]:  # one short turn gives some bound
            return REFUTE
        if self.best.upper == INFINITY and can_plan and not self.schedule.spent[PLAN]:
            return PLAN
        if self._should_open():
            return EXACT
        if not self._counting.is_finished:
            return self.schedule.choose([REFUTE, PLAN] if can_plan else [REFUTE])
        enough = PLANNING_WITHOUT_DEADLINE if self.best.upper != INFINITY else math.inf
        has_had_enough = self.schedule.spent[PLAN] > enough
        if not can_plan or (has_had_enough and not self.schedule.has_deadline):
            return None
        return PLAN

    def _should_open(self) -> bool:
        """The exact search seldom finishes on a huge table, so less of the time is risked on one."""
        share = 0.15 if self._size.is_huge else 0.6
        return self.obstacle is None and self._size.seconds_to_open <= share * get_seconds_left()

    def _get_head_start(self) -> float:
        if self.schedule.has_deadline or self._size.is_huge:
            return 0
        is_large = self.problem.rules.count(self.problem.position) > MANY_SECRETS
        is_slow = is_large or not self._size.is_table
        return SHORT_HEAD_START if is_slow and self.best.upper == INFINITY else HEAD_START

    def _may_try_first_beam(self, exact: ExactWork) -> bool:
        """An earlier run may have spent all its time failing to write a strategy out."""
        earlier = self.schedule.charged[BEAM] - self.schedule.spent[BEAM]
        is_untried = exact.beam is not None and exact.beam.beam_width == 1
        return is_untried and get_seconds_left() > 1.5 * earlier

    def _take_turn(self, kind: str) -> None:
        started, is_paying, free_seconds = time.monotonic(), self._is_paying(kind), 0.0
        seconds = self.schedule.measure_turn()
        if kind == PLAN or is_paying or (kind == EXACT and self.best.wants_tree):
            seconds *= 4
        closing = self._get_closing_time()
        end = min(started + seconds, closing if started < closing else self._get_saving_time())
        try:
            free_seconds = self._work(kind, end)
        finally:
            self.schedule.charge(
                kind, time.monotonic() - started - free_seconds, is_paying=is_paying
            )

    def _work(self, kind: str, end: float) -> float:
        """Returns the seconds that are not to count against this kind of work."""
        exact, free_seconds = self.exact, 0.0
        if kind == PLAN:
            is_first = self.best.upper == INFINITY and self._size.is_table
            self._plan_until(math.inf if is_first and not self._planner else end)
        elif exact is None and kind == EXACT:
            self._try_to_open()
        elif exact is None or (kind == REFUTE and not self._counting.is_finished):
            self._count_until(end)
        else:
            if kind == EXACT:
                self.solved = exact.search_exactly(end)
            elif kind == REFUTE:
                self._refute(exact, end)
            else:
                is_first = self.best.upper == INFINITY and not self._uses_planner()
                writing = exact.search_beam(
                    math.inf if is_first and self._may_try_first_beam(exact) else end
                )
                # Against a deadline, a good strategy soon is worth more than its share.
                free_seconds = writing if self.schedule.has_deadline else 0
            self.schedule.note_overrun(exact.overrun)
        return free_seconds

    def _is_paying(self, kind: str) -> bool:
        best, schedule = self.best, self.schedule
        if kind == PLAN:
            value = self._planner.plan.value if self._planner else INFINITY
            schedule.note_value(PLAN, value)
            if value == INFINITY:
                return best.upper == INFINITY and schedule.spent[PLAN] < PATIENCE
            return value <= best.upper and schedule.measure_gain(PLAN, value, 2 / 3) > 0
        if kind == REFUTE and schedule.has_deadline and best.wants_tree and best.upper != INFINITY:
            schedule.note_value(REFUTE, best.lower)
            is_young = schedule.spent[REFUTE] < SHORT_HEAD_START / 2
            is_gaining = schedule.measure_gain(REFUTE, best.lower, 2 / 3) > best.gap / 8
            return self.problem.objective.is_additive and (is_young or is_gaining)
        return False

    def _refute(self, exact: ExactWork, end: float) -> None:
        exact.refute(end)
        if exact.is_within_reach:  # so leave the time to the exact search
            exact.is_within_reach = False
            self.schedule.charged[REFUTE] += sum(self.schedule.charged.values())

    def _count_until(self, end: float) -> None:
        max_seconds = min(get_seconds_left() / 4, PLANNING_WITHOUT_DEADLINE * 6)
        with stop_at(end, self.best.describe()):
            self._counting.work(0 if self.exact else max_seconds)
        self.best.raise_lower(self._counting.lower)

    def _plan_until(self, end: float) -> None:
        """It stops early with a first plan, or with one that meets the lower bound."""
        best = self.best
        planner = self._planner = self._planner or make_planner(self.problem, self._threads)
        is_first = planner.plan.value == INFINITY
        with stop_at(end, best.describe()):
            while not planner.is_exhausted and planner.plan.value > best.lower:
                planner.run_round()
                if is_first and (planner.plan.value != INFINITY or end == math.inf):
                    break
        has_waited = time.monotonic() - self._written_at > WORK_PER_WRITING * best.writing_seconds
        if has_waited or planner.plan.value <= best.lower:
            self._take_plan()

    def _take_plan(self) -> None:
        if self._planner and self._planner.plan.value < self.best.upper:
            self.best.take_from_planner(self._planner)
            self._written_at = time.monotonic()
