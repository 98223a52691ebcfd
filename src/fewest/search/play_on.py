"""Strategies for the positions past a cap that is not strict. They aim at a small total."""

from collections.abc import Sequence
from functools import cached_property

from fewest.model.game import Position
from fewest.model.objective import AVERAGE
from fewest.model.problem import Problem
from fewest.model.tree import Node
from fewest.search.extract import extract_tree
from fewest.solvers.planner.plan import NO_PLAN, write_nodes
from fewest.solvers.planner.planner import Planner
from fewest.solvers.planner.select import make_planner
from fewest.solvers.select import make_solver
from fewest.solvers.values import find_optimum
from fewest.util.numbers import INFINITY


class PlayOn:
    def __init__(self, problem: Problem) -> None:
        self._problem = Problem(problem.rules, problem.position, AVERAGE)
        self._written: dict[Position, Sequence[Node]] = {}

    def write(self, position: Position) -> Sequence[Node]:
        """The nodes of a strategy, as a Tree has them. It raises NoStrategyError if there is none."""
        if position not in self._written:
            plan = self._planner.plan_once(position)
            self._written[position] = (
                self._search(position)
                if plan is NO_PLAN
                else write_nodes(self._problem, position, plan)
            )
        return self._written[position]

    @cached_property
    def _planner(self) -> Planner:
        return make_planner(self._problem, threads=1)

    def _search(self, position: Position) -> Sequence[Node]:
        """Greedy play can run into a dead end that a search avoids."""
        problem = Problem(self._problem.rules, position)
        solver = make_solver(problem, threads=1)
        optimum = find_optimum(solver)
        if optimum == INFINITY:
            raise problem.no_strategy_error()
        return extract_tree(solver, optimum).nodes
