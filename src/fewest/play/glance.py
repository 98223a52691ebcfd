"""A guess that is judged by its parts alone, for when there is no time to find a whole strategy."""

from typing import NamedTuple

from fewest.model.extras import get_extra
from fewest.model.game import Guess
from fewest.model.player import HasStrategies
from fewest.model.problem import Problem
from fewest.solvers.planner.scout import Sighting
from fewest.solvers.planner.select import make_scout
from fewest.util.wording import format_count, quote

MIN_SECONDS = 0.03


class Glance(NamedTuple):
    guess: Guess
    basis: str  # how far it looked


def glance(problem: Problem, seconds: float) -> Glance:
    """It takes about so many seconds, and is never cut short: advice is always evaluated."""
    game = get_extra(problem.game, HasStrategies)
    if game and not problem.rules.must_guess_secret:
        name = game.strategy_names[-1]
        guess = game.make_player(name).suggest(problem.played)
        return Glance(guess, f"It follows the strategy {quote(name)}.")
    sighting = make_scout(problem).advise(problem.state, max(seconds, MIN_SECONDS))
    if not sighting.guesses:
        raise problem.no_strategy_error()
    return Glance(sighting.guesses[0], _describe(sighting, problem.rules.count(problem.position)))


def _describe(sighting: Sighting, candidates: int) -> str:
    if sighting.by_symmetry:
        guesses = "every guess, up to symmetry,"
    elif sighting.tried == sighting.legal:
        guesses = "every guess"
    elif sighting.legal is None:
        guesses = f"{sighting.tried:,} of the guesses"
    else:
        guesses = f"{sighting.tried:,} of the {format_count(sighting.legal)} guesses"
    if sighting.sampled is None:
        against = "every candidate"
    else:
        against = f"a sample of {sighting.sampled:,} of the {candidates:,} candidates"
    return f"It looked one guess ahead, and tried {guesses} on {against}."
