from typing import Annotated

from typer import Argument, Exit

from fewest.cli import options as o
from fewest.cli.output import complain, say, say_json


def verify(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Saved strategies.")],
    json: o.Json = False,
) -> None:
    """Check saved strategies, without the solver."""
    import fewest
    from fewest.formats.words import problem_in_words
    from fewest.model.numbers import spell

    checked = fewest.verify(*files)
    if json:
        reason = {} if checked.valid else {"reason": checked.reason}
        say_json(checked, "valid", "lower", "upper", "optimal", **reason)
    if checked.reason is not None:
        complain(checked.reason)
        raise Exit(1)
    if not json and checked._setting and checked.upper is not None:
        say(problem_in_words(checked._setting))
        say(f"Valid: replayed on every secret. The optimum is at most {spell(checked.upper)}.")
