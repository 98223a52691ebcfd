"""Options, spelled alike wherever they apply."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from fewest.model.game import Game

GameName = Annotated[str, Argument(metavar="GAME", help="A name from `fewest games`.")]
Parameters = Annotated[
    list[str] | None, Argument(metavar="[NAME=VALUE]...", help="The game's parameters.")
]
Objective = Annotated[Literal["worst", "average"], Option(help="What to make least.")]
Rule = Annotated[Literal["any", "consistent", "hard"], Option(help="Which guesses are legal.")]
MaxGuesses = Annotated[
    int | None, Option(metavar="K", min=0, help="A cap on the whole game, moves included.")
]
First = Annotated[str | None, Option(metavar="GUESS", help="The next guess after the moves.")]
Moves = Annotated[
    list[str] | None, Option("--move", metavar="GUESS=REPLY", help="The game so far; repeat it.")
]
Seed = Annotated[int | None, Option(metavar="S", help="Makes random choices repeatable.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Output = Annotated[str | None, Option("--output", "-o", metavar="FILE", help="Save to this file.")]


def game_named(name: str, parameters: list[str] | None) -> Game:
    from fewest.games.registry import make_game

    return make_game(name, parameters or ())


def question(
    objective: str, rule: str, max_guesses: int | None, first: str | None, moves: list[str] | None
) -> dict[str, Any]:
    """The keyword arguments that pose a problem."""
    return {
        "objective": objective,
        "rule": rule,
        "max_guesses": max_guesses,
        "first": first,
        "moves": moves or (),
    }
