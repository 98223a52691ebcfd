"""Picks the solver that suits a problem."""

from fewest.model.extras import get_extra
from fewest.model.problem import Problem
from fewest.model.solver import Analysis, HasSolver, Solver
from fewest.model.table_rules import TableRules
from fewest.solvers.kernel.solver import KernelSolver
from fewest.solvers.memo.solver import MemoSolver
from fewest.solvers.overlaps.solver import OverlapSolver, suits_overlap_solver
from fewest.util.resources import count_threads


def make_solver(problem: Problem, threads: int | None = None) -> Solver:
    """Raises TooLargeError for a problem that cannot be searched here."""
    threads = count_threads(threads)
    game = get_extra(problem.game, HasSolver)
    own_solver = game.make_solver(problem) if game else None
    if own_solver:
        return own_solver
    if suits_overlap_solver(problem):
        return OverlapSolver(problem, threads)
    return KernelSolver(problem, threads) if suits_kernel(problem) else MemoSolver(problem)


def suits_kernel(problem: Problem) -> bool:
    """The kernel takes it for granted that play can go on to the end from past the cap."""
    rules = problem.rules
    return isinstance(rules, TableRules) and (
        problem.objective.has_strict_cap or not rules.has_dead_ends
    )


def analyse_without_search(problem: Problem) -> Analysis | None:
    """What the game itself knows of a problem that is too large to search; None for any other."""
    game = get_extra(problem.game, HasSolver)
    return game.analyse_without_search(problem) if game else None
