"""Chooses the first guess, where the user has named a test that can be asked in several ways."""

import time
from dataclasses import replace

from fewest.model.game import Guess
from fewest.model.position_rules import OverlapRules
from fewest.model.problem import Problem
from fewest.solvers.base import Divisible
from fewest.solvers.select import make_solver
from fewest.solvers.values import find_value_after
from fewest.util.deadline import stop_at
from fewest.util.numbers import INFINITY

SHARE_OF_TIME = 1 / 3


def choose_opening(
    problem: Problem, first: object, threads: int | None, deadline: float
) -> Problem:
    """The best cut of a measurement, or the best grouping of states, that is found in time."""
    rules = problem.rules
    if not isinstance(rules, OverlapRules) or not isinstance(first, str):
        return problem
    ways = rules.overlaps.list_ways(problem.position, first)
    if len(ways) < 2 or problem.state.left <= 0:
        return problem
    solver, state = make_solver(problem, threads), problem.state
    best: Guess = ways[len(ways) // 2]
    now = time.monotonic()
    with stop_at(now + SHARE_OF_TIME * (deadline - now), f"choosing how to ask {first}; "):
        for search in [solver.with_beam(1), solver] if isinstance(solver, Divisible) else [solver]:
            least = find_value_after(search, state, best)
            for way in ways:
                limit = search.below(least) if isinstance(search, Divisible) else least
                if least == INFINITY or search.search_after(state, way, limit) <= limit:
                    value = find_value_after(search, state, way)
                    if value < least:
                        best, least = way, value
    return replace(problem, first=best)
