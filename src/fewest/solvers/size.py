"""How large a problem is, for deciding what to try first."""

from typing import NamedTuple

from fewest.matrix.reply_source import ReplySource
from fewest.model.problem import Problem
from fewest.model.table_rules import TableRules
from fewest.solvers.overlaps.solver import suits_overlap_solver

HUGE_CELLS = 1 << 26
MIN_HUGE_CANDIDATES = 1000
MAX_PROMPT_SECONDS = 0.25  # a solver that takes longer to make waits for the first strategy
SECONDS_PER_GUESS = 3e-7  # to hand a guess to the kernel
SECONDS_PER_LISTED_GUESS = 4e-6  # with its symmetries


class Size(NamedTuple):
    candidates: int
    is_table: bool = False  # and so the kernel solves it
    seconds_to_open: float = 0.0  # to make its solver, roughly
    is_huge: bool = False  # so that the exact search is unlikely to finish

    @property
    def opens_promptly(self) -> bool:
        return self.seconds_to_open <= MAX_PROMPT_SECONDS


def measure_problem(problem: Problem) -> Size:
    rules, position = problem.rules, problem.position
    candidates = rules.count(position)
    if not isinstance(rules, TableRules):
        return Size(candidates, is_table=suits_overlap_solver(problem))
    source = ReplySource(rules)
    guesses = source.count_legal(position)
    per_guess = SECONDS_PER_LISTED_GUESS if rules.is_listed else SECONDS_PER_GUESS
    seconds = source.estimate_seconds(position) + guesses * per_guess
    is_huge = candidates > MIN_HUGE_CANDIDATES and candidates * guesses > HUGE_CELLS
    return Size(candidates, True, seconds, is_huge)
