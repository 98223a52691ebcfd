import time
from typing import Any

import click

from fewest.cli import options
from fewest.cli.output import note, say
from fewest.cli.solve import say_result_json
from fewest.games.table.game import Table
from fewest.games.table.reader import open_table
from fewest.games.table.sources import SUFFIXES
from fewest.keys.key import (
    FIGURES,
    TIME_LIMIT,
    Key,
    Wishes,
    check_suffix,
    get_outline,
    load_better_key,
    make_key,
)
from fewest.model.game import get_origin
from fewest.search.result import Interrupted
from fewest.search.solve import Options, nothing_to_save_error
from fewest.util.deadline import finishing
from fewest.util.errors import InputError, WriteError
from fewest.util.files import check_writable
from fewest.util.wording import make_printable, quote


@click.command()
@click.argument("file")
@click.argument("parameters", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--objective", metavar="|".join(FIGURES), help="What to minimise [a balance].")
@click.option("--step-price", type=float, metavar="X", help="The worth of a step, in tests [3].")
@click.option("--title", metavar="TEXT", help="The heading of the key.")
@options.together(options.max_guesses, options.first, options.proof)
@click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Settle for the best so far [30]."
)
@options.together(options.memory, options.checkpoint, options.threads)
@click.option("-o", "--output", metavar="FILE", help="Save it as .docx, .html, .md, .txt or .json.")
@options.json
def key(
    file: str, parameters: tuple[str, ...], output: str | None, json: bool, **given: Any
) -> None:

    started = time.monotonic()
    wishes = Wishes(*map(given.pop, Wishes.__struct_fields__))
    given = {"time_limit": TIME_LIMIT} | options.drop_unset(given)
    settings = Options(**given, is_saved_later=output is not None)
    game = open_named_table(file, parameters, "a key")
    if output is not None:
        others = filter(None, [settings.proof, settings.checkpoint])
        check_writable(output, sparing=[*get_origin(game).files, *others])
        check_suffix(output)
    for line in get_origin(game).notes:
        if json or line not in game.describe_reading():  # which the key itself prints
            note(line)
    note(f"Searching within --time-limit {settings.time_limit:g}.")
    try:
        made = make_key(game, wishes, settings, started, note)
    except Interrupted as stop:
        _hand_over(stop.result, output, json)  # type: ignore[arg-type]
        raise
    if not _hand_over(made, output, json) and output is not None:
        raise nothing_to_save_error(output)


def open_named_table(file: str, words: tuple[str, ...], purpose: str) -> Table:
    game = open_table(file, words)
    if not isinstance(game, Table):
        kinds = ", ".join(SUFFIXES)
        raise InputError(f"{purpose} needs a DELTA folder or a table ({kinds}), not {quote(file)}")
    return game


def _hand_over(made: Key, output: str | None, json: bool) -> bool:
    """Returns whether there is a key. With a file, only its summary is printed, if saving works."""

    kept = None
    if output is not None:
        try:
            with finishing(f"saving {output!r}"):
                kept = load_better_key(made, output)
                if made.strategy and not kept:
                    made.save(output)
        except WriteError:
            _hand_over(made, None, json)
            raise
    made = kept or made
    outline = get_outline(made) if made.strategy else None
    for warning in outline.warnings if outline and (json or output) else ():
        note(f"Warning: {warning}")
    if json:
        say_result_json(made, "endings")
    elif outline and output is not None:
        say(map(make_printable, [outline.title, "", *outline.summary]))
        where = f"the key in {output}"
        note(f"Kept {where}: this search found none better." if kept else f"Saved {where}.")
    else:
        say(str(made))
    return outline is not None
