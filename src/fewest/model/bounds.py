"""What is known of a position before any search: what it costs at least, and whether it can end."""

import math
from typing import cast

from fewest.model.game import Position, PositionGame
from fewest.model.objective import WORST
from fewest.model.problem import Problem, State
from fewest.model.rules import Rules
from fewest.model.table_rules import TableRules
from fewest.util.arguments import require_amount
from fewest.util.deadline import check_deadline
from fewest.util.numbers import INFINITY, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import quote


def find_evident_bound(problem: Problem, state: State) -> Value:
    rules = problem.rules
    if rules.has_ended(state.position):
        return 0
    if state.left <= 0:
        return problem.forfeit(state.position)
    one_guess = problem.objective.find_least_value(rules, state.position)
    if not _trusts_author(problem):
        return one_guess
    return max(one_guess, _ask_author(rules, state.position))


def list_trusted_bounds(problem: Problem) -> list[str]:
    """What the search and the checker take on trust from the game's author."""
    return [f"{type(problem.game).__name__}.lower_bound"] if _trusts_author(problem) else []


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
