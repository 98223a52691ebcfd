"""Options, spelled alike wherever they apply. Their names are the functions' keywords."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import click

from fewest.cli.output import SAID_JSON, note, say_json
from fewest.games.loader import load_generator, names_python_file
from fewest.games.registry import GAMES, make_game
from fewest.model.game import Game, get_origin
from fewest.model.objective import OBJECTIVES
from fewest.util.errors import ContradictionError, InputError, NoStrategyError
from fewest.util.numbers import parse_int
from fewest.util.wording import join_names, quote

Command: TypeAlias = Callable[..., None]

RANGE = re.compile(r"(\w+)=(-?\d[^./\\]*\.\.[^/\\]*)")
GAME_ARGUMENTS = (
    click.argument("name", metavar="GAME"),
    click.argument("parameters", metavar="[NAME=VALUE]...", nargs=-1),
)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several decorators as one."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


class Whole(click.ParamType):  # type: ignore[type-arg]
    """A whole number, written as a game's parameter may be."""

    name = "whole number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number = parse_int(str(value))
        if number is None:
            option = param.opts[0] if param else "number"
            raise InputError(f"{option}={quote(value)} must be a whole number")
        return number


def _making_game(command: Command) -> Command:
    """The command is given the game that its arguments name."""

    @wraps(command)
    def with_game(name: str, parameters: tuple[str, ...], **options: Any) -> None:

        made = make_game(name, parameters)
        for line in get_origin(made).notes:
            note(line)
        command(made, **options)

    return with_game


def _reading_sizes(command: Command) -> Command:
    """A word such as n=1..500 becomes `sizes`, and the game is made at the largest."""

    @wraps(command)
    def with_sizes(name: str, parameters: tuple[str, ...], **options: Any) -> None:
        from fewest.contest.sizes import parse_range

        sizes, words = {}, []
        for word in parameters:
            found = RANGE.fullmatch(word) if name in GAMES or names_python_file(name) else None
            if found:
                sizes[found[1]] = parse_range(found[1], found[2])
            words.append(f"{found[1]}={sizes[found[1]][-1]}" if found else word)
        if len(sizes) > 1:
            raise InputError(f"only one parameter may vary, not {join_names(list(sizes))}")
        command(name, tuple(words), sizes=sizes or None, **options)

    return with_sizes


game = together(*GAME_ARGUMENTS, _making_game)
game_with_sizes = together(*GAME_ARGUMENTS, _reading_sizes, _making_game)
games = click.option("--games", type=Whole(), metavar="T", help="Games in one run of a program.")
objective = click.option(
    "--objective",
    default="worst",
    metavar="|".join(OBJECTIVES),
    help="What to minimise [worst].",
)
rule = click.option(
    "--rule", default="any", metavar="any|consistent|hard", help="Which guesses are legal [any]."
)
variant = together(
    click.option(
        "--lies", type=Whole(), default=0, metavar="K", help="Up to K replies may be false."
    ),
    click.option("--boards", type=Whole(), default=1, metavar="K", help="K secrets at once."),
)
max_guesses = click.option(
    "--max-guesses", type=Whole(), metavar="K", help="A cap on the whole game, moves included."
)
first = click.option("--first", metavar="GUESS", help="The next guess after the moves.")
moves = click.option(
    "--move", "moves", multiple=True, metavar="GUESS=REPLY", help="The game so far; repeat it."
)
problem = together(objective, rule, max_guesses, first, moves)
lottery = click.option("--strategy", metavar="FILE", help="A saved lottery, for --objective mixed.")
top = click.option("--top", type=Whole(), metavar="K", help="Rank the K best next guesses.")
seed = click.option("--seed", type=Whole(), metavar="S", help="Makes random choices repeatable.")


def _explaining_no(command: Command) -> Command:
    """With --json there is one object even when the answer is no."""

    @wraps(command)
    def explained(*arguments: Any, json: bool, **options: Any) -> None:
        try:
            command(*arguments, json=json, **options)
        except (NoStrategyError, ContradictionError) as error:
            if json and SAID_JSON not in click.get_current_context().meta:
                say_json(None, lower=None, upper=None, optimal=False, reason=str(error))
            raise

    return explained


json = together(click.option("--json", is_flag=True, help="Print one JSON object."), _explaining_no)
output = click.option("-o", "--output", metavar="FILE", help="Save to this file.")
proof = click.option(
    "--proof", metavar="FILE", help="Save why no strategy is better (.jsonl or .gz)."
)
memory = click.option("--memory", metavar="2GB", help="A cap on the whole process.")
checkpoint = click.option(
    "--checkpoint", metavar="FILE", help="Save progress here, and resume from it."
)
threads = click.option("--threads", type=Whole(), metavar="N", help="Default: the usable cores.")
time_limit = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Settle for less than a proof after this."
)
python_game = click.option(
    "--game", metavar="FILE.py", help="The game, if it is written in Python."
)


def load_strategy(name: str | None) -> Any:
    """A Python file is run for its generator. The functions take any other name as it is."""

    return load_generator(name) if name and names_python_file(name) else name


def note_unused_weights(game: Game, objective: str) -> None:

    if objective == "worst" and get_origin(game).has_weights:
        note("The worst case takes no account of the weights; --objective average would use them.")


def drop_unset(options: dict[str, Any]) -> dict[str, Any]:
    """Without the options that were left out, so that the function's own defaults apply."""
    return {name: value for name, value in options.items() if value is not None}
