"""What a position game's positions cost at least, before any search or any claim of a proof."""

import math
from typing import cast

from fewest.model.game import Position, PositionGame
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.rules import Rules
from fewest.model.state import State
from fewest.model.table_rules import TableRules
from fewest.util.arguments import require_amount
from fewest.util.numbers import INFINITY, Value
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
