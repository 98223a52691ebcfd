"""Games between a best player and a best oracle."""

from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from fewest.model.game import Game, Guess, Reply
from fewest.model.notation import GivenMove, label_move
from fewest.model.objective import AVERAGE, ObjectiveName
from fewest.model.problem import ANY_GUESS, Problem, make_problem
from fewest.model.rules import RuleName
from fewest.model.state import State
from fewest.play.analyst import Analyst
from fewest.play.oracles import draw_reply
from fewest.solvers.values import find_optimum
from fewest.util.arguments import require_int
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY
from fewest.util.user_errors import reporting_user_errors

MAX_GAMES = 1_000_000
MAX_LISTED = 1_000_000  # guesses at one position
MAX_TRIED = 24  # of those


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
    among the replies that keep the game longest; otherwise it holds a random secret.
    """
    require_int("count", count, 0, MAX_GAMES)
    problem = make_problem(game, objective, rule, max_guesses, first, moves, needs_matrix=True)
    analyst = Analyst(problem, threads)
    if problem.rules.has_ended(problem.position):
        raise InputError("the game has ended, so there is nothing to play")
    if find_optimum(analyst.open_solver(problem.position), problem) == INFINITY:
        raise problem.no_strategy_error()
    chance = Random(seed)
    games = []
    for number in range(count):
        check_deadline(f"playing game {number + 1:,} of {count:,}")
        games.append([label_move(game, *move) for move in _play(analyst, problem, chance)])
    return games


def _play(analyst: Analyst, problem: Problem, chance: Random) -> Iterator[tuple[Guess, Reply]]:
    rules, state, guess = problem.rules, problem.state, problem.first
    while not rules.has_ended(state.position):
        if state.left == 0:  # past a cap that is not strict, for a small total
            analyst, state = analyst.with_objective(AVERAGE), State(state.position)
        if guess is ANY_GUESS:
            guess = _draw_best_guess(analyst, state, chance)
        parts = rules.parts(state.position, guess)
        if problem.objective.is_additive:
            reply = draw_reply(rules, chance, parts)
        else:
            reply = chance.choice(analyst.find_worst_replies(state, guess))
        yield guess, reply
        state, guess = state.after(parts[reply]), ANY_GUESS


def _draw_best_guess(analyst: Analyst, state: State, chance: Random) -> Guess:
    """Best guesses can be rare, so after a few random ones it settles for the solver's own."""
    value = analyst.find_value(state)
    guesses = list(islice(analyst.rules.guesses(state.position), MAX_LISTED))
    for guess in chance.sample(guesses, min(len(guesses), MAX_TRIED)):
        if (
            _is_purposeful(analyst, state, guess)
            and analyst.bound_after(state, guess, value) <= value
        ):
            return guess
    return analyst.choose(state, value)


def _is_purposeful(analyst: Analyst, state: State, guess: Guess) -> bool:
    """A guess that is not charged may tie with the best, and yet change nothing."""
    rules, position = analyst.rules, state.position
    if analyst.objective.uses_costs:
        return rules.cost(guess) > 0
    return position not in rules.parts(position, guess).values()
