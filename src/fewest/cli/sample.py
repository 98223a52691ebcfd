from typing import Annotated

from typer import Option

from fewest.cli import options as o
from fewest.cli.output import say, say_json
from fewest.model.errors import printable


def sample(
    game: o.GameName,
    parameters: o.Parameters = None,
    count: Annotated[int, Option(metavar="K", help="How many games.")] = 10,
    seed: o.Seed = None,
    objective: o.Objective = "worst",
    rule: o.Rule = "any",
    max_guesses: o.MaxGuesses = None,
    first: o.First = None,
    moves: o.Moves = None,
    json: o.Json = False,
) -> None:
    """Print games between a best player and a best oracle."""
    import fewest

    games = fewest.sample(
        o.game_named(game, parameters),
        count=count,
        seed=seed,
        **o.question(objective, rule, max_guesses, first, moves),
    )
    if json:
        say_json(None, games=[[{"guess": g, "reply": r} for g, r in played] for played in games])
    else:
        say(printable(" ".join(map("=".join, played))) for played in games)
