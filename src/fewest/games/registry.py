"""The built-in games by name, and games as a file describes them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from fewest.core.game import Game
from fewest.core.problem import Problem, make_problem, not_a_game_error
from fewest.games.hotter_colder.game import HotterColder
from fewest.games.loader import load_class, names_python_file
from fewest.games.mastermind import BullsAndCows, Mastermind
from fewest.games.parameters import build_game, format_parameter, read_parameters
from fewest.games.tower import Tower
from fewest.games.wordle import Wordle
from fewest.strategy import Spec
from fewest.util.errors import InputError, quote, unknown_name_error
from fewest.util.numbers import pluralize
from fewest.util.user_errors import reporting_user_errors

# A game named here is enrolled in the tests that every game must pass.
GAMES: dict[str, type[Game]] = {
    "tower": Tower,
    "hotter-colder": HotterColder,
    "mastermind": Mastermind,
    "bulls-and-cows": BullsAndCows,
    "wordle": Wordle,
}
PYTHON = "python"  # the name, in files, of any game that is not built in
TABLE = "table"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")


@reporting_user_errors
def make_game(name: str, words: Iterable[str] = ()) -> Game:
    """The game that a command line names."""
    if name in GAMES:
        return build_game(GAMES[name], read_parameters(GAMES[name], words))
    if name.lower().endswith(TABLE_SUFFIXES):
        from fewest.games.tables.reader import read_table

        return build_game(reader := partial(read_table, name), read_parameters(reader, words))
    if names_python_file(name):
        game = build_game(kind := load_class(name), read_parameters(kind, words))
        game.__dict__["_sources"] = [name if name.endswith(".py") else name.rpartition(":")[0]]
        return game
    if "." in name:
        raise InputError(f"the file {quote(name)} must end in .py, {', '.join(TABLE_SUFFIXES)}")
    raise unknown_name_error("game", name, GAMES)


def name_of(game: Game) -> str:
    if type(game).__module__ == "fewest.games.tables.game":  # not imported until it is needed
        return TABLE
    return next((name for name, kind in GAMES.items() if type(game) is kind), PYTHON)


def make_game_spec(game: Game) -> dict[str, Any]:
    """The game as plain data, from which a built-in one can be made again."""
    if not isinstance(game, Game):
        raise not_a_game_error(game)
    name = name_of(game)
    parameters = {key: _plain(value) for key, value in game._parameters().items()}
    origin = {"class": type(game).__name__} if name == PYTHON else {}
    return {"name": name, **origin, "parameters": parameters}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _plain(item) for key, item in value.items()}
    return f"<{type(value).__name__}>"


def format_title(description: dict[str, Any]) -> str:
    """As a command line would name the game, with long values summed up."""
    parameters = description["parameters"]
    if description["name"] == TABLE and all(
        isinstance(parameters.get(k), list) for k in ("names", "tests")
    ):
        extras = "".join(
            f", with {key}" for key in ("targets", "weights", "costs") if key in parameters
        )
        rows, tests = (
            pluralize(len(parameters["names"]), "row"),
            pluralize(len(parameters["tests"]), "test"),
        )
        return f"table of {rows} and {tests}{extras}"
    words = [
        f"{name}=({len(value):,} items)"
        if isinstance(value, list | dict)
        else f"{name}={format_parameter(value)}"
        for name, value in description["parameters"].items()
        if value is not None
    ]
    return " ".join([description.get("class", description["name"]), *words])


def rebuild_game(description: dict[str, Any], game: Game | str | None = None) -> Game:
    """The game that a file describes. One written in Python must be given: files run no code."""
    if isinstance(game, str):
        if not names_python_file(game):
            raise InputError(
                f"--game names a Python file, not {quote(game)}: files carry any other game"
            )
        kind = load_class(game, description.get("class"))
        game = build_game(kind, description["parameters"] if description["name"] == PYTHON else {})
    if game is not None:
        if make_game_spec(game) != description:
            theirs, ours = format_title(description), format_title(make_game_spec(game))
            which = "its data differ" if theirs == ours else f"{theirs!r}, not {ours!r}"
            raise InputError(f"the file is about another game: {which}")
        return game
    if description["name"] == PYTHON:
        raise InputError(
            f"the game {quote(format_title(description))} is written in Python, and files run no code: "
            "name it with --game FILE.py"
        )
    if description["name"] == TABLE:
        from fewest.games.tables.game import rebuild_table

        return rebuild_table(description["parameters"])
    if description["name"] not in GAMES:
        raise unknown_name_error("game", description["name"], GAMES)
    kind, parameters = GAMES[description["name"]], description["parameters"]
    for name in kind._file_parameters:
        if isinstance(parameters.get(name), str):
            raise InputError(f"the file's {name} must be written out, not the name of another file")
    return build_game(kind, parameters)


def make_spec(problem: Problem) -> Spec:
    game = problem.game
    return Spec(
        make_game_spec(game),
        problem.objective,
        problem.rules.rule,
        problem.max_guesses,
        game.label(problem.first[0]) if problem.first else None,
        tuple((game.label(move.guess), game.reply_label(move.reply)) for move in problem.moves),
    )


def rebuild_problem(spec: Spec, game: Game | str | None = None) -> Problem:
    game = rebuild_game(spec.game, game)
    return make_problem(game, spec.objective, spec.rule, spec.max_guesses, spec.first, spec.moves)
