import re
import shlex
from pathlib import Path

import click

from fewest.check.verify import Verifier, describe_verification
from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.util.errors import FewestError, InputError
from fewest.util.wording import quote

KEYS = ("valid", "lower", "upper", "optimal", "assumptions", "impossible", "problem", "sampled")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--game", metavar='"GAME [NAME=VALUE]..."', help="The game that the files must be about."
)
@click.option(
    "--checker", default="compiled", metavar="compiled|plain", help="For proofs [compiled]."
)
@options.threads
@options.json
def verify(
    files: tuple[str, ...], game: str | None, checker: str, threads: int | None, json: bool
) -> None:

    for file in files if game else ():
        if re.fullmatch(r"\w+=.*", file) and not Path(file).exists():
            whole = shlex.quote(f"{game} {file}")
            raise InputError(f"{quote(file)} is no file; a parameter goes inside: --game {whole}")
    verifier = Verifier(game, checker, threads)
    checked = verifier.verify(files)
    if json:
        reason = {} if checked.valid else {"reason": checked.reason}
        say_json(checked, *KEYS, **reason)
    if checked.reason is not None:
        raise FewestError(checked.reason)
    if verifier.spec and not json:
        say(describe_verification(checked, verifier.spec, verifier.trees))
