"""The steps of `solve`: first a sensible strategy, then a better one, then the proof.

A small game gets its solver at once. A large one first gets a lower bound by counting and a strategy
from the planner, and then a solver if one fits the memory and the time.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING

from fewest.model.bounds import limit_to_proved
from fewest.model.extras import get_vocabulary
from fewest.model.game import Guess
from fewest.model.notation import read_guess
from fewest.model.objective import AVERAGE, SIZE
from fewest.model.problem import ANY_GUESS, NO_CAP, Cap, Problem, State
from fewest.model.solver import (
    BestPlay,
    BestPlayAfter,
    Solver,
    find_least,
    search_from,
)
from fewest.model.table_rules import TableRules
from fewest.model.tree import Policy, Sequel, Tree, write_tree
from fewest.render.words import describe_bounds
from fewest.search.anytime import (
    LONG_TURN,
    Beams,
    Need,
    Refutations,
    SimpleStep,
    Step,
    false_bound_error,
)
from fewest.search.planning import FIRST_PLAN_PATIENCE, PlannedSearch
from fewest.search.solvers import MANY_CANDIDATES, make_sequel, make_solver
from fewest.util.arguments import PathLike
from fewest.util.deadline import get_seconds_left, make_deadline, stop_at
from fewest.util.errors import NoRoomError, TooLargeError
from fewest.util.numbers import INFINITY, Value

if TYPE_CHECKING:
    from fewest.search.counting import CountingBound

# Seconds.
HEAD_START = 5.0  # that the exact search has alone, if there is no deadline
FIRST_STRATEGY = 0.5  # that it has at most before the greedy strategy, if there is one
TRIAL = 0.5  # in which a step has to show that it pays
GLANCE = 0.02  # for a first lower bound
LAST_CHANCE = 0.7  # after Ctrl-C, to find some strategy
MIN_FLATTENING = 3.0
MAX_COUNTING = 60.0  # for one pass over the guesses


class Search(PlannedSearch):
    """For an optimal strategy. Without `wants_tree`, only its first guess is kept."""

    def __init__(
        self,
        problem: Problem,
        threads: int = 1,
        *,
        wants_tree: bool = True,
        open_solver: Callable[[], Solver] | None = None,
    ) -> None:
        """A solver that is given may be for an earlier position, unless a whole tree is wanted."""
        super().__init__(problem, threads, wants_sketch=wants_tree)
        self.wants_tree = wants_tree
        self.guess: Guess = ANY_GUESS
        self.started = time.monotonic()
        self._after_opening: list[Callable[[Solver], None]] = []
        self._open_solver = open_solver or partial(make_solver, problem, threads)
        self.refutations, self.beams = _Refutations(self), _Beams(self)
        self.steps = [
            SimpleStep(self.get_need_to_sketch, self.make_sketch),
            SimpleStep(self.planning.get_need_to_write, self.planning.hand_over),
            _Counting(self),
            self.planning,
            _Opening(self),
            self.refutations,
            _Exact(self),
            self.beams,
        ]

    @cached_property
    def is_priced(self) -> bool:
        """Whether a table game's costs differ. Its bounds are then weak, and a strategy helps most."""
        rules, objective = self.problem.rules, self.problem.objective
        return isinstance(rules, TableRules) and objective.uses_costs and not rules.unit_costs

    def describe_progress(self) -> str:
        """In the unit of the result."""
        problem, lower = self.problem, limit_to_proved(self.problem, self.lower)
        if problem.objective != AVERAGE or not get_vocabulary(problem.game).prefers_averages:
            return describe_bounds(lower, self.upper)
        return describe_bounds(lower * self._per_weight, self.upper * self._per_weight)

    @cached_property
    def _per_weight(self) -> Fraction:
        return 1 / Fraction(self.problem.weigh(self.problem.position) or 1)

    def after_opening(self, prepare: Callable[[Solver], None]) -> None:
        """Calls it on the solver before any step uses that: now, or whenever it is made."""
        if self.solver:
            prepare(self.solver)
        else:
            self._after_opening.append(prepare)

    def open(self) -> Solver:
        """Makes the solver now, however long that takes. It may raise TooLargeError."""
        if self.solver is None:
            with self.working_for(math.inf):
                solver = self._open_solver()
                for prepare in self._after_opening:
                    prepare(solver)
            self.solver = solver
        return self.solver

    def take_turn(self, step: Step, need: Need) -> None:
        try:
            super().take_turn(step, need)
        except NoRoomError as error:
            if step is self.beams:
                self.beams.stop()
            elif self.solver:
                with suppress(NoRoomError):
                    self.raise_lower(self.solver.learn(self.problem.state).lower)
                self.obstacle = str(error).removeprefix("too large: ")
                self.solver.clear()

    def wrap_up(self, *, was_stopped: bool) -> None:
        """After Ctrl-C it tries for a first strategy, or writes out a better one."""
        if not was_stopped or self.is_solved:
            return
        end = make_deadline(LAST_CHANCE)
        with suppress(KeyboardInterrupt, MemoryError):
            if self.tree is None and self.solver:
                with stop_at(end):
                    step = self.planning if self.planning.is_useful else self.beams
                    if step.get_need() is not Need.NONE:
                        step.work(math.inf)
            with stop_at(math.inf if self.is_to_be_saved else end):
                self.planning.hand_over()

    def take_policy(self, policy: Policy, value: Value) -> None:
        problem = self.problem
        if self.wants_tree:
            self.take_tree_of(policy)
        elif not problem.rules.has_ended(problem.position):
            with self.working_for(math.inf):
                self.guess = problem.first if problem.has_first else policy.choose(problem.state)
            self.upper = value
        else:
            self.upper = 0
        self._check_order()

    def write_proof(self, optimum: Value, path: PathLike) -> None:
        from fewest.search.provers import write_proof

        write_proof(self.open(), optimum, path)

    def take_tree_of(self, policy: Policy, cap: Cap = NO_CAP) -> Tree:
        with self.writing_out():
            tree = write_tree(self.problem, policy, self._sequel, cap)
            self.take_tree(tree)
        return tree

    @cached_property
    def _sequel(self) -> Sequel | None:
        if self.problem.objective.has_strict_cap:
            return None
        return make_sequel(self.problem)


