from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import note, say, say_json
from fewest.model.errors import InputError

KEYS = ("lower", "upper", "optimal", "secrets", "first", "worst", "total", "average", "histogram")
EXACT = ("lower", "upper", "total", "average")


@click.command()
@options.game
@options.problem
@click.option("--top", type=int, metavar="K", help="Rank the K best first guesses.")
@click.option("--proof", metavar="FILE", help="Save why no strategy is better (.jsonl or .gz).")
@options.threads
@options.output
@options.json
def solve(game: Any, output: str | None, json: bool, **problem: Any) -> None:
    """Find an optimal strategy."""
    from fewest.formats.files import check_writable
    from fewest.formats.words import result_in_words

    if output is not None:
        check_writable(output, sparing=[*game._sources, *filter(None, [problem["proof"]])])
    result = fewest.solve(game, **problem)
    if output is not None and result.strategy:
        result.strategy.save(output)
    if json:
        exactly = {key: str(value) for key in EXACT if (value := getattr(result, key)) is not None}
        top = [{"guess": guess, "value": value} for guess, value in result.top or ()]
        say_json(
            result,
            *KEYS,
            "nodes",
            "seconds",
            "assumptions",
            exact=exactly,
            **({} if result.top is None else {"top": top}),
        )
    else:
        say(result_in_words(result))
    if output is not None and not result.strategy:
        raise InputError(f"{output!r} is not written: there is no strategy to write out")
    if output is not None and not json:
        note(f"Saved the strategy in {output}.")
    if problem["proof"] is not None and not json:
        note(f"Saved the proof in {problem['proof']}.")
