"""An oracle that holds no secret, and gives the reply that is worst for the player."""

from fractions import Fraction
from functools import partial

from fewest.model.game import Guess, Position, Reply
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.rules import Parts
from fewest.model.state import NO_CAP, State
from fewest.play.analyst import Analyst, attempt
from fewest.play.oracles import PositionOracle, cache_parts
from fewest.util.deadline import make_deadline
from fewest.util.numbers import INFINITY, Value


class Adversary(PositionOracle):
    """Where the search does not finish within `seconds`, it keeps the most candidates instead."""

    def __init__(self, problem: Problem, analyst: Analyst, seconds: float | None) -> None:
        super().__init__(problem, self._pick_worst, cache_parts(problem.rules))
        self._analyst, self._seconds = analyst, seconds
        self._left = problem.state.left

    def _pick_worst(self, position: Position, guess: Guess, parts: Parts) -> Reply:
        replies = list(parts)
        if len(replies) > 1:
            search = partial(self._find_hardest, State(position, self._left), guess, parts)
            hardest = attempt(make_deadline(self._seconds), search)
            self.has_estimated |= hardest is None
            replies = hardest or replies
        self._left -= 1
        return max(replies, key=lambda reply: self._rate_part(parts[reply]))

    def _rate_part(self, part: Position) -> tuple[bool, int]:
        return not self.rules.has_ended(part), self.rules.count(part)

    def _find_hardest(self, state: State, guess: Guess, parts: Parts) -> list[Reply]:
        analyst = self._analyst
        solver = analyst.open_solver(state.position)
        if analyst.objective == WORST and (state.left == NO_CAP or solver.unit_costs):
            # Where the value is the number of guesses, the highest breaks any cap that one breaks.
            return analyst.find_worst_replies(State(state.position), guess)
        values = {reply: self._value_part(state.after(part)) for reply, part in parts.items()}
        lost = [reply for reply, value in values.items() if value == INFINITY]
        if lost and state.left != NO_CAP:  # a lost game still has values without the cap
            values = {reply: self._value_part(State(parts[reply])) for reply in lost}
        highest = max(values.values())
        return [reply for reply, value in values.items() if value == highest]

    def _value_part(self, state: State) -> Value:
        """Where weights count, the part's mean: its average, or its chance of a loss."""
        value = self._analyst.find_value(state)
        if self._analyst.objective.is_weighted and value != INFINITY:
            return Fraction(value) / (self.rules.weight(state.position) or 1)
        return value
