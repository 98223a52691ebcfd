"""The way in to the search."""

import time
from collections.abc import Iterable
from functools import partial

from fewest.formats.files import check_writable
from fewest.games.registry import setting_of
from fewest.model.blame import blaming_the_author
from fewest.model.claims import assumptions
from fewest.model.errors import InputError, NoStrategyError
from fewest.model.game import Game, TableGame
from fewest.model.machine import usable_cores
from fewest.model.numbers import exact
from fewest.model.problem import GivenMove, Objective, Problem, Rule, pose, whole
from fewest.model.reading import PathLike
from fewest.model.result import Result
from fewest.model.solver import OutOfReachError, Solver
from fewest.model.table_arena import MOST_ITEMS
from fewest.search.extract import best_strategy
from fewest.search.position_solver import PositionSolver
from fewest.search.prove import write_proof
from fewest.search.table_solver import TableSolver

MOST_THREADS = 1024


@blaming_the_author
def solve(
    game: Game,
    *,
    objective: Objective = "worst",
    rule: Rule = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    top: int | None = None,
    proof: PathLike | None = None,
    threads: int | None = None,
) -> Result:
    """Finds an optimal strategy from the position after `moves`.

    `max_guesses` counts the whole game, moves included, and `first` fixes the next guess. Raises
    NoStrategyError if no strategy meets them, and ContradictionError if no secret fits the moves.
    `top` ranks that many best next guesses. `proof` names a file for the reasons why no strategy
    is better. `threads` defaults to the usable cores.
    """
    started = time.monotonic()
    if top is not None and (whole("top", top, 1, MOST_ITEMS) and first is not None):
        raise InputError("--top ranks first guesses, so it cannot be used with --first")
    if proof is not None:
        check_writable(proof, sparing=getattr(game, "_sources", ()))
    problem = pose(game, objective, rule, max_guesses, first, moves)
    result = partial(
        Result,
        assumptions=tuple(assumptions(problem)),
        secrets=problem.arena.count(problem.position),
        _setting=setting_of(problem),
    )
    try:
        solver = solver_for(problem, threads)
    except OutOfReachError as known:
        if top is not None or proof is not None:
            raise
        return result(
            lower=known.lower,
            upper=known.upper,
            first=None if known.guess is None else game.label(known.guess),
            strategy=None,
            nodes=0,
            seconds=time.monotonic() - started,
            _remark=known.remark,
        )
    try:
        strategy = best_strategy(solver)
    except NoStrategyError as error:
        if proof is None:
            raise
        hint = "no proof is written; without the cap, the worst case's proof shows the same"
        raise NoStrategyError(f"{error} ({hint})") from None
    if proof is not None:
        write_proof(solver, strategy._value, proof)
    ranked = solver.top(top) if top and strategy.first is not None else []
    return result(
        top=None if top is None else [(game.label(guess), exact(value)) for guess, value in ranked],
        lower=strategy._value,
        upper=strategy._value,
        first=strategy.first,
        strategy=strategy,
        nodes=solver.nodes,
        seconds=time.monotonic() - started,
    )


def solver_for(problem: Problem, threads: int | None = None) -> Solver:
    threads = usable_cores() if threads is None else whole("threads", threads, 1, MOST_THREADS)
    if solver := problem.game._solver(problem):
        return solver
    if isinstance(problem.game, TableGame):
        return TableSolver(problem, threads)
    return PositionSolver(problem)
