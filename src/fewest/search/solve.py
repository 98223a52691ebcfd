"""The way in to the search."""

import time
from collections.abc import Iterable
from functools import partial

from fewest.games.registry import setting_of
from fewest.model.game import Game, TableGame
from fewest.model.problem import GivenMove, Objective, Problem, Rule, pose
from fewest.model.result import Result
from fewest.model.solver import OutOfReachError, Solver
from fewest.search.extract import best_strategy
from fewest.search.position_solver import PositionSolver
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
    result = partial(
        Result, secrets=problem.arena.count(problem.position), _setting=setting_of(problem)
    )
    try:
        solver = solver_for(problem)
    except OutOfReachError as known:
        return result(
            lower=known.lower,
            upper=known.upper,
            first=None if known.guess is None else game.label(known.guess),
            strategy=None,
            nodes=0,
            seconds=time.monotonic() - started,
            _remark=str(known),
        )
    strategy = best_strategy(solver)
    return result(
        lower=strategy._value,
        upper=strategy._value,
        first=strategy.first,
        strategy=strategy,
        nodes=solver.nodes,
        seconds=time.monotonic() - started,
    )


def solver_for(problem: Problem) -> Solver:
    if solver := problem.game._solver(problem):
        return solver
    if isinstance(problem.game, TableGame):
        return TableSolver(problem)
    return PositionSolver(problem)
