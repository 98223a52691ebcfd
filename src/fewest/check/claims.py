"""What the claims about every kind of game share. docs/proofs.md gives the rules."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from fewest.core.game import Guess, Position
from fewest.core.problem import Problem, one_fewer
from fewest.files.proof import ProofRecord
from fewest.util.errors import InputError, quote
from fewest.util.numbers import INFINITY, Exact, Value, format_exact, make_exact


class Claims(ABC):
    """The claims that have been checked so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules
        self.bounds: dict[Hashable, dict[Value, Exact]] = {}  # by position, then guesses left

    @abstractmethod
    def add(self, line: ProofRecord) -> None:
        """Raises InputError unless the line follows from those before it."""

    @abstractmethod
    def known(self, position: Position, left: int | None) -> Value: ...

    def recall(self, key: Hashable, left: int | None) -> Exact:
        """Fewer guesses never make a position cheaper."""
        found = self.bounds.get(key)
        most = INFINITY if left is None else left
        return max((v for had, v in found.items() if had >= most), default=0) if found else 0

    def record(self, key: Hashable, left: int | None, lower: Exact) -> None:
        found = self.bounds.setdefault(key, {})
        if found.get(had := INFINITY if left is None else left, 0) >= lower:
            raise InputError("it claims nothing new")
        found[had] = lower

    def unrefuted(self, guess: Guess, shown: Value, lower: Exact) -> InputError:
        return InputError(
            f"it claims {format_exact(lower)}, but for the guess {quote(self.problem.game.label(guess))} "
            f"the lines before it show only {format_exact(make_exact(shown))}"
        )

    def conclusion(self) -> Value:
        problem = self.problem
        if not problem.first:
            return self.known(problem.position, problem.left)
        if problem.left == 0:
            return INFINITY
        parts = self.rules.parts(problem.position, problem.first[0]).values()
        rest = problem.combine(self.known(part, one_fewer(problem.left)) for part in parts)
        return problem.charge(problem.position, problem.first[0]) + rest
