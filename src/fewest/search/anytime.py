"""The loop that improves an answer until a deadline, and can be stopped at any moment.

Steps take turns. Each offers a better strategy or a better lower bound, and picks up where it
stopped. `solve`, `distill`, static lists and keys differ only in their steps.
"""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from enum import Enum, auto
from fractions import Fraction

from fewest.model.bounds import limit_to_proved, list_assumptions, list_trusted_bounds
from fewest.model.game import Guess
from fewest.model.problem import Problem
from fewest.model.solver import Solver, search_from
from fewest.model.tree import Policy, Tree, write_tree
from fewest.render.words import describe_assumptions, describe_bounds
from fewest.util.arguments import PathLike
from fewest.util.deadline import finishing, stop_at
from fewest.util.errors import InputError, NoStrategyError
from fewest.util.numbers import INFINITY, Exact, Value, format_exact, make_exact

bounds_listener: ContextVar[Callable[[Value, Value], None] | None] = ContextVar(
    "bounds", default=None
)

SHORTEST_TURN, LONGEST_TURN = 0.15, 20.0  # seconds
LONG_TURN = 4  # times as long, for a step that is paying off or slow to start again
BOOST = 60  # times its share, for a step that is paying off
PATIENCE = 10.0  # seconds, for improving a strategy with no deadline and no hope of a proof
MAX_BEAM_WIDTH = 1 << 12


class Need(Enum):
    """How much a step wants the next turn."""

    NONE = auto()
    USUAL = auto()  # its share of the time
    PAYING = auto()  # it has lately been narrowing the gap
    URGENT = auto()  # before all later steps, and even once the bounds meet


class Step(ABC):
    name = ""  # under which a checkpoint keeps its time
    share = 1.0  # of the time, beside the other steps'

    def __init__(self) -> None:
        self.spent = 0.0  # seconds, in this run
        self.charged = 0.0  # against its share, in all runs
        self._history: list[tuple[float, Value]] = []

    @abstractmethod
    def get_need(self) -> Need: ...

    @abstractmethod
    def work(self, seconds: float) -> None:
        """One turn, of about that length."""

    def measure_gain(self, bound: Value) -> Value:
        """Notes the step's bound, and says how far it moved in the last two thirds of its time."""
        self._history.append((self.spent, bound))
        earlier = [each for spent, each in self._history if spent <= self.spent / 3]
        if not earlier:
            return INFINITY
        return 0 if earlier[-1] == bound else max(bound, earlier[-1]) - min(bound, earlier[-1])


class SimpleStep(Step):
    """A step made of two functions, whose turns end when they will."""

    def __init__(self, get_need: Callable[[], Need], work: Callable[[], None]) -> None:
        super().__init__()
        self._get_need, self._work = get_need, work

    def get_need(self) -> Need:
        return self._get_need()

    def work(self, seconds: float) -> None:
        self._work()


