"""What the claims about every kind of game share, and the counting rule."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from fewest.model.game import Guess
from fewest.model.objective import WORST
from fewest.model.problem import NO_CAP, Cap, Problem, State
from fewest.model.proof_file import ProofRecord, format_bound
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


def list_rooms(
    count: int, branches: int, must_guess: bool, left: Cap = NO_CAP, limits: Sequence[int] = ()
) -> list[int]:
    """How many targets fit within 0, 1, 2... guesses, until all do or no more can.

    A tree with b branches at a node has only so much room. A secret that must be guessed takes a
    node, and a target that need only be known takes a leaf. `limits` may allow less, for 2, 3...
    guesses.
    """
    own_node = 1 if must_guess else 0
    rooms = [1 - own_node]
    while rooms[-1] < count and len(rooms) <= left:
        room = own_node + rooms[-1] * branches
        if 2 <= len(rooms) < 2 + len(limits):
            room = min(room, limits[len(rooms) - 2])
        if room <= rooms[-1]:
            break
        rooms.append(room)
    return rooms


def count_floor(
    objective: str,
    weights: Sequence[int],
    branches: int,
    must_guess: bool,
    left: Cap,
    limits: Sequence[int] = (),
) -> Value:
    """What targets of these weights cost at least, if each guess costs 1."""
    count, lightest_first = len(weights), sorted(weights)
    *shallower, room = list_rooms(count, branches, must_guess, left, limits)
    if objective == "losses":
        won = room if must_guess or room >= count else room - 1  # lost targets need a leaf too
        return sum(lightest_first[: max(count - won, 0)])
    if room < count:
        return INFINITY
    if objective == "worst":
        return len(shallower)
    if objective == "size":  # a step wins one secret, or adds b - 1 leaves
        return count if must_guess else count - 1 and (count - 2) // (branches - 1) + 1
    if must_guess:  # those that do not fit so far pay for one more guess
        return sum(sum(lightest_first[: count - each]) for each in shallower)
    return _find_huffman_total(lightest_first, branches)


def _find_huffman_total(heap: list[int], branches: int) -> int:
    total = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range((len(heap) - 2) % (branches - 1) + 2))
        heapq.heappush(heap, merged)
        total += merged
    return total
