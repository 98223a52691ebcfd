"""How large a problem is, for deciding what to try first."""

from typing import NamedTuple

from fewest.core.problem import Problem
from fewest.core.table_rules import TableRules
from fewest.matrix.reply_source import ReplySource

HUGE_CELLS = 1 << 26
SECONDS_PER_GUESS = 3e-7  # to hand a guess to the kernel
SECONDS_PER_LISTED_GUESS = 4e-6  # with its symmetries


class Size(NamedTuple):
    is_table: bool = False
    seconds_to_open: float = 0.0  # to make its solver, roughly
    is_huge: bool = False  # so that the exact search is unlikely to finish


def measure_problem(problem: Problem) -> Size:
    rules, position = problem.rules, problem.position
    if not isinstance(rules, TableRules):
        return Size()
    source = ReplySource(rules)
    guesses = source.count_legal(position)
    per_guess = SECONDS_PER_LISTED_GUESS if rules.is_listed else SECONDS_PER_GUESS
    seconds = source.estimate_seconds(position) + guesses * per_guess
    is_huge = rules.count(position) > 1000 and rules.count(position) * guesses > HUGE_CELLS
    return Size(True, seconds, is_huge)
