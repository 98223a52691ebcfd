from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import ask, note, say
from fewest.util.errors import InputError, make_printable


@click.command()
@options.game
@click.option("--oracle", default="adversary", metavar="adversary|random", help="[adversary]")
@options.together(options.seed, options.objective, options.rule, options.max_guesses, options.moves)
@options.together(options.time_limit, options.threads)
def play(game: Any, **terms: Any) -> None:
    """Be the oracle; you guess."""
    from fewest.explain.play import describe_review
    from fewest.games.registry import format_title, make_game_spec
    from fewest.play.oracles import SecretOracle
    from fewest.util.numbers import pluralize

    match = fewest.Match(game, **options.given(terms))
    rules = (game.__doc__ or "").strip().partition("\n")[0]
    note(
        f"{format_title(make_game_spec(game))}. {rules}".strip()
        + " Type a guess, or hint, or quit."
    )
    if isinstance(match._oracle, SecretOracle):
        note("This game is too large for an adversary, so the oracle holds a random secret.")
    while not match.over and _take_turn(match):
        pass
    if match.answer is not None:
        say(make_printable(f"You found {match.answer} in {pluralize(len(match.moves), 'guess')}."))
    elif secret := match._oracle.secret():
        say(make_printable(f"{'No guesses are left. ' * match.over}It could have been {secret}."))
    if getattr(match._oracle, "estimated", False):
        note("Where the search was too long, the oracle simply kept the most candidates.")
    if reviewed := match.review():
        say(["", *describe_review(reviewed, terms["objective"] == "average")])


def _take_turn(match: Any) -> bool:
    """Returns whether to go on. A command that is also a legal guess is played; '/' forces it."""
    from fewest.explain.play import describe_advice

    line = ask(f"guess {len(match.moves) + 1}> ")
    if line is None:
        return False
    try:
        try:
            say(make_printable(match.guess(line)))
        except InputError:
            command = line.lower().removeprefix("/")
            if command in ("quit", "q", "exit"):
                return False
            if command not in ("hint", "h", "?"):
                raise
            say(describe_advice(match.hint()))
    except InputError as error:
        note(f"{error}. Try again.")
    return True
