import click

import fewest
from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.model.errors import FewestError


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.json
def verify(files: tuple[str, ...], json: bool) -> None:
    """Check saved strategies, without the solver."""
    from fewest.formats.words import problem_in_words
    from fewest.model.numbers import spell

    checked = fewest.verify(*files)
    if json:
        reason = {} if checked.valid else {"reason": checked.reason}
        say_json(checked, "valid", "lower", "upper", "optimal", **reason)
    if checked.reason is not None:
        raise FewestError(checked.reason)
    if not json and checked._setting and checked.upper is not None:
        say(problem_in_words(checked._setting))
        say(f"Valid: replayed on every secret. The optimum is at most {spell(checked.upper)}.")
