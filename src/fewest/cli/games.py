import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json


@click.command()
@options.json
def games(json: bool) -> None:
    """List the games, their parameters and their named strategies."""
    from fewest.games.parameters import format_parameter

    if json:
        say_json(None, games=[vars(game) for game in fewest.list_games()])
        return
    for game in fewest.list_games():
        defaults = (
            f"{name}={'...' if value is None else format_parameter(value)}"
            for name, value in game.parameters.items()
        )
        say([" ".join([game.name, *defaults]), f"    {game.summary}"])
        if game.strategies:
            say(f"    Strategies: {', '.join(game.strategies)}")
    say(
        [
            "FILE.csv (or .tsv, .xlsx, .json) name= target= weight= costs= ignore= blank= "
            "transpose= encoding=",
            "    A table of things and tests.",
            "FILE.py (or FILE.py:Class)",
            "    A game of your own, in Python.",
        ]
    )