class Anytime:
    """`lower`, `upper` and `tree` hold at every moment."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.steps: list[Step] = []
        self.lower: Value = 0
        self.upper: Value = INFINITY
        self.tree: Tree | None = None
        self.solver: Solver | None = None  # for the steps that search the whole problem
        self.delegate: Callable[[Solver, Value, Guess], Value] | None = None  # to a cluster
        self.deadline = math.inf
        self.is_solved = False
        self.takes_any_strategy = False  # and so stops at the first
        self.is_to_be_saved = False
        self.obstacle: str | None = None  # why there is no room for the exact search

    def run(self, deadline: float = math.inf) -> None:
        """Raises NoStrategyError if it proves that there is none."""
        self.deadline = deadline
        with stop_at(deadline):
            while not self._has_enough() and time.monotonic() < self.get_end_of_work():
                step, need = self._choose_step()
                if step is None:
                    self.is_solved = self.gap <= 0
                    break
                self.take_turn(step, need)

    def _has_enough(self) -> bool:
        return self.is_solved or (self.takes_any_strategy and self.tree is not None)

    def _choose_step(self) -> tuple[Step | None, Need]:
        """The first that is urgent, or else the one that has had least of its share."""
        needs: dict[Step | None, Need] = {None: Need.NONE}
        for step in self.steps:
            needs[step] = step.get_need()
            if needs[step] is Need.URGENT:
                return step, Need.URGENT
        wanted = [step for step in self.steps if needs[step] is not Need.NONE and self.gap > 0]
        chosen = min(wanted, key=lambda step: step.charged / step.share, default=None)
        return chosen, needs[chosen]

    def take_turn(self, step: Step, need: Need) -> None:
        """Turns grow with the search, so that starting again costs ever less of it."""
        so_far = sum(max(each.spent, each.charged) for each in self.steps)
        portion = min(step.share / max(each.share for each in self.steps), 1 / 8)
        seconds, started = min(max(so_far * portion, SHORTEST_TURN), LONGEST_TURN), time.monotonic()
        try:
            step.work(seconds * LONG_TURN if need is Need.PAYING else seconds)
        finally:
            seconds = time.monotonic() - started + 0.001  # an instant turn must count too
            step.spent += seconds
            step.charged += seconds / BOOST if need is Need.PAYING else seconds

    def get_end_of_work(self) -> float:
        """Before the deadline, if the strategy needs time to be written out."""
        return self.deadline

    def wrap_up(self, *, was_stopped: bool) -> None:
        """Makes the most of the work so far, once it has ended or a failure has stopped it."""

    def write_proof(self, optimum: Value, path: PathLike) -> None:
        raise NotImplementedError

    def list_fixed_guesses(self) -> list[str] | None:
        """The best list so far, if the strategy is to be static."""
        return None

    @property
    def has_begun(self) -> bool:
        return any(step.spent for step in self.steps)

    # What the steps use.

    @property
    def has_deadline(self) -> bool:
        return self.deadline < math.inf

    @property
    def gap(self) -> Value:
        return self.upper - self.lower

    @property
    def nodes(self) -> int:
        return self.solver.nodes if self.solver else 0

    @contextmanager
    def working_for(self, seconds: float) -> Iterator[None]:
        """Leaves the block quietly when the turn is over."""
        end = time.monotonic() + seconds
        if end < math.inf:
            end = min(end, self.get_end_of_turn())
        with stop_at(end, self.describe_progress()):
            yield

    def waive(self, step: Step, since: float) -> None:
        """Under a deadline, a good strategy soon is worth more than the step's share of the time."""
        if self.has_deadline:
            step.charged -= time.monotonic() - since

    def get_end_of_turn(self) -> float:
        return self.get_end_of_work()

    def describe_progress(self) -> str:
        return describe_bounds(limit_to_proved(self.problem, self.lower), self.upper)

    def ask(self, solver: Solver, limit: Value) -> Value:
        """`Solver.search`, for the whole problem."""
        return self.ask_after(solver, limit, self.problem.first)

    def ask_after(self, solver: Solver, limit: Value, first: Guess) -> Value:
        if self.delegate:
            return self.delegate(solver, limit, first)
        return search_from(solver, self.problem.state, first, limit)

    def raise_lower(self, lower: Value) -> None:
        if lower == INFINITY:
            proviso = describe_assumptions(list_assumptions(self.problem))
            raise self.problem.no_strategy_error(proviso)
        self.lower = max(self.lower, lower)
        self._check_order()

    def measure(self, tree: Tree) -> Value:
        """What is being minimised."""
        return tree.value

    def take_tree(self, tree: Tree) -> None:
        if self.measure(tree) <= self.upper:
            self.tree, self.upper = tree, self.measure(tree)
        self._check_order()

    def take_policy(self, policy: Policy, value: Value) -> None:
        """A strategy that should meet `value`."""
        with self.writing_out():
            self.take_tree(write_tree(self.problem, policy))

    @contextmanager
    def writing_out(self) -> Iterator[None]:
        """A strategy that has been found, and is to be saved, is not lost to one signal."""
        guard = finishing("writing out the strategy") if self.is_to_be_saved else nullcontext()
        with guard, self.working_for(math.inf):
            yield

    def _check_order(self) -> None:
        if listener := bounds_listener.get():
            listener(limit_to_proved(self.problem, self.lower), self.upper)
        if self.lower > self.upper:
            raise false_bound_error(self.problem, self.lower, self.upper)


