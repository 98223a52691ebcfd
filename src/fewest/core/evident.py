"""What the writers and the checker of proofs agree on. docs/proofs.md is the specification."""

import json
import math
from typing import NamedTuple

from fewest.core.game import Position, PositionGame
from fewest.core.problem import Problem
from fewest.core.rules import require_amount
from fewest.util.errors import quote
from fewest.util.numbers import INFINITY, Value


class Goal(NamedTuple):
    """The position, with so many guesses left, costs at least this."""

    position: Position
    left: int | None
    value: Value
    moves: tuple[tuple[str, str], ...] = ()  # that lead to it from the problem's position


def find_evident_bound(problem: Problem, position: Position, left: int | None) -> Value:
    """What a position game's position costs at least, without any claim."""
    rules = problem.rules
    if rules.ended(position):
        return 0
    if left is not None and left <= 0:
        return INFINITY
    if problem.average:
        return rules.weight(position) if rules.unit_costs else 0
    least: Value = 1 if rules.unit_costs else 0
    if list_assumptions(problem):
        claimed = problem.game.lower_bound(position)  # type: ignore[attr-defined]
        if claimed == INFINITY:
            return INFINITY
        claimed = require_amount(claimed, lambda: f"the lower bound of {quote(position)}")
        least = max(least, math.ceil(claimed) if rules.unit_costs else claimed)
    return least


def list_assumptions(problem: Problem) -> list[str]:
    """What the search and the checker take on trust from the game's author."""
    own = getattr(type(problem.game), "lower_bound", PositionGame.lower_bound)
    trusted = isinstance(problem.game, PositionGame) and own is not PositionGame.lower_bound
    return [f"{type(problem.game).__name__}.lower_bound"] if trusted and not problem.average else []


def proof_line(**fields: object) -> str:
    given = {key: value for key, value in fields.items() if value is not None}
    return json.dumps(given, separators=(",", ":")) + "\n"
