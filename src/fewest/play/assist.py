"""Tells a player what to guess next."""

from collections.abc import Iterable

from fewest.games.table.game import Table
from fewest.model.game import Game
from fewest.model.notation import GivenMove
from fewest.model.objective import ObjectiveName
from fewest.model.rules import RuleName
from fewest.play.coach import THINKING_TIME, Advice, Coach
from fewest.play.players import GivenStrategy


def assist(
    game: Game,
    *,
    moves: Iterable[GivenMove] = (),
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    strategy: GivenStrategy | None = None,
    top: int | None = None,
    time_limit: float | None = THINKING_TIME,
    threads: int | None = None,
) -> Advice:
    """The best guess after `moves` that can be found in time, or the one that `strategy` makes.

    Once the cap cannot be assured, the advice is for the objective "losses", and has a `chance`.
    `top` ranks that many best guesses, if there is time. If no secret fits the moves, the
    ContradictionError says which may be mistyped. In a table, the reply "?" passes over a test, and
    a number answers a measurement.
    """
    coach = choose_coach(game)(game, objective, rule, strategy, time_limit, threads, top)
    return coach.advise_anyway(moves, max_guesses).advice


def choose_coach(game: Game) -> type[Coach]:
    if not isinstance(game, Table):
        return Coach
    from fewest.play.table_coach import TableCoach  # other games need not load it

    return TableCoach
