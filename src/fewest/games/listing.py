"""What games there are."""

import inspect
from dataclasses import dataclass
from typing import Any

from fewest.games.parameters import signature
from fewest.games.registry import GAMES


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
            {key: parameter.default for key, parameter in signature(kind).items()},
            [],
        )
        for name, kind in GAMES.items()
    ]
