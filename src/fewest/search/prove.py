"""Writes a proof: a pass of its own, once the optimum is known."""

from fewest.core.evident import Goal, list_assumptions
from fewest.core.problem import one_fewer
from fewest.core.solver import Solver
from fewest.files.proof import proof_writer
from fewest.files.reading import PathLike
from fewest.games.registry import make_spec
from fewest.util.numbers import Exact


def write_proof(solver: Solver, optimum: Exact, path: PathLike) -> None:
    with proof_writer(
        path, make_spec(solver.problem), optimum, list_assumptions(solver.problem)
    ) as write:
        solver.claims([goal for goal in _goals(solver, optimum) if goal.value > 0], write)


def _goals(solver: Solver, optimum: Exact) -> list[Goal]:
    """The claims from which the header's bound follows."""
    problem = solver.problem
    if not problem.first:
        return [Goal(problem.position, problem.left, optimum)]
    game, guess, left = problem.game, problem.first[0], one_fewer(problem.left)
    parts = problem.rules.parts(problem.position, guess)
    replies = (
        list(parts)
        if problem.average
        else solver.worst_replies(problem.position, guess, problem.left)[:1]
    )
    return [
        Goal(
            parts[r],
            left,
            solver.value(parts[r], left),
            ((game.label(guess), game.reply_label(r)),),
        )
        for r in replies
    ]
