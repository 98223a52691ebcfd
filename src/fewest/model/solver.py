"""What every exact method offers. solvers/values.py derives the rest from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from fewest.model.extras import Extra
from fewest.model.game import Guess, Position
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.state import State
from fewest.util.numbers import INFINITY, Value

ProofWriter: TypeAlias = Callable[[str], None]  # appends whole lines


class Goal(NamedTuple):
    """Something to prove: the state costs at least `value`."""

    state: State
    value: Value
    moves: tuple[tuple[str, str], ...] = ()  # that lead to it from the problem's position


class Chooser(ABC):
    """Enough to write a strategy out."""

    problem: Problem

    @abstractmethod
    def choose(self, state: State, limit: Value) -> Guess:
        """The first guess, in a fixed order, that keeps within a limit that can be kept."""


class Solver(Chooser):
    """Values the problem's position and those after it, under any cap."""

    unit_costs = True  # whether every guess costs 1

    @property
    @abstractmethod
    def nodes(self) -> int:
        """The positions examined so far."""

    @abstractmethod
    def search(self, state: State, limit: Value) -> Value:
        """Decides whether the state's value is within `limit`.

        A result above the limit is a lower bound, and INFINITY means that there is no strategy.
        Any other result is what some strategy costs; if the objective is additive, the best one.
        """

    @abstractmethod
    def prove(self, goals: list[Goal], write: ProofWriter) -> None:
        """Writes the lines of a proof of each goal."""

    def search_after(self, state: State, guess: Guess, limit: Value) -> Value:
        """`search`, among the strategies that start with `guess`."""
        problem, objective = self.problem, self.problem.objective
        if state.left == 0:
            return problem.forfeit(state.position)
        charge = problem.charge(state.position, guess)
        parts = problem.rules.parts(state.position, guess).values()
        # The largest part is the likeliest to refute a worst case. In a sum, it gains most from
        # the exact values of the others.
        ordered = sorted(parts, key=problem.rules.count, reverse=not objective.is_additive)
        bounds: list[Value] = [0] * len(ordered)
        for is_first_glance in (True, False) if objective.is_additive else (False,):
            for index, part in enumerate(ordered):
                total = charge + objective.combine(bounds)
                if total > limit or total == INFINITY:
                    return total
                elsewhere = total - bounds[index] if objective.is_additive else charge
                part_limit = 0 if is_first_glance else limit - elsewhere
                bounds[index] = self.search(state.after(part), part_limit)
        return charge + objective.combine(bounds)

    def is_worth_perfecting(self, position: Position) -> bool:
        """Whether a strategy should play best here even if the worst case lies elsewhere."""
        return True


class Analysis(NamedTuple):
    """Bounds on a problem's value, and a next guess that meets the upper one."""

    lower: Value = 0
    upper: Value = INFINITY
    guess: Guess = ANY_GUESS  # if no strategy is known, or the game has ended
    remark: str | None = None  # how the bounds were found, if not by a search


class HasSolver(Extra, ABC):
    """A game with a faster exact method than the general ones."""

    depends_on_rules = True

    @abstractmethod
    def make_solver(self, problem: Problem) -> Solver | None:
        """None leaves the problem to the general methods. It may raise TooLargeError."""

    @abstractmethod
    def analyse_without_search(self, problem: Problem) -> Analysis | None:
        """What is known of a problem that is too large for `make_solver`; None for any other."""
