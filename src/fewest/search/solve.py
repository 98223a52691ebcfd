"""The way in to the search."""

from collections.abc import Iterable

from fewest.core.game import Game
from fewest.core.notation import GivenMove
from fewest.core.objective import ObjectiveName
from fewest.core.rules import RuleName
from fewest.search.result import Result
from fewest.search.run import Options, run_search
from fewest.util.arguments import PathLike


def solve(
    game: Game,
    *,
    objective: ObjectiveName = "worst",
    rule: RuleName = "any",
    max_guesses: int | None = None,
    first: object = None,
    moves: Iterable[GivenMove] = (),
    top: int | None = None,
    proof: PathLike | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    memory: int | str | None = None,
    checkpoint: PathLike | None = None,
    cluster: str | None = None,
) -> Result:
    """Finds an optimal strategy from the position after `moves`.

    `max_guesses` counts the whole game, moves included, and `first` fixes the next guess. Raises
    NoStrategyError if no strategy meets them, and ContradictionError if no secret fits the moves.
    `top` ranks that many best next guesses, and `proof` names a file for why no strategy is better.
    At `time_limit` it returns the best so far; on Ctrl-C it raises Interrupted, which holds the same.
    """
    options = Options(
        objective=objective,
        rule=rule,
        max_guesses=max_guesses,
        first=first,
        moves=moves,
        top=top,
        proof=proof,
        threads=threads,
        time_limit=time_limit,
        memory=memory,
        checkpoint=checkpoint,
        cluster=cluster,
    )
    return run_search(game, options)
