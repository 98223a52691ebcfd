"""Confirms a position game's saved bounds from its rules, when nothing else vouches for them."""

from typing import NamedTuple

from fewest.model.evident_bounds import find_evident_bound
from fewest.model.problem import Problem
from fewest.solvers.memo.memo import MemoEntry, MemoMove
from fewest.solvers.memo.solver import MemoSolver
from fewest.util.numbers import INFINITY, Value


class Confirmed(NamedTuple):
    cache: bytes = b""
    lower: Value = 0  # of the problem


def recheck_cache(problem: Problem, cache: bytes) -> Confirmed:
    """Each state's bounds must follow from those of its parts. If any do not, nothing is kept."""
    solver = MemoSolver(problem)
    solver.load(cache)
    memo, state = solver.memo, problem.state
    lower: Value
    if problem.has_first and state.left != 0:
        parts = problem.rules.parts(state.position, problem.first).values()
        waiting = [memo.look_up(state.after(part)) for part in parts]
        rest = problem.objective.combine(part.lower for part in waiting)
        lower = problem.charge(state.position, problem.first) + rest
    else:
        waiting = [memo.look_up(state)]
        lower = waiting[0].lower
    checked = set()
    while waiting:
        entry = waiting.pop()
        if entry.state in checked or problem.rules.has_ended(entry.state.position):
            continue
        checked.add(entry.state)
        grounds = _find_grounds(solver, entry)
        if grounds is None:
            return Confirmed()
        waiting += grounds
        memo.mark_searched(entry)
    memo.loaded = {}  # what was not reached was not checked
    return Confirmed(memo.dump(len(checked)), lower)


def _find_grounds(solver: MemoSolver, entry: MemoEntry) -> set[MemoEntry] | None:
    """The parts whose bounds imply the entry's, or None if they do not."""
    problem = solver.problem
    lower_is_evident = entry.lower <= find_evident_bound(problem, entry.state)
    upper_is_met = entry.upper == INFINITY
    grounds: set[MemoEntry] = set()
    if lower_is_evident and upper_is_met:
        return grounds
    for move in solver.list_moves(entry):
        if not lower_is_evident:
            if solver.bound_move(move) < entry.lower:
                return None
            is_additive = problem.objective.is_additive
            grounds.update(move.parts if is_additive else [_find_refutation(entry, move)])
        upper = move.charge + problem.objective.combine(part.upper for part in move.parts)
        if not upper_is_met and upper <= entry.upper:
            grounds.update(move.parts)
            upper_is_met = True
        if lower_is_evident and upper_is_met:
            break
    return grounds if upper_is_met else None


def _find_refutation(entry: MemoEntry, move: MemoMove) -> MemoEntry:
    """One part is enough for a worst case, and the smallest is the quickest to check."""
    return next(part for part in reversed(move.parts) if move.charge + part.lower >= entry.lower)
