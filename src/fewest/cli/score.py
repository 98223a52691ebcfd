from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.util.errors import FewestError

KEYS = ("games", "wrong", "worst", "total", "average")


@click.command()
@options.game
@click.option("--strategy", required=True, metavar="NAME|FILE", help="See `fewest games`.")
@click.option("--sample", type=options.Whole(), metavar="K", help="Play K random secrets.")
@options.seed
@click.option("--ioi", is_flag=True, help="Grade on the four subtasks of IOI 2010.")
@options.together(options.rule, options.max_guesses, options.first, options.moves)
@options.json
def score(game: Any, strategy: str, ioi: bool, json: bool, **keywords: Any) -> None:
    """Play a strategy on every secret, or on a sample."""
    from fewest.core.rules import has_unit_costs
    from fewest.explain.play import describe_score

    if ioi:
        _grade(game, strategy, json, **keywords)
        return
    result = fewest.score(game, strategy, **keywords)
    if json:
        say_json(result, *KEYS, "histogram", "message", "lost", "chance")
    else:
        say(describe_score(result, has_costs=not has_unit_costs(game)))
    if result.wrong:
        raise FewestError(f"the strategy failed: {result.message}")


def _grade(game: Any, strategy: str, json: bool, seed: int | None, **keywords: Any) -> None:
    from fewest.contest.ioi.score import check_contest_options, describe_contest

    check_contest_options(game, keywords)
    graded = fewest.score_ioi(strategy, seed=seed)
    if json:
        say_json(graded, "points", *KEYS, subtasks=[vars(each) for each in graded.subtasks])
    else:
        say(describe_contest(graded))
