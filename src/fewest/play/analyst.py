"""One warm solver for a whole game. Sampling, reviews, hints, the adversary and the judge ask it."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from fewest.core.game import Guess, Position, Reply
from fewest.core.problem import Problem
from fewest.core.solver import Analysis, Solver
from fewest.core.state import State
from fewest.search.anytime import Anytime
from fewest.solvers import values
from fewest.solvers.select import analyse_without_search, count_threads, make_solver
from fewest.util.deadline import stop_at
from fewest.util.errors import TooLargeError
from fewest.util.numbers import Value

T = TypeVar("T")


class Analyst:
    """Any question may raise TooLargeError, and stops at the deadline of a `stop_at` around it."""

    def __init__(self, problem: Problem, threads: int | None) -> None:
        self.rules, self.objective = problem.rules, problem.objective
        self._threads = count_threads(threads)
        self._solver: Solver | None = None

    def open_solver(self, position: Position) -> Solver:
        """The first position asked about decides how much is tabulated. Later ones reuse that."""
        solver = self._solver
        if solver and self.rules.can_search_from(solver.problem.position, position):
            return solver
        solver = self._solver = None  # so that its memory is free for the next
        self._solver = make_solver(Problem(self.rules, position, self.objective), self._threads)
        return self._solver

    def find_value(self, state: State) -> Value:
        """What best play costs."""
        if self.rules.has_ended(state.position):
            return 0
        return values.find_value(self.open_solver(state.position), state)

    def find_value_after(self, state: State, guess: Guess) -> Value:
        """What best play costs if it starts with `guess`. That guess counts even if the game has ended."""
        return values.find_value_after(self.open_solver(state.position), state, guess)

    def bound_after(self, state: State, guess: Guess, limit: Value) -> Value:
        """Quicker than the value, and within `limit` exactly when the value is."""
        return self.open_solver(state.position).search_after(state, guess, limit)

    def choose(self, state: State, value: Value) -> Guess:
        """A best guess at a state that has this value."""
        return self.open_solver(state.position).choose(state, value)

    def find_worst_replies(self, state: State, guess: Guess) -> list[Reply]:
        """The replies after which the worst case is highest."""
        return values.find_worst_replies(self.open_solver(state.position), state, guess)

    def analyse(self, problem: Problem, deadline: float) -> Analysis:
        """The bounds and the best guess that can be found in time. It may raise NoStrategyError."""
        known = analyse_without_search(problem)
        if known:
            return known
        solver = None
        with stop_at(deadline):
            solver = self.open_solver(problem.position)
        if solver is None:
            return Analysis()
        anytime = Anytime(solver, problem, wants_tree=False)
        anytime.run(deadline)
        return Analysis(anytime.lower, anytime.upper, anytime.guess)


def attempt(deadline: float, work: Callable[[], T]) -> T | None:
    """None if the work is not done by the deadline, or its position is too large to search."""
    with suppress(TooLargeError), stop_at(deadline):
        return work()
    return None
