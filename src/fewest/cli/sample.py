from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.model.game import Game
from fewest.util.wording import make_printable


@click.command()
@options.game
@click.option("--count", default=10, metavar="K", help="How many games [10].")
@options.seed
@options.problem
@options.variant
@options.lottery
@options.threads
@options.json
def sample(game: Game, json: bool, **problem: Any) -> None:
    games = fewest.sample(game, **problem)
    if json:
        say_json(None, games=[[{"guess": g, "reply": r} for g, r in played] for played in games])
    else:
        say(make_printable(" ".join(map("=".join, played))) for played in games)
