"""Holds what a file says that it is about against the game."""

from fewest.games.registry import rebuild_game, rebuild_problem
from fewest.model.game import Game
from fewest.model.problem import Problem
from fewest.model.spec import Spec
from fewest.util.errors import FewestError, RejectedError


def rebuild_checked_problem(
    spec: Spec, game: Game | str | None, where: str, *, needs_matrix: bool = False
) -> Problem:
    rebuilt = game if isinstance(game, Game) else rebuild_game(spec.game, game)
    try:
        # Given the game, this also confirms that the header describes them truly.
        return rebuild_problem(spec, rebuilt, needs_matrix=needs_matrix)
    except FewestError as error:
        raise RejectedError(f"{where}: {error}") from None
