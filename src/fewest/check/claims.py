"""What the claims about every kind of game share. docs/proofs.md gives the rules."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from fewest.formats.proof_file import Line
from fewest.model.errors import InputError, quote
from fewest.model.game import Guess, Position
from fewest.model.numbers import NEVER, Exact, Value, exact, spell
from fewest.model.problem import Problem, one_fewer


class Claims(ABC):
    """The claims that have been checked so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.arena = problem, problem.arena
        self.bounds: dict[Hashable, dict[Value, Exact]] = {}  # by position, then guesses left

    @abstractmethod
    def add(self, line: Line) -> None:
        """Raises InputError unless the line follows from those before it."""

    @abstractmethod
    def known(self, position: Position, left: int | None) -> Value: ...

    def recall(self, key: Hashable, left: int | None) -> Exact:
        """Fewer guesses never make a position cheaper."""
        found = self.bounds.get(key)
        most = NEVER if left is None else left
        return max((v for had, v in found.items() if had >= most), default=0) if found else 0

    def record(self, key: Hashable, left: int | None, lower: Exact) -> None:
        found = self.bounds.setdefault(key, {})
        if found.get(had := NEVER if left is None else left, 0) >= lower:
            raise InputError("it claims nothing new")
        found[had] = lower

    def unrefuted(self, guess: Guess, shown: Value, lower: Exact) -> InputError:
        return InputError(
            f"it claims {spell(lower)}, but for the guess {quote(self.problem.game.label(guess))} "
            f"the lines before it show only {spell(exact(shown))}"
        )

    def conclusion(self) -> Value:
        problem = self.problem
        if not problem.first:
            return self.known(problem.position, problem.left)
        if problem.left == 0:
            return NEVER
        parts = self.arena.parts(problem.position, problem.first[0]).values()
        rest = problem.combine(self.known(part, one_fewer(problem.left)) for part in parts)
        return problem.charge(problem.position, problem.first[0]) + rest
