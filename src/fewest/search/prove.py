"""Writes a proof: a pass of its own, once the optimum is known."""

from fewest.formats.proof_file import proof_writer
from fewest.games.registry import setting_of
from fewest.model.claims import Goal, assumptions
from fewest.model.numbers import Exact
from fewest.model.problem import one_fewer
from fewest.model.reading import PathLike
from fewest.model.solver import Solver


def write_proof(solver: Solver, optimum: Exact, path: PathLike) -> None:
    with proof_writer(
        path, setting_of(solver.problem), optimum, assumptions(solver.problem)
    ) as write:
        solver.claims([goal for goal in _goals(solver, optimum) if goal.value > 0], write)


def _goals(solver: Solver, optimum: Exact) -> list[Goal]:
    """The claims from which the header's bound follows."""
    problem = solver.problem
    if not problem.first:
        return [Goal(problem.position, problem.left, optimum)]
    game, guess, left = problem.game, problem.first[0], one_fewer(problem.left)
    parts = problem.arena.parts(problem.position, guess)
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
