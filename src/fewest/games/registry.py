"""The built-in games by name, and games and problems as a file describes them."""

from collections.abc import Iterable
from functools import partial
from typing import Any, cast

from fewest.core.extras import HasData, HasLook, get_extra, get_saved_name
from fewest.core.game import Game
from fewest.core.game_checks import not_a_game_error
from fewest.core.notation import label_move
from fewest.core.objective import ObjectiveName
from fewest.core.origin import get_arguments, get_origin
from fewest.core.problem import Problem, make_problem
from fewest.core.spec import GameSpec, Spec
from fewest.core.state import encode_cap
from fewest.games.hotter_colder.game import HotterColder
from fewest.games.loader import load_class, names_python_file, split_file_name
from fewest.games.mastermind import BullsAndCows, Mastermind
from fewest.games.parameters import build_game, format_parameter, read_parameters
from fewest.games.tables.game import TABLE, format_table_title, rebuild_table
from fewest.games.tower import Tower
from fewest.games.wordle import Wordle
from fewest.util.arguments import require_choice
from fewest.util.errors import InputError
from fewest.util.user_errors import reporting_user_errors
from fewest.util.wording import quote, unknown_name_error

# A game listed here is enrolled in the tests that every game must pass.
GAMES: dict[str, type[Game]] = {
    str(get_saved_name(kind)): kind
    for kind in (Tower, HotterColder, Mastermind, BullsAndCows, Wordle)
}
PYTHON = "python"  # the name, in files, of any game that is not built in
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")


@reporting_user_errors
def make_game(name: str, words: Iterable[str] = ()) -> Game:
    """The game that a command line names, with its `name=value` words."""
    if name in GAMES:
        return build_game(GAMES[name], read_parameters(GAMES[name], words))
    if name.lower().endswith(TABLE_SUFFIXES):
        from fewest.games.tables.reader import read_table  # its libraries are slow to load

        reader = partial(read_table, name)
        return build_game(reader, read_parameters(reader, words))
    if names_python_file(name):
        kind = load_class(name)
        game = build_game(kind, read_parameters(kind, words))
        get_origin(game).files.append(split_file_name(name)[0])
        return game
    if "." in name:
        raise InputError(f"the file {quote(name)} must end in .py, {', '.join(TABLE_SUFFIXES)}")
    raise unknown_name_error("game", name, GAMES)


def make_spec(problem: Problem) -> Spec:
    game = problem.game
    return Spec(
        game=make_game_spec(game),
        objective=cast(ObjectiveName, problem.objective.name),
        rule=problem.rules.rule,
        max_guesses=encode_cap(problem.max_guesses),
        first=game.label(problem.first) if problem.has_first else None,
        moves=tuple(label_move(game, guess, reply) for guess, reply in problem.played),
    )


def make_game_spec(game: Game) -> GameSpec:
    """The game as plain data, from which a built-in one can be made again."""
    if not isinstance(game, Game):
        raise not_a_game_error(game)
    data = get_extra(game, HasData)
    parameters = data.get_saved_parameters() if data else _make_plain(get_arguments(game))
    name = get_saved_name(type(game))
    if name is None:
        return GameSpec(name=PYTHON, class_name=type(game).__name__, parameters=parameters)
    return GameSpec(name=name, parameters=parameters)


def rebuild_problem(
    spec: Spec, game: Game | str | None = None, *, needs_matrix: bool = False
) -> Problem:
    game = rebuild_game(spec.game, game)
    return make_problem(
        game,
        spec.objective,
        spec.rule,
        spec.max_guesses,
        spec.first,
        spec.moves,
        needs_matrix=needs_matrix,
    )


def rebuild_game(spec: GameSpec, game: Game | str | None = None) -> Game:
    """The game that a file describes. One written in Python must be given: files run no code."""
    if game is None:
        return _rebuild_built_in(spec)
    if isinstance(game, str):
        game = _rebuild_from_python_file(spec, game)
    check_same_game(spec, game)
    return game


def check_same_game(spec: GameSpec, game: Game) -> None:
    actual = make_game_spec(game)
    if actual != spec:
        theirs, ours = format_title(spec), format_title(actual)
        which = "its data differ" if theirs == ours else f"{theirs!r}, not {ours!r}"
        raise InputError(f"the file is about another game: {which}")


def format_title(spec: GameSpec) -> str:
    """As a command line would name the game, with long values summed up."""
    title = format_table_title(spec.parameters) if spec.name == TABLE else None
    if title:
        return title
    words = [spec.class_name or spec.name]
    for name, value in spec.parameters.items():
        if isinstance(value, list | dict):
            words.append(f"{name}=({len(value):,} items)")
        elif value is not None:
            words.append(f"{name}={format_parameter(value)}")
    return " ".join(words)


def get_look(spec: GameSpec) -> str:
    kind = GAMES.get(spec.name)
    return kind.look if kind and issubclass(kind, HasLook) else "text"


def _rebuild_built_in(spec: GameSpec) -> Game:
    if spec.name == PYTHON:
        raise InputError(
            f"the game {quote(format_title(spec))} is written in Python, and files run no code: "
            "name it with --game FILE.py"
        )
    if spec.name == TABLE:
        return rebuild_table(spec.parameters)
    require_choice("game", spec.name, GAMES)
    kind = GAMES[spec.name]
    for name in kind.file_parameters if issubclass(kind, HasData) else ():
        if isinstance(spec.parameters.get(name), str):
            raise InputError(f"the file's {name} must be written out, not the name of another file")
    return build_game(kind, spec.parameters)


def _rebuild_from_python_file(spec: GameSpec, name: str) -> Game:
    if not names_python_file(name):
        raise InputError(
            f"--game names a Python file, not {quote(name)}: files carry any other game"
        )
    kind = load_class(name, spec.class_name)
    return build_game(kind, spec.parameters if spec.name == PYTHON else {})


def _make_plain(value: Any) -> Any:
    """What JSON cannot hold is known by its type alone."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if hasattr(value, "tolist"):
        return _make_plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_make_plain(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _make_plain(item) for key, item in value.items()}
    return f"<{type(value).__name__}>"
