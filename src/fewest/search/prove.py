"""Writes a proof: a pass of its own, once the optimum is known."""

from fewest.core.evident_bounds import list_assumptions
from fewest.core.notation import label_move
from fewest.core.solver import Goal, Solver
from fewest.files.proof import writing_proof
from fewest.games.registry import make_spec
from fewest.solvers.values import find_value, find_worst_replies
from fewest.util.arguments import PathLike
from fewest.util.numbers import Exact


def write_proof(solver: Solver, optimum: Exact, path: PathLike) -> None:
    problem = solver.problem
    with writing_proof(path, make_spec(problem), optimum, list_assumptions(problem)) as write:
        solver.prove([goal for goal in _list_goals(solver, optimum) if goal.value > 0], write)


def _list_goals(solver: Solver, optimum: Exact) -> list[Goal]:
    """The claims from which the header's bound follows."""
    problem = solver.problem
    state, guess = problem.state, problem.first
    if not problem.has_first:
        return [Goal(state, optimum)]
    parts = problem.rules.parts(state.position, guess)
    if problem.objective.is_additive:
        replies = list(parts)
    else:
        replies = find_worst_replies(solver, state, guess)[:1]
    goals = []
    for reply in replies:
        after, move = state.after(parts[reply]), label_move(problem.game, guess, reply)
        goals.append(Goal(after, find_value(solver, after), (move,)))
    return goals
