"""Works towards the optimum from both sides, so that it can be stopped at any time.

Three kinds of work take turns: the exact search; narrow searches, ever wider, for a better strategy;
and refutations of a value a little above the lower bound. Each picks up where it stopped, through
the solver's memory.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial

from fewest.core.game import Guess
from fewest.core.solver import Solver
from fewest.search.extract import extract_strategy
from fewest.strategy import Strategy
from fewest.util.deadline import stop_at
from fewest.util.errors import NoStrategyError
from fewest.util.numbers import INFINITY, Exact, Value, format_rounded, make_exact

SHORTEST_TURN, LONGEST_TURN = 0.15, 20.0  # seconds
# With no deadline the exact search first has some seconds alone. It has fewer with so many secrets
# that a strategy could not be made in the moment after Ctrl-C.
HEAD_START, SHORT_HEAD_START, MANY_SECRETS = 5.0, 1.0, 6000
WIDEST = 1 << 12
LEAST_STEPS = 10  # in which to close the gap between the bounds
HURRIED = {"exact": 0.74, "narrow": 0.16, "lower": 0.10}  # shares of the time
UNHURRIED = {"exact": 0.92, "narrow": 0.05, "lower": 0.03}


class Anytime:
    def __init__(self, solver: Solver, whole: bool = True) -> None:
        """Without `whole`, only the next guess is kept, and no strategy is written out."""
        self.solver, self.problem, self.whole = solver, solver.problem, whole
        self.lower: Value = 0
        self.upper: Value = INFINITY
        self.strategy: Strategy | None = None
        self.guess: tuple[Guess, ...] = ()
        self.solved = False
        self.overrun = 0.0  # seconds by which the last work ended late
        self.hurried = False  # whether there is a deadline
        self.patient = True  # whether to finish some strategy before all else
        self.narrow = solver.narrowed(1)
        self.divisible = self.narrow is not None  # otherwise the exact search is all that there is
        self.step: Exact = 0  # above the lower bound, for the next refutation
        self.on_step = self.on_earlier_steps = 0.0  # seconds
        self.seconds = dict.fromkeys(HURRIED, 0.0)
        self.ask: Callable[[Solver, Value], Value] = Solver.from_the_start  # or a cluster
        self.after_turn: Callable[[], None] = lambda: None

    def run(self, deadline: float) -> None:
        """Raises NoStrategyError if it proves that there is none."""
        work = {"exact": self._finish, "narrow": self.improve, "lower": self._raise_lower}
        # An earlier run may have spent all its time failing to write a strategy out.
        self.patient = deadline - time.monotonic() > 1.5 * self.seconds["narrow"]
        self.hurried = deadline < math.inf
        self.on_earlier_steps = max(self.seconds["lower"], SHORTEST_TURN)
        with stop_at(deadline):
            if not self.lower:
                self._raise_lower(math.inf)
            shortest = SHORTEST_TURN
            while not self.solved:
                started, spent = time.monotonic(), sum(self.seconds.values())
                kind = self._next_kind()
                turn = max(min(spent / 8, LONGEST_TURN), shortest)
                end = started + turn * (4 if kind == "exact" and self.whole else 1)
                try:
                    work[kind](math.inf if kind == "narrow" and self._needs_a_strategy else end)
                finally:
                    self.seconds[kind] += time.monotonic() - started + 0.001
                # A turn that cannot stop on time is on a table so large that starting again is slow.
                shortest = max(shortest, min(self.overrun * 10, LONGEST_TURN))
                if not self.solved:
                    self.after_turn()

    @property
    def _needs_a_strategy(self) -> bool:
        untried = self.narrow is not None and self.narrow.beam_width == 1
        return self.upper == INFINITY and untried and self.patient

    def _next_kind(self) -> str:
        if self.lower >= self.upper or not self.divisible:
            return "exact"
        many = self.problem.rules.count(self.problem.position) > MANY_SECRETS
        head_start = SHORT_HEAD_START if many and self.upper == INFINITY else HEAD_START
        if not self.hurried and self.seconds["exact"] < head_start:
            return "exact"
        if self._needs_a_strategy:
            return "narrow"
        shares = HURRIED if self.hurried else UNHURRIED
        kinds = [kind for kind in shares if kind != "narrow" or self.narrow]
        return min(kinds, key=lambda kind: self.seconds[kind] / shares[kind])

    def improve(self, end: float) -> None:
        """One narrow search; if it finishes, the next will be wider."""
        if (narrow := self.narrow) is None:
            return
        found, limit = None, self.upper
        if not self.problem.average and limit != INFINITY:
            limit = limit - 1 if narrow.unit_costs else limit * Fraction(99, 100)
        with self._showing(end):
            found = self.ask(narrow, limit)
        if found is not None:
            if found <= limit and found < self.upper:
                started = time.monotonic()
                with suppress(NoStrategyError):
                    self._adopt(narrow, found, proved=False)
                if self.hurried:  # a good strategy soon is worth more than its share
                    self.seconds["narrow"] -= time.monotonic() - started
            wider = narrow.beam_width * 2
            self.narrow = self.solver.narrowed(wider) if wider <= WIDEST else None

    def _finish(self, end: float) -> None:
        problem, optimum = self.problem, self.upper if self.lower >= self.upper else None
        if optimum is None:
            with self._showing(end):
                optimum = self.solver.optimum(self.upper, partial(self.ask, self.solver))
        if optimum == INFINITY:
            raise problem.unsolvable()
        if optimum is not None:
            self.lower = optimum
            self._adopt(self.solver, optimum, proved=True)
            self.solved = True
        elif not problem.first:  # it may have proved something on the way
            lower, upper = self.solver.learn(problem.position, problem.left)
            self.lower = max(self.lower, lower) if lower != INFINITY else self.lower
            if problem.average and upper < self.upper < INFINITY:
                self._adopt(self.solver, upper, proved=False)

    def _raise_lower(self, end: float) -> None:
        while self.lower < self.upper and time.monotonic() < end:
            started, limit, found = time.monotonic(), min(self.lower + self.step, self.upper), None
            with self._showing(end):
                found = self.ask(self.solver, limit)
            self.on_step += time.monotonic() - started
            if found is None:
                if self.on_step > 2 * self.on_earlier_steps:
                    self._next_step(Fraction(self.step) / 2)
                return
            if found == INFINITY:
                raise self.problem.unsolvable()
            if found > limit or self.problem.average:
                self.lower = max(self.lower, found)
            if found <= limit:  # it is within reach, and the exact search will find it
                self.step = 0
                self.seconds["lower"] += sum(self.seconds.values())
            if found <= limit or end == math.inf:
                return
            if self.problem.average or not self.solver.unit_costs:
                share = self.on_step / self.on_earlier_steps
                factor = 2 if share < 1 / 4 else 1 if share < 1 else Fraction(1, 2)
                self._next_step(self.step * factor or Fraction(found) / 2000)

    def _next_step(self, step: Exact) -> None:
        """The time grows steeply with the bound. A step should cost about half of all before it."""
        if self.upper != INFINITY:
            step = min(step, Fraction(max(self.upper - self.lower, 0)) / LEAST_STEPS)
        self.step, self.on_earlier_steps = make_exact(step), self.on_earlier_steps + self.on_step
        self.on_step = 0.0

    def _adopt(self, solver: Solver, value: Value, proved: bool) -> None:
        problem = self.problem
        with self._showing(math.inf):
            if not self.whole:
                self.guess = problem.first or (
                    solver.choose(problem.position, problem.left, value),
                )
                self.upper = value
            elif (strategy := extract_strategy(solver, value, proved))._value <= self.upper:
                self.strategy, self.upper = strategy, strategy._value

    @contextmanager
    def _showing(self, end: float) -> Iterator[None]:
        """Works until `end`, with the bounds before each line of progress."""
        most = (
            ""
            if self.upper == INFINITY
            else f", at most {format_rounded(make_exact(self.upper), math.ceil)}"
        )
        least = format_rounded(make_exact(self.lower), math.floor)
        with stop_at(end, f"at least {least}{most}; " if self.lower else ""):
            yield
        self.overrun = time.monotonic() - end
