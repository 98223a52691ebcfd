"""The way in to the search."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from fewest.matrix.reply_source import ReplySource
from fewest.model.game import Game
from fewest.model.limits import check_strategy_fits
from fewest.model.notation import GivenMove, list_given_moves
from fewest.model.objective import ObjectiveName
from fewest.model.open_lists import admit_guesses
from fewest.model.problem import Problem, make_problem
from fewest.model.rules import RuleName
from fewest.model.table_rules import TableRules
from fewest.search.opening import choose_opening
from fewest.search.options import Options, check_options
from fewest.search.prove import check_provable
from fewest.search.result import Result
from fewest.search.run import Run
from fewest.search.static_run import StaticRun
from fewest.util.arguments import PathLike
from fewest.util.deadline import make_deadline, stop_at
from fewest.util.errors import TooLargeError
from fewest.util.resources import capping_memory, parse_memory
from fewest.util.user_errors import reporting_user_errors

LISTING_GRACE = 0.7  # seconds past the deadline: without a list of the secrets there is no result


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
    static: bool = False,
) -> Result:
    """Finds an optimal strategy from the position after `moves`.

    `max_guesses` counts the whole game, moves included, and `first` fixes the next guess. Raises
    NoStrategyError if no strategy meets them, and ContradictionError if no secret fits the moves.
    `top` ranks that many best next guesses, and `proof` names a file for why no strategy is better.
    With `static` the guesses are one list, which is fixed before any reply.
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
        static=static,
    )
    return run_search(game, options)


@reporting_user_errors
def run_search(
    game: Game,
    options: Options,
    announce: Callable[[Result], None] = lambda result: None,
    note: Callable[[str], None] = lambda message: None,
) -> Result:
    """`announce` gets the result before the proof is begun, and `note` hears what was saved."""
    deadline = make_deadline(options.time_limit)
    check_options(game, options)
    options = replace(options, moves=list_given_moves(options.moves))
    game = admit_guesses(game, options.moves, options.first)
    with capping_memory(parse_memory(options.memory)):
        problem = _make_problem(game, options, deadline)
        problem = choose_opening(problem, options.first, options.threads, deadline)
        if options.proof is not None:
            check_provable(problem)
        run = (StaticRun if options.static else Run)(problem, options)
        with run.deferring_failures(), stop_at(deadline):
            run.search(deadline)
        run.save()
        with run.deferring_failures(), stop_at(deadline):
            run.rank()
        with run.deferring_failures():
            announce(run.make_result())
        with run.deferring_failures(), stop_at(deadline):
            run.prove()
    for line in run.list_notes():
        note(line)
    run.raise_failures()
    return run.make_result()


def _make_problem(game: Game, options: Options, deadline: float) -> Problem:
    with stop_at(deadline + LISTING_GRACE):
        problem = make_problem(
            game,
            options.objective,
            options.rule,
            options.max_guesses,
            options.first,
            options.moves,
            needs_matrix=options.needs_solver,
        )
        if isinstance(problem.rules, TableRules):
            if options.needs_solver:
                ReplySource(problem.rules).check_fits(problem.position)
            check_strategy_fits(problem.rules.count(problem.position))
        return problem
    raise TooLargeError("the time ran out before the game's secrets and guesses were listed")
