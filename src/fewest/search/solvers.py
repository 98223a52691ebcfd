"""Which solver suits a problem, and what it will take to make one."""

from functools import cache
from typing import NamedTuple

from fewest.model.extras import get_structure
from fewest.model.game import Position
from fewest.model.objective import AVERAGE
from fewest.model.problem import Problem
from fewest.model.replies import ReplySource
from fewest.model.solver import (
    Analysis,
    OwnMethods,
    Solver,
    find_optimum,
)
from fewest.model.table_rules import TableRules
from fewest.model.tree import Policy, Sequel
from fewest.model.variants.rules import VariantRules
from fewest.search.kernel import KernelSolver, suits_kernel
from fewest.util.numbers import INFINITY
from fewest.util.resources import count_threads

MAX_PROMPT = 0.25  # seconds; a solver that takes longer to make waits for the first strategy
SECONDS_PER_GUESS = 3e-7  # to hand a guess to the kernel
SECONDS_PER_LISTED_GUESS = 4e-6  # with its symmetries

HUGE_CELLS = 1 << 26
MANY_CANDIDATES = 1000


def make_solver(problem: Problem, threads: int | None = None) -> Solver:
    """Raises TooLargeError for a problem that cannot be searched here."""
    threads = count_threads(threads)
    game = get_structure(problem.game, OwnMethods)
    own_solver = game.make_solver(problem) if game else None
    if own_solver:
        return own_solver
    if suits_kernel(problem):
        return KernelSolver(problem, threads)
    if isinstance(problem.rules, VariantRules):
        from fewest.search.variants import VariantSolver

        return VariantSolver(problem)
    from fewest.search.graph import GraphSolver
    from fewest.search.overlaps import OverlapSolver

    return OverlapSolver(problem, threads) if _suits_overlaps(problem) else GraphSolver(problem)


def _suits_overlaps(problem: Problem) -> bool:
    if not problem.rules.overlaps:
        return False
    from fewest.search.overlaps import suits_overlap_solver

    return suits_overlap_solver(problem)


def analyse_without_search(problem: Problem) -> Analysis | None:
    """What the game itself knows of a problem that is too large to search; None for any other."""
    game = get_structure(problem.game, OwnMethods)
    return game.analyse_without_search(problem) if game else None


class Size(NamedTuple):
    candidates: int
    is_table: bool = False  # and so a compiled search solves it
    seconds_to_open: float = 0.0  # to make its solver, roughly
    is_huge: bool = False  # so that the exact search is unlikely to finish

    @property
    def opens_promptly(self) -> bool:
        return self.seconds_to_open <= MAX_PROMPT


def measure_problem(problem: Problem) -> Size:
    rules, position = problem.rules, problem.position
    candidates = rules.count(position)
    if not isinstance(rules, TableRules):
        return Size(candidates, is_table=_suits_overlaps(problem))
    source = ReplySource(rules)
    guesses = source.count_legal(position)
    per_guess = SECONDS_PER_LISTED_GUESS if rules.is_listed else SECONDS_PER_GUESS
    seconds = source.estimate_seconds(position) + guesses * per_guess
    is_huge = candidates > MANY_CANDIDATES and candidates * guesses > HUGE_CELLS
    return Size(candidates, True, seconds, is_huge)


def make_sequel(problem: Problem) -> Sequel:
    """Plays on past a cap that is not strict, for a small total."""
    from fewest.search.planner import make_planner

    planner = make_planner(Problem(problem.rules, problem.position, AVERAGE), threads=1)

    @cache
    def play_on(position: Position) -> Policy:
        planned = planner.plan_once(position)
        if planned:
            return planned
        solver = make_solver(Problem(problem.rules, position), threads=1)  # it avoids dead ends
        optimum = find_optimum(solver)
        if optimum == INFINITY:
            raise solver.problem.no_strategy_error()
        return solver.play_within(optimum)

    return play_on