class Beams(Step):
    """Beam searches, each twice as wide as the last. They find strategies, and prove nothing."""

    name = "narrow"

    def __init__(self, anytime: Anytime) -> None:
        super().__init__()
        self.anytime = anytime
        self.width = 1  # of the next; 0 if there is to be none
        self._beam: Solver | None = None  # it is kept between turns, with its cache

    def get_need(self) -> Need:
        solver = self.anytime.solver
        is_open = solver and solver.is_divisible and 0 < self.width <= MAX_BEAM_WIDTH
        return Need.USUAL if is_open else Need.NONE

    def work(self, seconds: float) -> None:
        assert self.anytime.solver
        if self._beam is None or self._beam.beam_width != self.width:
            self._beam = self.anytime.solver.with_beam(self.width)
        found = None
        with self.anytime.working_for(seconds):
            found = self.search(self._beam)
        if found is None:
            return
        started = time.monotonic()
        with suppress(NoStrategyError):  # a beam may not find its way again
            self.take(self._beam, found)
        self.width *= 2
        self.anytime.waive(self, started)

    def stop(self) -> None:
        self.width, self._beam = 0, None

    def search(self, beam: Solver) -> Value:
        """What the beam's strategy costs, if it beats the best so far, or else INFINITY."""
        limit = upper = self.anytime.upper
        if beam.problem.objective.is_additive:
            limit = beam.below(upper)
        elif upper != INFINITY:
            limit = upper - 1 if beam.unit_costs else upper * Fraction(99, 100)
        found = self.anytime.ask(beam, limit)
        return found if found <= limit else INFINITY

    def take(self, beam: Solver, found: Value) -> None:
        if found < self.anytime.upper:
            self.anytime.take_policy(beam.play_within(found), found)


class Refutations(Step):
    """Searches that aim a stride above the lower bound, and raise it when they fail.

    Their time grows steeply with the bound, so a stride is sized to cost half of all before it.
    """

    name = "lower"

    def __init__(self, anytime: Anytime) -> None:
        super().__init__()
        self.anytime = anytime
        self.stride: Exact = 0
        self.has_overshot = False  # the optimum is within reach, so the exact search will find it
        self._seconds_on_stride = self._seconds_before = 0.0

    def get_need(self) -> Need:
        solver = self.anytime.solver
        return Need.USUAL if solver and solver.is_divisible and not self.has_overshot else Need.NONE

    def work(self, seconds: float) -> None:
        anytime, solver = self.anytime, self.anytime.solver
        assert solver
        before = max(self._seconds_before, self.charged - self.spent, SHORTEST_TURN)
        self._seconds_before, started = before, time.monotonic()
        with anytime.working_for(seconds):
            while anytime.gap > 0 and not self.has_overshot:
                self.refute()
                self._seconds_on_stride += time.monotonic() - started
                started = time.monotonic()
                if solver.problem.objective.is_additive or not solver.unit_costs:
                    self._adjust_stride()
            return
        self._seconds_on_stride += time.monotonic() - started
        if self._seconds_on_stride > 2 * self._seconds_before:
            self._set_stride(Fraction(self.stride) / 2)

    def refute(self) -> None:
        anytime, solver = self.anytime, self.anytime.solver
        assert solver
        limit = min(anytime.lower + self.stride, anytime.upper)
        with anytime.working_for(math.inf):
            found = anytime.ask(solver, limit)
        self.has_overshot = found <= limit
        if found > limit or solver.problem.objective.is_additive:
            anytime.raise_lower(found)

    def _adjust_stride(self) -> None:
        share = self._seconds_on_stride / self._seconds_before
        if not self.stride:
            self._set_stride(Fraction(self.anytime.lower) / 2000)
        elif share < 1 / 4:
            self._set_stride(self.stride * 2)
        elif share < 1 / 2:
            self._set_stride(Fraction(self.stride) * 3 / 2)
        else:
            self._set_stride(self.stride if share < 1 else Fraction(self.stride) / 2)

    def _set_stride(self, stride: Exact) -> None:
        """A stride that passes the optimum proves nothing, so it spans a small part of the gap."""
        if self.anytime.gap != INFINITY:
            stride = min(stride, Fraction(max(self.anytime.gap, 0)) / 6)
        self.stride = make_exact(stride)
        self._seconds_before += self._seconds_on_stride
        self._seconds_on_stride = 0.0


def false_bound_error(problem: Problem, bound: Value, replayed: Value) -> InputError:
    if list_trusted_bounds(problem):
        return InputError("the game's lower_bound() is too high: a strategy does better")
    return InputError(
        f"the search found {format_exact(make_exact(bound))}, but replaying it gives "
        f"{format_exact(make_exact(replayed))}: the game's methods must always give equal "
        "results, in the same order, and any table() and reply() must agree"
    )
