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
@options.game
@click.option("--format", default="kattis", metavar="kattis|kattis-2025|ioi", help="[kattis]")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="A new or empty folder.")
@click.option("--cases", type=WholeOrAll(), metavar="N|all", help="Fixed secrets [all, up to 150].")
@options.together(options.rule, options.max_guesses, options.threads, options.json)
def package(game: Game, output: str, json: bool, **keywords: Any) -> None:

    files = fewest.package(game, output, **keywords)
    if not is_built_in(game):
        note(
            "The statement knows the rules only from the game's docstring: read it, and add to it."
        )
    if keywords["format"] != "ioi" and not re.fullmatch("[a-z0-9]+", Path(output).resolve().name):
        note("Warning: the Kattis tools want only a-z and 0-9 in the folder's name.")
    if json:
        say_json(None, files=files)
    else:
        say(make_printable(f"Wrote {len(files)} files in {output}."))
