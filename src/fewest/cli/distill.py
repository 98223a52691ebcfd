from typing import Any

import click

from fewest.cli import options
from fewest.cli.output import note, say, say_json, saying_afterwards
from fewest.model.game import Game, get_origin
from fewest.search.distill import DISTILLING_TIME, Distillation, Distiller
from fewest.search.solve import KEPT, NOTHING_TO_SAVE, SAVED
from fewest.util.deadline import finishing
from fewest.util.files import check_writable

KEYS = ("strategy", "optimal", "lower", "worst", "total", "sentences", "remark", "assumptions")


@click.command()
@options.game
@click.option(
    "--strategy", default="first-candidate", metavar="NAME", help="A greedy rule [first-candidate]."
)
@options.together(
    options.problem, options.time_limit, options.threads, options.output, options.json
)
def distill(
    game: Game,
    strategy: str,
    time_limit: float | None,
    threads: int | None,
    output: str | None,
    json: bool,
    **question: Any,
) -> None:

    if output is not None:
        check_writable(output, sparing=list(get_origin(game).files))
    distiller = Distiller(strategy, DISTILLING_TIME if time_limit is None else time_limit, threads)
    try:
        distiller.run(game, **question)
    except KeyboardInterrupt:
        if distiller.has_result:
            _report(distiller, output, json)
        elif output is not None:
            note(NOTHING_TO_SAVE.format(output))
        raise
    _report(distiller, output, json)


def _report(distiller: Distiller, output: str | None, json: bool) -> None:

    with finishing("writing out the strategy"):
        result = distiller.make_result()
        with saying_afterwards(lambda: _say_result(result, json)):
            is_saved = output is not None and distiller.save(result, output)
    if output is not None and not (is_saved and json):
        note((SAVED if is_saved else KEPT).format(output))


def _say_result(result: Distillation, json: bool) -> None:
    if not json:
        say(str(result))
        return
    exceptions = [
        {"moves": [{"guess": g, "reply": r} for g, r in each.moves], "guess": each.guess}
        for each in result.exceptions
    ]
    say_json(result, *KEYS, exceptions=exceptions)
