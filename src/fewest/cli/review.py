from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json


@click.command()
@options.game
@options.together(options.moves, options.objective, options.rule, options.max_guesses)
@options.together(options.time_limit, options.threads, options.json)
def review(game: Any, json: bool, **keywords: Any) -> None:
    """Grade each move of a game."""
    from fewest.core.objective import OBJECTIVES
    from fewest.explain.play import describe_review

    moves = fewest.review(game, **options.drop_unset(keywords))
    if json:
        say_json(None, moves=[vars(move) for move in moves])
    else:
        say(describe_review(moves, OBJECTIVES[keywords["objective"]]))
