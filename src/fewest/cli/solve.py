from typing import Any

import click

from fewest.cli import options
from fewest.cli.output import list_ranking_keys, note, say, say_json
from fewest.model.game import Game
from fewest.search.result import Result
from fewest.search.solve import Options, run_search

KEYS = ("lower", "upper", "optimal", "secrets", "first", "worst", "total", "average", "histogram")
MORE_KEYS = ("steps", "chance", "guesses", "nodes", "seconds", "assumptions", "remark", "digest")
EXACT = ("lower", "upper", "total", "average", "chance")


@click.command()
@options.game
@options.problem
@options.variant
@click.option("--static", is_flag=True, help="Fix all the guesses before any reply.")
@options.top
@options.proof
@options.time_limit
@options.memory
@options.checkpoint
@click.option("--cluster", metavar="ADDRESS|local", help="Search on a Dask cluster.")
@options.threads
@options.output
@options.json
def solve(game: Game, json: bool, **given: Any) -> None:

    def note_unless_routine(line: str) -> None:
        if not (json and line.startswith("Saved")):
            note(line)

    if not given["static"]:
        options.note_unused_weights(game, given["objective"])
    run_search(game, Options(**given), say_result_json if json else _say_words, note_unless_routine)


def _say_words(result: Result) -> None:
    say(str(result))


def say_result_json(result: Result, *others: str) -> None:
    values = {key: getattr(result, key) for key in EXACT}
    more: dict[str, Any] = {"exact": {k: str(v) for k, v in values.items() if v is not None}}
    if result.odds:
        more["odds"] = result.odds
        more["exact"]["odds"] = {label: str(chance) for label, chance in result.odds.items()}
    say_json(result, *KEYS, *MORE_KEYS, *others, **more, **list_ranking_keys(result))
