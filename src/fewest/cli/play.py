from typing import Any

import click

from fewest.cli import options
from fewest.cli.output import ask, note, say
from fewest.model.game import Game
from fewest.play.match import NarratedMatch
from fewest.util.errors import InputError
from fewest.util.wording import make_printable


@click.command()
@options.game
@click.option("--oracle", default="adversary", metavar="adversary|random", help="[adversary]")
@options.together(options.seed, options.objective, options.rule, options.max_guesses, options.moves)
@options.together(options.variant, options.lottery, options.time_limit, options.threads)
def play(game: Game, **keywords: Any) -> None:

    match = NarratedMatch(game, **options.drop_unset(keywords))
    for line in match.list_opening_notes():
        note(line)
    while not match.over and _take_turn(match):
        pass
    say(match.describe_ending())
    for line in match.list_closing_notes():
        note(line)
    say(match.describe_review())


def _take_turn(match: NarratedMatch) -> bool:
    """Returns whether to go on. A command that is also a legal guess is played; '/' forces it."""
    line = ask(match.make_prompt())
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
            say(match.describe_hint())
    except InputError as error:
        note(f"{error}. Try again.")
    return True
