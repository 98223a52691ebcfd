"""The bounds so far, and the strategy that meets the upper one."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from fewest.model.evident_bounds import list_assumptions
from fewest.model.game import Guess
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.solver import Solver
from fewest.model.tree import Sequel, Tree
from fewest.render.words import describe_assumptions, describe_bounds
from fewest.search.extract import extract_tree, false_bound_error
from fewest.util.deadline import finishing, stop_at
from fewest.util.numbers import INFINITY, Value


class Best:
    """`lower`, `upper`, `tree` and `guess` hold at every moment."""

    def __init__(self, problem: Problem, *, wants_tree: bool) -> None:
        """Without `wants_tree` only the strategy's first guess is kept."""
        self.problem, self.wants_tree = problem, wants_tree
        self.lower: Value = 0
        self.upper: Value = INFINITY
        self.tree: Tree | None = None
        self.guess: Guess = ANY_GUESS
        self.sequel: Sequel | None = None
        self.is_to_be_saved = False
        if not problem.objective.has_strict_cap:
            from fewest.search.play_on import PlayOn  # slow to load

            self.sequel = PlayOn(problem).write

    @property
    def gap(self) -> Value:
        return self.upper - self.lower

    def raise_lower(self, lower: Value) -> None:
        if lower == INFINITY:
            proviso = describe_assumptions(list_assumptions(self.problem))
            raise self.problem.no_strategy_error(proviso)
        self.lower = max(self.lower, lower)
        self._check_order()

    def take_tree(self, tree: Tree) -> None:
        if tree.value <= self.upper:
            self.tree, self.upper = tree, tree.value
        self._check_order()

    def take_guess(self, guess: Guess, value: Value) -> None:
        self.guess, self.upper = guess, value
        self._check_order()

    def take_from_solver(
        self,
        solver: Solver,
        value: Value,
        extract: Callable[[Solver, Value, Sequel | None], Tree] = extract_tree,
    ) -> None:
        """The strategy that the solver has found, which meets `value`."""
        problem = self.problem
        with self.writing_out():
            if self.wants_tree:
                self.take_tree(extract(solver, value, self.sequel))
            else:
                guess = problem.first if problem.has_first else solver.choose(problem.state, value)
                self.take_guess(guess, value)

    @contextmanager
    def writing_out(self) -> Iterator[None]:
        """A strategy that has been found, and is to be saved, is not lost to one signal."""
        guard = finishing("writing out the strategy") if self.is_to_be_saved else nullcontext()
        with guard, stop_at(math.inf, self.describe()):
            yield

    def _check_order(self) -> None:
        if self.lower > self.upper:
            raise false_bound_error(self.problem, self.lower, self.upper)

    def describe(self) -> str:
        return describe_bounds(self.lower, self.upper)
