"""Confirms a position game's saved bounds from its rules, when nothing else vouches for them."""

from typing import NamedTuple

from fewest.core.evident import find_evident_bound
from fewest.core.problem import Problem, one_fewer
from fewest.solvers.memo.memo import MemoEntry
from fewest.solvers.memo.solver import MemoSolver
from fewest.util.numbers import INFINITY, Value


class Confirmed(NamedTuple):
    memory: bytes
    lower: Value  # of the problem


def recheck(problem: Problem, memory: bytes) -> Confirmed | None:
    """Each position's bounds must follow from those of its parts. None if any do not."""
    solver = MemoSolver(problem)
    solver.restore(memory)
    memo = solver.memo
    lower: Value
    if problem.first and problem.left != 0:
        parts = problem.rules.parts(problem.position, problem.first[0]).values()
        waiting = [memo.spot(part, one_fewer(problem.left)) for part in parts]
        lower = problem.charge(problem.position, problem.first[0])
        lower += problem.combine(part.lower for part in waiting)
    else:
        waiting = [memo.spot(problem.position, problem.left)]
        lower = waiting[0].lower
    checked = set()
    while waiting:
        spot = waiting.pop()
        if (spot.position, spot.left) in checked or problem.rules.ended(spot.position):
            continue
        checked.add((spot.position, spot.left))
        grounds = _find_grounds(solver, spot)
        if grounds is None:
            return None
        waiting += grounds
        memo.note(spot)
    memo.restored = {}  # what was not reached was not checked
    return Confirmed(memo.memory(len(checked)), lower)


def _find_grounds(solver: MemoSolver, spot: MemoEntry) -> set[MemoEntry] | None:
    """The parts whose bounds imply the position's, or None if they do not."""
    problem = solver.problem
    lower_is_evident = spot.lower <= find_evident_bound(problem, spot.position, spot.left)
    upper_is_met = spot.upper == INFINITY
    grounds: set[MemoEntry] = set()
    if lower_is_evident and upper_is_met:
        return grounds
    for move in solver.list_moves(spot):
        floor = move.charge + problem.combine(part.lower for part in move.parts)
        if floor < spot.lower and not lower_is_evident:
            return None
        grounds.update(move.parts)
        if move.charge + problem.combine(part.upper for part in move.parts) <= spot.upper:
            upper_is_met = True
        if lower_is_evident and upper_is_met:
            break
    return grounds if upper_is_met else None
