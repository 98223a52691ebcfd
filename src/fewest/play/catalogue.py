"""The games that there are, and the strategies that each has by name."""

import inspect
from dataclasses import dataclass
from typing import Any

from fewest.games.loader import inspect_parameters
from fewest.games.registry import GAMES, load_built_in
from fewest.model.game import Game
from fewest.model.greedy import NAMED_RULES
from fewest.model.solver import OwnMethods


@dataclass(frozen=True)
class GameInfo:
    """A built-in game."""

    name: str
    summary: str
    parameters: dict[str, Any]  # with their defaults
    strategies: list[str]


def list_games() -> list[GameInfo]:
    """The built-in games, their parameters and their named strategies."""
    return [
        GameInfo(
            name,
            (inspect.getdoc(kind) or "").splitlines()[0],
            {key: parameter.default for key, parameter in inspect_parameters(kind).items()},
            list_strategy_names(kind),
        )
        for name, kind in zip(GAMES, map(load_built_in, GAMES), strict=True)
    ]


def list_strategy_names(kind: type[Game]) -> list[str]:
    own_names = kind.strategy_names if issubclass(kind, OwnMethods) else ()
    return [*NAMED_RULES, *own_names]
