"""What the writers and the checker of proofs agree on. docs/proofs.md is the specification."""

import json
from typing import NamedTuple

from fewest.model.game import Position
from fewest.model.numbers import NEVER, Value
from fewest.model.problem import Problem


class Goal(NamedTuple):
    """The position, with so many guesses left, costs at least this."""

    position: Position
    left: int | None
    value: Value
    moves: tuple[tuple[str, str], ...] = ()  # that lead to it from the problem's position


def evident_bound(problem: Problem, position: Position, left: int | None) -> Value:
    """What a position game's position costs at least, without any claim."""
    arena = problem.arena
    if arena.ended(position):
        return 0
    if left is not None and left <= 0:
        return NEVER
    if not arena.unit_costs:
        return 0
    return arena.weight(position) if problem.average else 1


def proof_line(**fields: object) -> str:
    given = {key: value for key, value in fields.items() if value is not None}
    return json.dumps(given, separators=(",", ":")) + "\n"