class _SearchStep(Step):
    def __init__(self, search: Search) -> None:
        super().__init__()
        self.search = search


class _Counting(_SearchStep):
    """A lower bound that needs no solver."""

    name = "count"
    _bound: "CountingBound | None" = None

    def get_need(self) -> Need:
        search = self.search
        if search.waits_for_solver or (self._bound and self._bound.is_finished):
            return Need.NONE
        if search.solver is None:
            return Need.USUAL if self.spent else Need.URGENT
        is_new = search.solver.is_divisible and not isinstance(search.problem.rules, TableRules)
        return Need.USUAL if is_new else Need.NONE

    def work(self, seconds: float) -> None:
        from fewest.search.counting import make_counting_bound

        self._bound = self._bound or make_counting_bound(self.search.problem)
        with self.search.working_for(seconds):
            self._bound.work(min(get_seconds_left() / 4, MAX_COUNTING))
        self.search.raise_lower(self._bound.lower)


class _Opening(_SearchStep):
    """Makes the solver. The search of a huge table seldom ends, so less time is risked on one."""

    name = "open"

    def get_need(self) -> Need:
        search, size = self.search, self.search.size
        if search.solver or search.obstacle or (size.is_huge and search.gap <= 0):
            return Need.NONE
        allowed = (0.15 if size.is_huge else 0.8) * get_seconds_left()
        return Need.URGENT if size.opens_promptly or size.seconds_to_open <= allowed else Need.NONE

    def work(self, seconds: float) -> None:
        try:
            self.search.open()
        except TooLargeError as error:
            if not self.search.size.is_table:
                raise
            self.search.obstacle = str(error).removeprefix("too large: ")


class _Refutations(Refutations):
    anytime: Search
    share = 0.1

    def get_need(self) -> Need:
        search, need = self.anytime, super().get_need()
        if search.obstacle:
            return Need.NONE
        if search.solver and not self.spent:
            return Need.URGENT
        return Need.PAYING if need is Need.USUAL and self.is_paying() else need

    def is_paying(self) -> bool:
        """A worst case rises by whole guesses, and the exact search is itself what refutes those."""
        search = self.anytime
        wants_bound = search.has_deadline and search.wants_tree and search.upper != INFINITY
        if not (wants_bound and search.problem.objective.is_additive) or self.has_overshot:
            return False
        return self.measure_gain(search.lower) > search.gap / 8 or self.spent < TRIAL

    def work(self, seconds: float) -> None:
        search = self.anytime
        if self.spent:
            super().work(seconds)
            return
        if not search.lower:  # only under "losses" can it take long to refute a value of 0
            with search.working_for(
                math.inf if search.problem.objective.has_strict_cap else GLANCE
            ):
                self.refute()
        if search.problem.rules.overlaps:  # counting says little of those
            super().work(GLANCE)
        elif search.is_priced and search.problem.objective == AVERAGE:  # or of these
            with search.working_for(TRIAL):
                self.refute()


