from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import note, say, say_json, saying_afterwards
from fewest.model.extras import get_vocabulary
from fewest.model.game import Game, get_origin
from fewest.model.objective import OBJECTIVES
from fewest.model.variants.game import vary
from fewest.play.review import describe_review, render_review
from fewest.render.html import names_page
from fewest.util.errors import InputError
from fewest.util.files import check_writable, writing
from fewest.util.wording import quote


@click.command()
@options.game
@options.moves
@click.option("--secret", metavar="S", help="Work out the replies: --move GUESS is enough.")
@options.together(options.objective, options.rule, options.variant, options.max_guesses)
@options.together(options.time_limit, options.threads)
@click.option("-o", "--output", metavar="FILE.html", help="Save the review as a page.")
@options.json
def review(game: Game, output: str | None, json: bool, **keywords: Any) -> None:

    if output is not None:
        _check_page(output, game)
    options.note_unused_weights(game, keywords["objective"])
    moves = fewest.review(game, **options.drop_unset(keywords))
    objective = OBJECTIVES[keywords["objective"]]
    varied = vary(game, keywords["lies"], keywords["boards"])

    def say_result() -> None:
        if json:
            say_json(None, moves=[vars(move) for move in moves])
        else:
            say(describe_review(moves, objective, get_vocabulary(game)))

    with saying_afterwards(say_result):
        if output is not None:
            with writing(output) as file:
                file.write(render_review(varied, moves, objective).encode())
    if output is not None and not json:
        note(f"Saved the review in {output}.")


def _check_page(path: str, game: Game) -> None:

    if not names_page(path):
        raise InputError(f"a review is saved as .html, and not as {quote(path)}")
    check_writable(path, sparing=list(get_origin(game).files))
