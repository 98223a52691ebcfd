"""Picks the search that suits a game."""

from fewest.core.game import TableGame
from fewest.core.problem import Problem, require_int
from fewest.core.solver import Solver
from fewest.solvers.kernel.solver import KernelSolver
from fewest.solvers.memo.solver import MemoSolver
from fewest.util.resources import count_usable_cores

MAX_THREADS = 1024


def count_threads(given: int | None) -> int:
    return count_usable_cores() if given is None else require_int("threads", given, 1, MAX_THREADS)


def make_solver(problem: Problem, threads: int | None = None) -> Solver:
    threads = count_threads(threads)
    if solver := problem.game._solver(problem):
        return solver
    if isinstance(problem.game, TableGame):
        return KernelSolver(problem, threads)
    return MemoSolver(problem)
