"""Where a game came from: the arguments that made it, and the files that it was read from."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from fewest.util.arguments import PathLike

ATTRIBUTE = "_fewest_origin"  # no user's game has one of this name


@dataclass
class Origin:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    files: list[PathLike] = field(default_factory=list)  # a command must not overwrite them
    notes: list[str] = field(default_factory=list)  # on how those files were understood
    has_weights: bool = False  # the user's data weigh some secrets more than others
    settled: dict[str, Any] | None = None  # the arguments, as files write them


def set_origin(game: object, origin: Origin) -> None:
    vars(game)[ATTRIBUTE] = origin  # this works on a frozen dataclass too


def get_origin(game: object) -> Origin:
    origin: Origin = vars(game)[ATTRIBUTE]
    return origin


def settle_arguments(game: object, owner: type, arguments: dict[str, Any]) -> None:
    """One spelling of what `owner` was given, so that the same game is always saved alike.

    A subclass with a constructor of its own is still known by its own arguments.
    """
    if type(game).__init__ is getattr(owner, "__init__"):  # noqa: B009
        get_origin(game).settled = arguments


def get_arguments(game: object) -> dict[str, Any]:
    """The keyword arguments that make the game again, defaults included."""
    constructor = type(game).__init__
    if constructor is object.__init__:
        return {}
    origin, signature = get_origin(game), inspect.signature(constructor)
    if origin.settled is not None:
        return origin.settled
    bound = signature.bind(game, *origin.args, **origin.kwargs)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for name, value in list(bound.arguments.items())[1:]:
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            arguments.update(value)
        else:
            arguments[name] = value
    return arguments