class _Exact(_SearchStep):
    """The search for the optimum. Each turn starts again from the top, and the cache leads it back."""

    name = "exact"

    def get_need(self) -> Need:
        search = self.search
        self.share = 0.74 if search.has_deadline else 3.0
        if (
            search.solver is None
            or search.obstacle
            or (search.gap <= 0 and self._settles_for_plan())
        ):
            return Need.NONE
        is_alone = search.gap <= 0 or not search.solver.is_divisible or self._get_head_start() > 0
        return Need.URGENT if is_alone else Need.USUAL

    def _settles_for_plan(self) -> bool:
        """Whether to keep an optimal plan. The exact search's own strategy may take far longer."""
        size = self.search.size
        return (
            size.is_huge if size.is_table else size.candidates > MANY_CANDIDATES or self.spent > 1
        )

    def _get_head_start(self) -> float:
        """The seconds that it still has alone, so that a deadline does not slow a short search."""
        search = self.search
        if search.size.is_huge or (
            search.size.is_table and search.has_deadline and not search.wants_tree
        ):
            return 0
        allowed = search.deadline - search.started
        if search.is_priced and search.beams.is_rolling_out:
            return 0
        if not search.has_deadline:  # Ctrl-C still gets the greedy strategy
            return HEAD_START - self.charged
        if search.upper == INFINITY and search.beams.is_untried:
            return min(allowed / 8, FIRST_STRATEGY) - self.spent
        return (
            min(allowed / 8, HEAD_START) if search.size.is_table else allowed * 0.7
        ) - self.spent

    def work(self, seconds: float) -> None:
        search, solver = self.search, self.search.open()
        # It improves the strategy early on. Later it gives way to a rising bound.
        if search.wants_tree and (self.spent < TRIAL or not search.refutations.is_paying()):
            seconds *= LONG_TURN
        optimum: Value | None = search.upper
        if search.gap > 0:
            optimum = None
            with search.working_for(max(seconds, self._get_head_start())):
                self._perfect_plan(solver)
                optimum = find_least(solver, partial(search.ask, solver), upper=search.upper)
        if optimum is None:
            self._take_cached_bounds(solver)
        else:
            self._take_optimum(solver, optimum)

    def _perfect_plan(self, solver: Solver) -> None:
        """The planner picks a first guess better than the search does, so that guess goes first.

        If it is the best, all the others need only be refuted, which costs far less than solving one.
        """
        search, problem = self.search, self.search.problem
        if not (search.tree and search.starts_with_plan) or search.lacks_strategy:
            return
        first = read_guess(problem.rules, problem.position, search.tree.nodes[0].guess)
        value = search.ask_after(solver, search.upper, first)
        if value < search.upper:
            search.take_policy(BestPlayAfter(solver, value, first), value)

    def _take_cached_bounds(self, solver: Solver) -> None:
        """An unfinished search may have proved something on the way."""
        search, problem = self.search, self.search.problem
        if problem.has_first:
            return
        known = solver.learn(problem.state)
        if known.lower != INFINITY:
            search.raise_lower(known.lower)
        if problem.objective.is_additive and known.upper < search.upper < INFINITY:
            search.take_policy(solver.play_within(known.upper), known.upper)

    def _take_optimum(self, solver: Solver, optimum: Value) -> None:
        """The tree is played through the game's own `reply`, which catches a game that is at fault."""
        search, problem = self.search, self.search.problem
        search.raise_lower(optimum)
        if not search.wants_tree:
            search.take_policy(BestPlay(solver, optimum), optimum)
        else:
            with search.writing_out():
                tree = search.take_tree_of(solver.play_best(optimum))
            if tree.value != optimum:
                raise false_bound_error(problem, optimum, tree.value)
        if problem.objective == SIZE:
            self._flatten(solver, optimum)
        search.is_solved = True

    def _flatten(self, solver: Solver, size: Value) -> None:
        """Many trees have the fewest steps. This seeks the shallowest, for as long as the search took."""
        search, problem = self.search, self.search.problem
        seconds = max(sum(step.spent for step in search.steps), MIN_FLATTENING)
        with stop_at(time.monotonic() + seconds, "making the tree shallower; "):
            while search.tree and search.tree.depth > 1:
                state = State(problem.position, search.tree.depth - 1)
                if search_from(solver, state, problem.first, size) > size:
                    return
                search.take_tree_of(BestPlay(solver, size), state.left)


class _Beams(Beams):
    anytime: Search
    share = 0.16
    _idle_widths = 0  # in a row, that found nothing better

    def get_need(self) -> Need:
        need, size = super().get_need(), self.anytime.size
        if need is Need.NONE or size.is_huge:
            return Need.NONE
        if size.is_table:
            is_rollout = self.anytime.is_priced and self.is_rolling_out
            return Need.URGENT if self._is_first() or is_rollout else need
        if self.anytime.upper == INFINITY:  # in a graph, even a greedy strategy may never come
            return Need.PAYING if self.spent < FIRST_PLAN_PATIENCE else need
        return Need.PAYING if self.anytime.has_deadline and self._idle_widths < 3 else need

    @property
    def is_untried(self) -> bool:
        """Whether the greedy strategy is still to come, and worth waiting for."""
        allowed = min((self.anytime.deadline - self.anytime.started) / 4, HEAD_START)
        return self.width == 1 and self.spent < allowed

    @property
    def is_rolling_out(self) -> bool:
        """Where costs differ, the first beams are the greedy rule and its rollouts."""
        return 0 < self.width <= 8 and self.spent < (HEAD_START if self.width <= 2 else 2 * TRIAL)

    def _is_first(self) -> bool:
        search = self.anytime
        if search.upper != INFINITY or self.width > 1 or search.planning.is_useful:
            return False
        # An earlier run may have spent all its time failing to write a strategy out.
        return get_seconds_left() > 1.5 * (self.charged - self.spent)

    def work(self, seconds: float) -> None:
        super().work(math.inf if self.anytime.size.is_table and self._is_first() else seconds)

    def take(self, beam: Solver, found: Value) -> None:
        self._idle_widths = 0 if found < self.anytime.upper else self._idle_widths + 1
        super().take(beam, found)
