import re
from pathlib import Path
from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import note, say, say_json
from fewest.model.game import Game, is_built_in
from fewest.util.errors import InputError
from fewest.util.wording import make_printable


class WholeOrAll(options.Whole):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return super().convert(value, param, ctx)
        except InputError:
            return value  # `package` takes "all", and explains what else it takes


@click.command()
@options.game_with_sizes
@click.option(
    "--format",
    default="kattis",
    metavar="NAME",
    help="kattis, kattis-2025, polygon, cms or ioi [kattis].",
)
@click.option("-o", "--output", required=True, metavar="FOLDER", help="A new or empty folder.")
@click.option("--cases", type=WholeOrAll(), metavar="N|all", help="Test cases [up to about 100].")
@options.games
@click.option(
    "--subtask",
    "subtasks",
    multiple=True,
    metavar="25:n=1..20,guesses=9",
    help="Points, sizes and a limit; repeat it.",
)
@click.option("--time-limit", type=float, metavar="SECONDS", help="For a test case [3].")
@options.together(options.rule, options.max_guesses, options.threads, options.json)
def package(game: Game, output: str, json: bool, **keywords: Any) -> None:
    made, format = fewest.package(game, output, **keywords), keywords["format"]
    if not is_built_in(game):
        note(
            "The statement knows the rules only from the game's docstring: read it, and add to it."
        )
    if format.startswith("kattis") and not re.fullmatch("[a-z0-9]+", Path(output).resolve().name):
        note("Warning: the Kattis tools want only a-z and 0-9 in the folder's name.")
    if format == "cms":
        note("Before CMS imports it, run make there, for the manager and the statement.")
    if json:
        say_json(made, "cases", "games", "games_per_case", "complete", files=list(made))
    else:
        wrote = make_printable(f"Wrote {len(made)} files in {output}.")
        say([wrote, made.message] if made.message else wrote)
