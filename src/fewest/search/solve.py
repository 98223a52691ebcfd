"""The way in to the search."""

import time
from collections.abc import Iterable

from fewest.model.game import Game
from fewest.model.problem import GivenMove, Objective, Problem, Rule, pose
from fewest.model.result import Result
from fewest.search.extract import best_strategy
from fewest.search.solver import Solver
from fewest.search.table_solver import TableSolver


def solve(
    game: Game,
    *,
    objective: Objective = "worst",
    rule: Rule = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
) -> Result:
    """Finds an optimal strategy from the position after `moves`.

    `max_guesses` counts the whole game, moves included, and `first` fixes the next guess. Raises
    NoStrategyError if no strategy meets them, and ContradictionError if no secret fits the moves.
    """
    started = time.monotonic()
    problem = pose(game, objective, rule, max_guesses, first, moves)
    solver = solver_for(problem)
    strategy = best_strategy(solver)
    return Result(
        lower=strategy._value,
        upper=strategy._value,
        secrets=problem.arena.count(problem.position),
        first=strategy.first,
        strategy=strategy,
        nodes=solver.nodes,
        seconds=time.monotonic() - started,
        _setting=strategy._setting,
        _tally=strategy._tally,
    )


def solver_for(problem: Problem) -> Solver:
    return TableSolver(problem)
