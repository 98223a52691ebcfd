"""What the claims about every kind of game share. docs/proofs.md gives the rules."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from fewest.core.game import Guess
from fewest.core.problem import Problem
from fewest.core.state import Cap, State
from fewest.files.proof import ProofRecord
from fewest.util.errors import InputError
from fewest.util.numbers import Exact, Value, format_exact, make_exact
from fewest.util.wording import quote


class Claims(ABC):
    """The claims that have been checked so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules
        self._bounds: dict[Hashable, dict[Cap, Exact]] = {}  # by position, then guesses left

    @abstractmethod
    def add(self, record: ProofRecord) -> None:
        """Raises InputError unless the record follows from those before it."""

    @abstractmethod
    def get_bound(self, state: State) -> Value:
        """What the state is known to cost at least."""

    def recall(self, key: Hashable, left: Cap) -> Exact:
        """The best claim that applies. Fewer guesses never make a position cheaper."""
        by_cap = self._bounds.get(key)
        if not by_cap:
            return 0
        return max((lower for cap, lower in by_cap.items() if cap >= left), default=0)

    def remember(self, key: Hashable, left: Cap, lower: Exact) -> None:
        by_cap = self._bounds.setdefault(key, {})
        if by_cap.get(left, 0) >= lower:
            raise InputError("it claims nothing new")
        by_cap[left] = lower

    def conclude(self) -> Value:
        """What the claims show of the whole problem."""
        problem, state = self.problem, self.problem.state
        if not problem.has_first:
            return self.get_bound(state)
        if state.left == 0:
            return problem.forfeit(state.position)
        return self.bound_guess(state, problem.first)

    def bound_guess(self, state: State, guess: Guess) -> Value:
        """What the state is known to cost at least, if this guess comes next."""
        parts = self.rules.parts(state.position, guess).values()
        rest = self.problem.objective.combine(self.get_bound(state.after(part)) for part in parts)
        return self.problem.charge(state.position, guess) + rest

    def unrefuted_error(self, guess: Guess, shown: Value, lower: Exact) -> InputError:
        label = quote(self.problem.game.label(guess))
        return InputError(
            f"it claims {format_exact(lower)}, but for the guess {label} "
            f"the lines before it show only {format_exact(make_exact(shown))}"
        )
