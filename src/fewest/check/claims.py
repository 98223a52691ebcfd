"""What the claims about every kind of game share. docs/internals/proofs.md gives the rules."""

from abc import ABC, abstractmethod
from collections.abc import Hashable

from fewest.files.proof import ProofRecord, format_bound
from fewest.model.game import Guess
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.state import Cap, State
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Value
from fewest.util.wording import quote


class EarlierLineError(InputError):
    """A line that was taken for later has failed. `place` counts the lines taken before it."""

    def __init__(self, place: int, cause: object) -> None:
        super().__init__(str(cause))
        self.place = place


class Claims(ABC):
    """The claims that have been checked so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, problem.rules
        self.has_unit_costs = self.rules.unit_costs
        self._bounds: dict[Hashable, dict[Cap, Value]] = {}  # by position, then guesses left

    @abstractmethod
    def add(self, record: ProofRecord) -> None:
        """Raises InputError unless the record follows from those before it, or is left for later."""

    def catch_up(self) -> None:  # noqa: B027
        """Checks whatever was left for later."""

    @abstractmethod
    def get_bound(self, state: State) -> Value:
        """What the state is known to cost at least."""

    def recall(self, key: Hashable, left: Cap) -> Value:
        """The best claim that applies. Fewer guesses never make a position cheaper."""
        by_cap = self._bounds.get(key)
        if not by_cap:
            return 0
        return max((lower for cap, lower in by_cap.items() if cap >= left), default=0)

    def require_news(self, key: Hashable, left: Cap, lower: Value) -> None:
        if self._bounds.get(key, {}).get(left, 0) >= lower:
            raise InputError("it claims nothing new")

    def remember(self, key: Hashable, left: Cap, lower: Value) -> None:
        self._bounds.setdefault(key, {})[left] = lower

    def conclude(self) -> Value:
        """What the claims show of the whole problem."""
        problem, state = self.problem, self.problem.state
        if problem.has_first and state.left == 0:
            return problem.forfeit(state.position)
        shown = (
            self.bound_guess(state, problem.first) if problem.has_first else self.get_bound(state)
        )
        counts_guesses = problem.objective == WORST and self.has_unit_costs
        return INFINITY if counts_guesses and shown > state.left else shown

    def bound_guess(self, state: State, guess: Guess) -> Value:
        """What the state is known to cost at least, if this guess comes next."""
        parts = self.rules.parts(state.position, guess).values()
        rest = self.problem.objective.combine(self.get_bound(state.after(part)) for part in parts)
        return self.problem.charge(state.position, guess) + rest

    def unrefuted_error(self, guess: Guess, shown: Value, lower: Value) -> InputError:
        label = quote(self.problem.game.label(guess))
        return InputError(
            f"it claims {format_bound(lower)}, but for the guess {label} "
            f"the lines before it show only {format_bound(shown)}"
        )
