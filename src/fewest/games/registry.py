"""The built-in games by name, and games and problems as a file describes them."""

import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any, cast

import msgspec

from fewest.games.loader import (
    build_game,
    format_parameter,
    load_class,
    names_python_file,
    read_parameters,
    split_file_name,
)
from fewest.model.extras import Extras, Vocabulary
from fewest.model.game import Game, get_origin
from fewest.model.problem import PYTHON, GameSpec, Problem, Spec, make_game_spec, make_problem
from fewest.model.variants.game import Variant, vary
from fewest.util.arguments import reporting_user_errors, require_choice
from fewest.util.errors import InputError
from fewest.util.files import recording_reads
from fewest.util.wording import quote, unknown_name_error

# A game listed here is enrolled in the tests that every game must pass.
GAMES = {
    "tower": "fewest.games.tower:Tower",
    "hotter-colder": "fewest.games.hotter_colder.game:HotterColder",
    "mastermind": "fewest.games.mastermind:Mastermind",
    "bulls-and-cows": "fewest.games.mastermind:BullsAndCows",
    "wordle": "fewest.games.wordle.game:Wordle",
}
TABLE = "table"  # the name, in files, of any table. Tables are imported only where one is met
DIGEST_LENGTH = 32  # hexadecimal digits


def load_built_in(name: str) -> type[Game]:
    """Only the game that is played is imported."""
    return cast("type[Game]", pkgutil.resolve_name(GAMES[name]))


@reporting_user_errors
def make_game(name: str, words: Iterable[str] = ()) -> Game:
    """The game that a command line names, with its `name=value` words."""
    if name in GAMES:
        kind = load_built_in(name)
        return build_game(kind, read_parameters(kind, words))
    if names_python_file(name):
        with recording_reads() as files:
            kind = load_class(name)
            game = build_game(kind, read_parameters(kind, words))
        get_origin(game).files += files
        return game
    from fewest.games.table.reader import open_table

    table = open_table(name, list(words))
    if table is None:
        raise unknown_name_error("game", name, GAMES)
    return table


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
        takes_mixed=True,
    )


def rebuild_game(spec: GameSpec, game: Game | str | None = None) -> Game:
    """The game that a file describes. One written in Python must be given: files run no code."""
    if isinstance(game, Variant):
        check_same_game(spec, game)
        return game
    if game is None:
        game = _rebuild_built_in(spec)
    else:
        game = _rebuild_from_python_file(spec, game) if isinstance(game, str) else game
        check_same_game(spec.get_base(), game)
    return vary(game, spec.lies, spec.boards)


def check_same_game(spec: GameSpec, game: Game) -> None:
    difference = compare_games(spec, make_game_spec(game))
    if difference:
        raise InputError(f"the file is about another game: {difference}")


def compare_games(saved: GameSpec, given: GameSpec) -> str | None:
    """How they differ, if they do. One table can be saved in several ways."""
    if saved == given:
        return None
    if (saved.lies, saved.boards) != (given.lies, given.boards):
        if not saved.is_variant:
            return f"one without --{'lies' if given.lies else 'boards'}"
        return (
            f"one with --lies {saved.lies}" if saved.lies else f"one with --boards {saved.boards}"
        )
    if saved.name == given.name == TABLE:
        from fewest.games.table.saved import find_difference

        return find_difference(saved.parameters, given.parameters)
    theirs, ours = format_title(saved), format_title(given)
    return "its data differ" if theirs == ours else f"{theirs!r}, not {ours!r}"


def is_same_problem(saved: Spec, given: Spec) -> bool:
    is_same_question = msgspec.structs.replace(saved, game=given.game) == given
    return is_same_question and not compare_games(saved.game, given.game)


def format_title(spec: GameSpec) -> str:
    """As a command line would name the game, with long values summed up."""
    if spec.name == TABLE:
        from fewest.games.table.saved import format_table_title

        return format_table_title(spec.parameters)
    words = [spec.class_name or spec.name]
    for name, value in spec.parameters.items():
        if isinstance(value, list | dict):
            words.append(f"{name}=({len(value):,} items)")
        elif value is not None:
            words.append(f"{name}={format_parameter(value)}")
    return " ".join(words)


def make_digest(spec: GameSpec) -> str | None:
    """Of a game that has lists or tables, which its title only sums up."""
    if not any(isinstance(value, list | dict) for value in spec.parameters.values()):
        return None
    import hashlib

    return hashlib.sha256(msgspec.json.encode(spec.get_base())).hexdigest()[:DIGEST_LENGTH]


def get_saved_vocabulary(spec: GameSpec) -> Vocabulary:
    if spec.name != TABLE:
        return Vocabulary()
    from fewest.games.table.game import Table

    return Table.vocabulary


def _rebuild_built_in(spec: GameSpec) -> Game:
    if spec.name == PYTHON:
        raise InputError(
            f"the game {quote(format_title(spec))} is written in Python, and files run no code: "
            "name it with --game FILE.py"
        )
    if spec.name == TABLE:
        from fewest.games.table.saved import rebuild_table

        return rebuild_table(spec.parameters)
    require_choice("game", spec.name, GAMES)
    return _build_saved(load_built_in(spec.name), spec.parameters)


def _build_saved(kind: type[Game], parameters: Mapping[str, Any]) -> Game:
    if issubclass(kind, Extras):
        parameters = kind.read_saved_parameters(parameters)
    return build_game(kind, parameters)


def _rebuild_from_python_file(spec: GameSpec, name: str) -> Game:
    if not names_python_file(name):
        raise InputError(
            f"--game names a Python file, not {quote(name)}: files carry any other game"
        )
    kind = load_class(name, spec.class_name)
    game = _build_saved(kind, spec.parameters) if spec.name == PYTHON else build_game(kind, {})
    get_origin(game).files.append(split_file_name(name)[0])
    return game
