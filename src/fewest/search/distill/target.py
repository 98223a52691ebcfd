"""What a distilled strategy must achieve, and where its rule achieves that alone."""

from copy import copy
from typing import NamedTuple

from fewest.greedy.player import GreedyPlayer
from fewest.model.game import Guess, Position, Reply
from fewest.model.problem import ANY_GUESS
from fewest.model.state import NO_CAP, State
from fewest.solvers.planner.plan import NO_PLAN, Plan
from fewest.util.deadline import check_deadline
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion


class Place(NamedTuple):
    state: State
    allowance: Value  # what a worst case may still spend. A sum must instead be optimal everywhere


class Target:
    def __init__(self, player: GreedyPlayer, allowance: Value) -> None:
        self.player, self.problem, self.rules = player, player.problem, player.rules
        self.start = Place(self.problem.state, allowance)
        self._plans: dict[State, Plan] = {}

    def with_allowance(self, allowance: Value) -> "Target":
        """It shares what is known of the rule."""
        other = copy(self)
        other.start = Place(self.problem.state, allowance)
        return other

    def split(self, place: Place, guess: Guess) -> dict[Reply, Place]:
        allowance = place.allowance - self.rules.cost(guess)
        parts = self._split(place.state, guess)
        return {reply: Place(state, allowance) for reply, state in parts.items()}

    def follow_rule(self, state: State) -> Plan:
        """The rule with no exception; NO_PLAN if that breaks the cap, or never ends the game."""
        return run_recursion(self._follow_rule(state, set()))

    def join(self, state: State, guess: Guess, parts: dict[Reply, Plan]) -> Plan:
        """The plan that makes a guess, and then follows the plans for its parts."""
        problem, position = self.problem, state.position
        rest = problem.objective.combine(plan.value for plan in parts.values())
        if rest == INFINITY:
            return NO_PLAN
        if state.left == 0:
            return Plan(problem.forfeit(position), guess, parts)
        return Plan(problem.charge(position, guess) + rest, guess, parts)

    def _split(self, state: State, guess: Guess) -> dict[Reply, State]:
        """Past a cap that is not strict, there is no cap."""
        left = state.left - 1 if state.left else NO_CAP
        parts = self.rules.parts(state.position, guess)
        return {reply: State(part, left) for reply, part in parts.items()}

    def _follow_rule(self, state: State, line: set[Position]) -> Recursion[Plan]:
        position = state.position
        if state in self._plans:
            return self._plans[state]
        if self.rules.has_ended(position):
            return self._plans.setdefault(state, Plan(0))
        is_out = state.left == 0 and self.problem.objective.has_strict_cap
        guess = ANY_GUESS if is_out or position in line else self.player.find_guess(position)
        if guess is ANY_GUESS:
            return NO_PLAN
        check_deadline("playing the rule")
        line.add(position)
        parts = {}
        for reply, part in self._split(state, guess).items():
            parts[reply] = yield self._follow_rule(part, line)
            if parts[reply] is NO_PLAN:
                break
        line.remove(position)
        return self._plans.setdefault(state, self.join(state, guess, parts))


def is_within(plan: Plan, limit: Value) -> bool:
    return plan is not NO_PLAN and plan.value <= limit
