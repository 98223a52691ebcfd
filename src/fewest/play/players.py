"""Turns what a user gives as a strategy into a player."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from fewest.files.saved import lists_games, open_tree
from fewest.games.registry import check_same_game
from fewest.greedy.rules import GREEDY_RULES
from fewest.model.extras import get_extra
from fewest.model.game import Game, Guess, Reply
from fewest.model.game_checks import accepts_arguments
from fewest.model.notation import GivenMove
from fewest.model.objective import OBJECTIVES
from fewest.model.open_lists import admit_guesses
from fewest.model.player import FunctionPlayer, HasStrategies, Player, Turns
from fewest.model.problem import make_problem
from fewest.model.tree import Tree
from fewest.play.catalogue import list_strategy_names
from fewest.play.listed_games import read_listed_games
from fewest.solvers.greedy import make_greedy_player
from fewest.strategy import Strategy, get_tree, require_strategy_or_path
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import unknown_name_error

GivenStrategy: TypeAlias = Strategy | PathLike | Callable[[Any], Turns]


def make_player(
    given: GivenStrategy,
    game: Game,
    rule: str = "any",
    first: object = None,
    moves: Sequence[GivenMove] = (),
) -> Player:
    if is_greedy_rule(given):
        return make_greedy_player(
            make_problem(game, rule=rule, first=first, moves=moves), str(given)
        )
    owner = get_extra(game, HasStrategies)
    is_named = owner and isinstance(given, str) and given in owner.strategy_names
    if (
        first is None
        and not is_named
        and isinstance(given, str | os.PathLike)
        and lists_games(given)
    ):
        return read_listed_games(given, make_problem(game, moves=moves))
    if first is not None or moves:
        raise InputError(
            "only the greedy rules can start from --move or --first, and a list of games from --move"
        )
    if owner and is_named:
        return owner.make_player(str(given))
    if callable(given):
        return FunctionPlayer(partial(_start_turns, given, game))
    tree = _open_strategy(require_strategy_or_path(given), game)
    check_same_game(tree.spec.game, game)
    return TreePlayer(tree, game)


def prepare_game(
    game: Game, given: GivenStrategy, moves: Sequence[GivenMove], first: object = None
) -> Game:
    """The game as this strategy must play it."""
    return admit_guesses(game, moves, first) if is_greedy_rule(given) else game


def is_greedy_rule(given: GivenStrategy) -> bool:
    return isinstance(given, str) and given in GREEDY_RULES


def _start_turns(function: Callable[[Any], Turns], game: Game) -> Turns:
    if not accepts_arguments(function, 1):
        raise InputError("a strategy function must take one argument, the game")
    turns = function(game)
    if not inspect.isgenerator(turns):
        raise InputError("a strategy function must yield its guesses: reply = yield guess")
    return turns


def _open_strategy(given: Strategy | PathLike, game: Game) -> Tree:
    if isinstance(given, Strategy):
        return get_tree(given)
    if not Path(given).exists() and not Path(given).suffix:
        raise unknown_name_error("strategy", given, list_strategy_names(type(game)))
    return open_tree(given)


class TreePlayer(Player):
    def __init__(self, tree: Tree, game: Game) -> None:
        self.opening = tree.spec.moves
        self._tree, self._nodes, self._game = tree, tree.nodes, game
        if not OBJECTIVES[tree.spec.objective].has_strict_cap:
            self.soft_cap = tree.spec.max_guesses

    def turns(self) -> Turns:
        node = self._nodes[0]
        while node.guess is not None:
            reply = yield node.guess
            child = node.replies.get(self._game.reply_label(reply))
            if child is None:
                return None
            node = self._nodes[child]
        return node.answer

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> str | None:
        return self._nodes[self._find_node(moves)].guess

    def look_ahead(self, moves: Sequence[tuple[Guess, Reply]]) -> Tree:
        return self._tree.cut(self._find_node(moves))

    def _find_node(self, moves: Sequence[tuple[Guess, Reply]]) -> int:
        index = 0
        for guess, reply in moves:
            node = self._nodes[index]
            if self._game.label(guess) == node.guess:
                index = node.replies.get(self._game.reply_label(reply), index)
        return index
