"""What a static search needs to know of a game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewest.matrix.tabulate import Indices, Matrix
from fewest.model.game import Guess
from fewest.model.problem import Problem
from fewest.solvers.kernel import _core
from fewest.util.deadline import watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import Exact


class Sheet(NamedTuple):
    """The conflicts for the kernel: pairs of rows that share a part and differ in target."""

    table: Matrix
    replies: int
    columns: Indices  # the guesses' numbers
    parts: Sequence[int]  # by row, after any fixed first guess
    targets: Sequence[int]  # by row
    symmetries: Sequence[Sequence[int]] = ()  # on the columns; they keep any fixed first guess


class Conflicts(ABC):
    """A conflict is a few candidates with which the game cannot end, so a list must split them.

    Guesses are known by their numbers. A fixed first guess is taken as made, and is in no list.
    """

    sheets_are_whole = True  # or else a sheet has only the conflicts that `find` has given so far

    def __init__(self, problem: Problem, guesses: Sequence[Guess]) -> None:
        self.problem, self.guesses = problem, guesses
        self.chance = np.random.default_rng(0)
        self.costs, self.scale = self._scale_costs()

    @abstractmethod
    def find(self, chosen: list[int]) -> Sequence[Any]:
        """Some of the conflicts that the guesses leave. None, only if they settle the game."""

    @abstractmethod
    def mark(self, conflicts: Sequence[Any], numbers: Indices) -> NDArray[np.bool_]:
        """Whether each guess (a column) splits each conflict (a row)."""

    @abstractmethod
    def rate(self, conflicts: Sequence[Any]) -> tuple[Indices, Indices]:
        """Some guesses, not all useless, and how many of the conflicts each splits."""

    @abstractmethod
    def make_sheet(self) -> Sheet:
        """It has every guess."""

    def _scale_costs(self) -> tuple[NDArray[np.int64], Exact]:
        """The kernel counts in whole numbers, each worth 1 / scale."""
        rules = self.problem.rules
        if rules.unit_costs:
            return np.ones(len(self.guesses), np.int64), 1
        costs = [rules.cost(guess) for guess in watch_items(self.guesses, "listing the costs")]
        divisor = math.gcd(*(cost.numerator for cost in costs)) or 1
        scale = Fraction(math.lcm(*(cost.denominator for cost in costs)), divisor)
        if sum(costs) * scale >= _core.NEVER:
            raise InputError("the costs have too many digits to add up exactly; round them")
        return np.array([int(cost * scale) for cost in costs], np.int64), scale
