import click

from fewest.cli import options
from fewest.cli.key import open_named_table
from fewest.cli.output import note, say, say_json
from fewest.keys.diagnose import find_diagnoses
from fewest.keys.key import TIME_LIMIT
from fewest.model.game import get_origin
from fewest.util.deadline import make_deadline
from fewest.util.wording import make_printable

KEYS = ("thing", "tests", "optimal", "like", "findings", "overlaps")


@click.command()
@click.argument("file")
@click.argument("parameters", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--thing", metavar="NAME", help="Diagnose only this one.")
@click.option(
    "--time-limit",
    type=float,
    default=TIME_LIMIT,
    metavar="SECONDS",
    help="Settle for the best so far [30].",
)
@options.json
def diagnose(
    file: str, parameters: tuple[str, ...], thing: str | None, time_limit: float, json: bool
) -> None:
    deadline, game = make_deadline(time_limit), open_named_table(file, parameters, "a diagnosis")
    for line in get_origin(game).notes:
        note(line)
    diagnoses = find_diagnoses(game, thing, deadline)
    if json:
        say_json(None, diagnoses=[{key: getattr(each, key) for key in KEYS} for each in diagnoses])
    else:
        say(make_printable(str(each)) for each in diagnoses)
