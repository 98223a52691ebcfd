from contextlib import suppress
from typing import Any

import click

import fewest
from fewest.cli import options
from fewest.cli.output import ask, note, say, say_json
from fewest.util.errors import ContradictionError, FewestError

KEYS = ("candidates", "guess", "optimal", "lower", "upper", "names", "answer", "reason")


@click.command()
@options.game
@options.together(options.objective, options.rule, options.max_guesses, options.moves)
@click.option("--strategy", metavar="NAME|FILE", help="Follow this instead of searching.")
@options.together(options.time_limit, options.threads, options.json)
def assist(game: Any, moves: tuple[Any, ...], json: bool, **terms: Any) -> None:
    """Say what to guess; you type the replies."""
    terms = options.given(terms)
    try:
        advice = fewest.assist(game, moves=moves, **terms)
    except ContradictionError as error:
        if json:
            say_json(error, "suspects", candidates=0, guess=None, optimal=False, reason=str(error))
        raise
    if json:
        say_json(advice, *KEYS)
    else:
        _converse(game, [(moves, advice)], terms)


def _converse(game: Any, turns: list[Any], terms: dict[str, Any]) -> None:
    """`turns` holds the moves and the advice at each point, so that undoing costs nothing."""
    from fewest.explain.play import describe_advice

    note("Type the reply; or GUESS=REPLY if you played something else; or undo, or quit.")
    trouble, shown = None, None
    while True:
        moves, advice = turns[-1]
        if shown is not advice:
            say(describe_advice(shown := advice, following="strategy" in terms))
        if advice.guess is None:
            return
        line = ask("reply> ")
        if line is None or line.lower() in ("quit", "exit"):
            if isinstance(trouble, ContradictionError):
                raise click.exceptions.Exit(1)
            return
        try:
            turns.append(_after(game, moves, advice.guess, line, terms))
            trouble = None
        except FewestError as error:
            if line.lower() in ("q", "u", "undo"):
                if line.lower() == "q":
                    return
                trouble, shown = None, None
                _undo(game, turns, terms)
            else:
                trouble = error
                note(f"{str(error).rstrip('.')}. That move is not counted: type it again, or undo.")
                if game._if_unsure and isinstance(error, fewest.InputError):
                    note(game._if_unsure)


def _after(game: Any, moves: tuple[Any, ...], guess: str, line: str, terms: dict[str, Any]) -> Any:
    """The line is a reply to the suggestion, or else a whole move."""
    readings: list[Any] = [(guess, line)]
    if "=" in line:
        readings.append(line)
    elif len(words := line.split()) == 2:
        readings.append(tuple(words))
    errors = []
    for move in readings:
        try:
            return (*moves, move), fewest.assist(game, moves=(*moves, move), **terms)
        except fewest.InputError as error:
            errors.append(error)
    raise errors[-1 if "=" in line else 0]


def _undo(game: Any, turns: list[Any], terms: dict[str, Any]) -> None:
    if len(turns) > 1:
        turns.pop()
    elif moves := turns[0][0]:
        with suppress(FewestError):
            turns[0] = moves[:-1], fewest.assist(game, moves=moves[:-1], **terms)
    else:
        note("There is nothing to undo.")
