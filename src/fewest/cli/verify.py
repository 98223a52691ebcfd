import click

from fewest.cli import options
from fewest.cli.output import say, say_json
from fewest.util.errors import FewestError


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.python_game
@options.json
def verify(files: tuple[str, ...], game: str | None, json: bool) -> None:
    """Check saved strategies and proofs, without the solver."""
    from fewest.check.verify import Verifier
    from fewest.core.objective import OBJECTIVES
    from fewest.render.words import describe_problem, describe_recipes, describe_strategy
    from fewest.util.numbers import format_exact

    verifier = Verifier(game)
    checked = verifier.verify(files)
    if json:
        reason = {} if checked.valid else {"reason": checked.reason}
        say_json(checked, "valid", "lower", "upper", "optimal", "assumptions", **reason)
    if checked.reason is not None:
        raise FewestError(checked.reason)
    if json or not verifier.spec:
        return
    say(describe_problem(verifier.spec))
    bounds = []
    if checked.upper is not None:
        say("Valid strategy: replayed on every secret.")
        for tree in verifier.trees:
            if not OBJECTIVES[tree.spec.objective].uses_costs:
                say(describe_strategy(tree))
            say(describe_recipes(tree))
        bounds.append(f"at most {format_exact(checked.upper)}")
    if checked.lower is not None:
        say("Valid proof: every claim follows from the rules of the game.")
        bounds.append(f"at least {format_exact(checked.lower)}")
    objective = OBJECTIVES[verifier.spec.objective]
    unit = "" if objective.uses_costs else f" {objective.values}"
    say(f"The optimum is {', '.join(bounds)}{unit}{': optimal' if checked.optimal else ''}.")
    for name in checked.assumptions:
        say(f"The lower bound rests on an assumption that is not checked: {name}.")
