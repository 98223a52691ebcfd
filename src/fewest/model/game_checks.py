"""Catches mistakes in a user's game that Python would report from inside fewest, not from theirs."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, cast

from fewest.model.game import Game, PositionGame, TableGame, is_built_in
from fewest.util.errors import InputError
from fewest.util.wording import quote


def check_methods(game: Game, rule: str) -> None:
    """Each method that will be called must be one, and must take the arguments that it is given."""
    base: type[Game]
    if isinstance(game, TableGame):
        base = TableGame
    elif isinstance(game, PositionGame):
        base = PositionGame
    else:
        raise not_a_game_error(game)
    if is_built_in(game):
        return
    unused = _list_unused_methods(game, rule)
    for name, declared in inspect.getmembers(base, inspect.isfunction):
        if not name.startswith("_"):
            _check_is_method(game, name)
            if name not in unused:
                check_signature(game, declared)


def _list_unused_methods(game: Game, rule: str) -> set[str]:
    """A game may have these names for helpers of its own."""
    unused = {"header"}  # only the judge and packages call it, and they check it
    if getattr(game, "confirm", False):
        unused.add("target")
    if rule != "hard":
        unused.add("traits")
    return unused


def _check_is_method(game: Game, name: str) -> None:
    member = getattr(game, name)
    if not callable(member):
        raise InputError(
            f"a game's {name} must be a method, not {quote(member)}: "
            f"write def {name}(self, ...), or give the attribute another name"
        )


def check_signature(game: Game, declared: Callable[..., Any]) -> None:
    """The game's version of a method must take what the base class's does."""
    name, parameters = declared.__name__, list(inspect.signature(declared).parameters)
    if not accepts_arguments(getattr(game, name), len(parameters) - 1):
        raise InputError(
            f"the game's {name}() takes the wrong arguments: write def {name}({', '.join(parameters)})"
        )


def accepts_arguments(function: object, count: int) -> bool:
    if not callable(function):
        return False
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions have no signature
        return True
    return True


def require_hashable(values: Iterable[object], method: str) -> None:
    for value in values:
        try:
            hash(value)
        except TypeError as error:
            raise InputError(
                f"{method}() gave {quote(value)}, which is not hashable: secrets, guesses, "
                "replies and positions must be, as numbers, strings and tuples are"
            ) from error


def require_iterable(given: object, method: str) -> Iterator[Any]:
    if not isinstance(given, Iterable) and not hasattr(given, "__getitem__"):
        raise InputError(f"{method}() gave {quote(given)}, but must return or yield the {method}")
    return iter(cast("Iterable[Any]", given))


def not_a_game_error(given: object) -> InputError:
    if isinstance(given, type):
        return InputError(f"{given.__name__} is a class: make a game of it, as {given.__name__}()")
    return InputError(
        f"{quote(given)} is not a game: make one first, as with Tower(pieces=4) or read_table(path)"
    )
