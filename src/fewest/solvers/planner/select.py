"""Picks the scout and the planner that suit a game."""

from fewest.matrix.reply_source import FAST_SECONDS_PER_CELL, ReplySource
from fewest.model.problem import Problem
from fewest.model.table_rules import TableRules
from fewest.solvers.planner.finisher import Finisher
from fewest.solvers.planner.planner import Planner
from fewest.solvers.planner.scout import PositionScout, Scout, TableScout
from fewest.solvers.select import suits_kernel


def make_scout(problem: Problem) -> Scout:
    if isinstance(problem.rules, TableRules):
        return TableScout(problem, ReplySource(problem.rules))
    return PositionScout(problem)


def make_planner(problem: Problem, threads: int) -> Planner:
    if not isinstance(problem.rules, TableRules):
        return Planner(problem, PositionScout(problem), None)
    source = ReplySource(problem.rules)
    if source.seconds_per_cell <= FAST_SECONDS_PER_CELL:
        source.keep(problem.position)
    scout = TableScout(problem, source)
    finisher = Finisher(problem, source, scout.width, threads) if suits_kernel(problem) else None
    return Planner(problem, scout, finisher)
