import atexit
import gc
from typing import Any

import click

from fewest.cli import options
from fewest.cli.output import list_ranking_keys, note, say, say_json

KEYS = ("lower", "upper", "optimal", "secrets", "first", "worst", "total", "average", "histogram")
MORE_KEYS = ("steps", "chance", "guesses", "nodes", "seconds", "assumptions", "remark")
EXACT = ("lower", "upper", "total", "average", "chance")


@click.command()
@options.game
@options.problem
@click.option("--static", is_flag=True, help="Fix all the guesses before any reply.")
@options.top
@click.option("--proof", metavar="FILE", help="Save why no strategy is better (.jsonl or .gz).")
@options.time_limit
@click.option("--memory", metavar="2GB", help="A cap on the whole process.")
@click.option("--checkpoint", metavar="FILE", help="Save progress here, and resume from it.")
@click.option("--cluster", metavar="ADDRESS|local", help="Search on a Dask cluster.")
@options.threads
@options.output
@options.json
def solve(game: Any, json: bool, **given: Any) -> None:
    """Find an optimal strategy."""
    from fewest.search.options import Options
    from fewest.search.solve import run_search

    def note_unless_routine(line: str) -> None:
        if not (json and line.startswith("Saved")):
            note(line)

    if given["cluster"]:  # or Python takes a third of a second to collect Dask on its way out
        atexit.register(gc.freeze)
    run_search(game, Options(**given), _say_json if json else _say_words, note_unless_routine)


def _say_words(result: Any) -> None:
    say(str(result))


def _say_json(result: Any) -> None:
    values = {key: getattr(result, key) for key in EXACT}
    more: dict[str, Any] = {"exact": {k: str(v) for k, v in values.items() if v is not None}}
    say_json(result, *KEYS, *MORE_KEYS, **more, **list_ranking_keys(result))
