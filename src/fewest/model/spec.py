"""A problem as plain data: what a saved file says that it is about."""

from typing import Annotated, Any, TypeAlias, cast

import msgspec

from fewest.model.extras import HasData, get_extra, get_saved_name
from fewest.model.game import Game
from fewest.model.game_checks import not_a_game_error
from fewest.model.notation import label_move
from fewest.model.objective import ObjectiveName
from fewest.model.origin import get_arguments
from fewest.model.problem import Problem
from fewest.model.rules import RuleName
from fewest.model.state import encode_cap

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]


class GameSpec(
    msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    name: str
    class_name: str | None = msgspec.field(default=None, name="class")  # of a user's game
    parameters: dict[str, Any]


class Spec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Guesses and replies are given by their labels."""

    game: GameSpec
    objective: ObjectiveName
    rule: RuleName
    max_guesses: Count | None
    first: str | None
    moves: tuple[tuple[str, str], ...]


PYTHON = "python"  # the name, in files, of any game that is not built in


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
