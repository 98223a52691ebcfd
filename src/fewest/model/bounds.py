"""What is known of a position before any search: what it costs at least, and whether it can end."""

import math
from functools import lru_cache
from typing import cast

from fewest.model.game import Position, PositionGame, is_inherited
from fewest.model.objective import AVERAGE, LOSSES, SIZE, WORST
from fewest.model.problem import Cap, Problem, State
from fewest.model.rules import Rules
from fewest.model.table_rules import TableRules
from fewest.util.arguments import require_amount
from fewest.util.deadline import check_deadline
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import quote


def find_evident_bound(problem: Problem, state: State) -> Value:
    rules, position = problem.rules, state.position
    return 0 if rules.has_ended(position) else find_floor(problem, state, rules.count(position))


def find_floor(problem: Problem, state: State, count: int) -> Value:
    """The same, where the game goes on and the candidates have been counted."""
    rules = problem.rules
    if state.left <= 0:
        return problem.forfeit(state.position)
    floor: Value = problem.objective.find_least_value(rules, state.position)
    if _trusts_author(problem):
        floor = max(floor, _ask_author(rules, state.position))
    if rules.branches and count > 1:
        floor = max(floor, _count_endings(problem, count, rules.branches, state.left))
    return floor


def _count_endings(problem: Problem, count: int, branches: int, left: Cap) -> Value:
    """Each candidate needs a leaf of its own. Costs and weights are too many to know the least of."""
    objective, depth = problem.objective, find_least_depth(count, branches, False)
    weighs_alike = is_inherited(problem.game, PositionGame.weight)
    if objective == LOSSES:  # lost candidates need a leaf too
        return count - branches ** int(left) + 1 if depth > left and weighs_alike else 0
    if depth > left or depth == INFINITY:
        return INFINITY
    if objective == SIZE:
        return (count - 2) // (branches - 1) + 1
    if objective == WORST and problem.rules.unit_costs:
        return depth
    if objective == AVERAGE and problem.rules.unit_costs and weighs_alike:
        spare: int = (
            branches ** int(depth) - count
        )  # leaves; b - 1 of them lift a candidate a level
        return count * depth - spare // (branches - 1)
    return 0


@lru_cache(maxsize=1 << 16)
def find_least_depth(count: int, branches: int, must_guess: bool) -> Value:
    """A secret that must be guessed takes a node of the tree. One that need only be known takes a leaf."""
    own_node = 1 if must_guess else 0
    depth, room = 0, 0 if must_guess else 1
    while room < count:
        grown = own_node + room * branches
        if grown <= room:
            return INFINITY
        depth, room = depth + 1, grown
    return depth


def limit_to_proved(problem: Problem, lower: Value) -> Value:
    """A search's lower bound is only for the guesses that the game lists, which may not be all."""
    rules, state = problem.rules, problem.state
    if not rules.is_partial:
        return lower
    evident = find_evident_bound(problem, state)
    if problem.has_first and state.left > 0:
        parts = rules.parts(state.position, problem.first).values()
        rest = [find_evident_bound(problem, state.after(part)) for part in parts]
        evident = problem.charge(state.position, problem.first) + problem.objective.combine(rest)
    return min(lower, evident)


def list_trusted_bounds(problem: Problem) -> list[str]:
    """What the search and the checker take on trust from the game's author."""
    is_trusted = {"lower_bound": _trusts_author(problem), "replies": problem.rules.branches}
    return [f"{type(problem.game).__name__}.{name}" for name in is_trusted if is_trusted[name]]


def list_assumptions(problem: Problem) -> list[str]:
    """All that a search's lower bound rests on, besides the rules of the game."""
    rules, assumptions = problem.rules, list_trusted_bounds(problem)
    if isinstance(rules, TableRules) and rules.has_unchecked_table(problem.position):
        assumptions.append("table() agrees with reply()")
    return assumptions + rules.list_roundings()


def _trusts_author(problem: Problem) -> bool:
    game = problem.game
    has_bound = (
        isinstance(game, PositionGame) and type(game).lower_bound is not PositionGame.lower_bound
    )
    return has_bound and problem.objective == WORST


def _ask_author(rules: Rules, position: Position) -> Value:
    claimed = cast("PositionGame", rules.game).lower_bound(position)
    if claimed == INFINITY:
        return INFINITY
    bound = require_amount(claimed, lambda: f"the lower bound of {quote(position)}")
    return math.ceil(bound) if rules.unit_costs else bound


class EndingFinder:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._can_end: set[Position] = set()
        self._stuck: set[Position] = set()

    def can_end(self, position: Position) -> bool:
        """A pass takes a position that it has seen to be stuck, so it repeats while it finds more."""
        if not self._rules.has_dead_ends:
            return True
        while True:
            known = len(self._can_end)
            seen: set[Position] = set()
            if run_recursion(self._visit(position, seen)):
                return True
            if len(self._can_end) == known:
                self._stuck |= seen
                return False

    def _visit(self, position: Position, seen: set[Position]) -> Recursion[bool]:
        rules = self._rules
        if position in self._can_end or rules.has_ended(position):
            return True
        if position in seen or position in self._stuck:
            return False
        seen.add(position)
        check_deadline("checking that the game can end")
        for guess in rules.guesses(position):
            for part in sorted(rules.parts(position, guess).values(), key=rules.count):
                if not (yield self._visit(part, seen)):
                    break
            else:
                self._can_end.add(position)
                return True
        return False
