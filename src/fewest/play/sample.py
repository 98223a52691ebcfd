"""Games between a best player and a best oracle."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice

from fewest.core.game import Game, Guess, Position, Reply
from fewest.core.problem import (
    GivenMove,
    ObjectiveName,
    RuleName,
    make_problem,
    one_fewer,
    require_int,
)
from fewest.core.solver import Solver
from fewest.play.oracles import by_weight
from fewest.solvers.select import make_solver
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY
from fewest.util.user_errors import reporting_user_errors

MAX_GAMES = 1_000_000


@reporting_user_errors
def sample(
    game: Game,
    *,
    count: int = 10,
    seed: int | None = None,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    threads: int | None = None,
) -> list[list[tuple[str, str]]]:
    """Plays `count` games from the position after `moves`; each is a list of (guess, reply).

    The player picks at random among best guesses. For the worst case the oracle picks at random
    among the replies that keep the game longest; for the average it holds a random secret.
    """
    require_int("count", count, 0, MAX_GAMES)
    solver = make_solver(make_problem(game, objective, rule, max_guesses, first, moves), threads)
    if solver.problem.rules.ended(solver.problem.position):
        raise InputError("the game has ended, so there is nothing to play")
    if solver.optimum() == INFINITY:
        raise solver.problem.unsolvable()
    chance = random.Random(seed)
    games = []
    for number in range(count):
        check_deadline(f"playing game {number + 1:,} of {count:,}")
        games.append([(game.label(g), game.reply_label(r)) for g, r in _play(solver, chance)])
    return games


def _play(solver: Solver, chance: random.Random) -> Iterator[tuple[Guess, Reply]]:
    problem = solver.problem
    position, left, forced = problem.position, problem.left, problem.first
    while not problem.rules.ended(position):
        guess = forced[0] if forced else _any_best_guess(solver, position, left, chance)
        parts = problem.rules.parts(position, guess)
        if problem.average:
            reply = by_weight(problem.rules, chance)(position, guess, parts)
        else:
            reply = chance.choice(solver.worst_replies(position, guess, left))
        yield guess, reply
        position, left, forced = parts[reply], one_fewer(left), ()


def _any_best_guess(
    solver: Solver, position: Position, left: int | None, chance: random.Random
) -> Guess:
    """Best guesses can be rare, so after a few random ones it settles for the solver's own."""
    rules = solver.problem.rules
    value = solver.value(position, left)
    guesses = list(islice(rules.guesses(position), MAX_GAMES))
    for guess in chance.sample(guesses, min(len(guesses), 24)):
        if rules.cost(guess) and solver.keeps(position, guess, left, value):
            return guess
    return solver.choose(position, left, value)
