import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.games.loader import format_parameter, inspect_parameters

GAMES_FROM_FILES = (
    "FILE.csv (or a workbook, JSON, NEXUS, SDD or a DELTA folder) {table_parameters}",
    "    A table of things and tests.",
    "FILE.py (or FILE.py:Class)",
    "    A game of your own, in Python.",
)


@click.command()
@options.json
def games(json: bool) -> None:
    if json:
        say_json(None, games=[vars(game) for game in fewest.list_games()])
        return
    for game in fewest.list_games():
        defaults = [_format_default(name, value) for name, value in game.parameters.items()]
        say([" ".join([game.name, *defaults]), f"    {game.summary}"])
        if game.strategies:
            say(f"    Strategies: {', '.join(game.strategies)}")
    say(line.format(table_parameters=_list_table_parameters()) for line in GAMES_FROM_FILES)


def _list_table_parameters() -> str:

    _, *names = inspect_parameters(fewest.read_table)
    return " ".join(f"{name}=" for name in names)


def _format_default(name: str, value: object) -> str:

    return f"{name}=..." if value is None else f"{name}={format_parameter(value)}"
