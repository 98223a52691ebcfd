"""Turns what a user gives as a strategy into a player."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

from fewest.core.game import Game, Guess, Reply
from fewest.core.player import Player, Rest, Turns
from fewest.core.problem import GivenMove, Problem, make_problem
from fewest.files.reading import PathLike
from fewest.files.strategy import load
from fewest.games.registry import rebuild_game
from fewest.play.catalogue import list_strategy_names
from fewest.search.result import strategy_or_path
from fewest.solvers.greedy import GREEDY_RULES, GreedyPlayer
from fewest.strategy import Strategy
from fewest.util.errors import InputError, quote, unknown_name_error

GivenStrategy: TypeAlias = Strategy | PathLike | Callable[[Any], Turns]


@dataclass
class Terms:
    """A problem that is posed only if someone needs it: many games are too large to list."""

    game: Game
    rule: str = "any"
    first: object = None
    moves: tuple[GivenMove, ...] = ()

    @cached_property
    def problem(self) -> Problem:
        return make_problem(
            self.game, "worst", self.rule, None, self.first, self.moves, tabulated=False
        )


def make_player(given: GivenStrategy, terms: Terms) -> Player:
    """A saved strategy brings its own moves, which are put into `terms`."""
    game = terms.game
    names = list_strategy_names(type(game))
    if isinstance(given, str) and given in names and given in GREEDY_RULES:
        return GreedyPlayer(
            make_problem(game, "worst", terms.rule, None, terms.first, terms.moves), given
        )
    if isinstance(given, str) and given in GREEDY_RULES and not Path(given).exists():
        raise InputError(
            f"the greedy rule {quote(given)} needs each secret to have one fixed reply to a guess, "
            "so not a position game, or a table with blanks or several states in a cell"
        )
    if terms.first is not None or terms.moves:
        raise InputError("only the greedy rules can start from --move or --first")
    if isinstance(given, str) and given in names:
        return game._construction(given)
    if callable(given):
        return Player(partial(_turns_of, given, game))
    given = strategy_or_path(given)
    if not isinstance(given, Strategy):
        if not Path(given).exists() and not Path(given).suffix:
            raise unknown_name_error("strategy", given, names)
        given = load(given)
    strategy = given
    rebuild_game(strategy._spec.game, game)
    terms.moves = strategy._spec.moves
    return SavedPlayer(strategy, game)


def _turns_of(function: Callable[[Any], Turns], game: Game) -> Turns:
    turns = function(game)
    if not inspect.isgenerator(turns):
        raise InputError("a strategy function must yield its guesses: reply = yield guess")
    return turns


class SavedPlayer(Player):
    def __init__(self, strategy: Strategy, game: Game) -> None:
        self.nodes, self.game = strategy._nodes, game

    def turns(self) -> Turns:
        node = self.nodes[0]
        while node.guess is not None:
            reply = self.game.reply_label((yield node.guess))
            if reply not in node.replies:
                return None
            node = self.nodes[node.replies[reply]]
        return node.answer

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> str | None:
        return self.nodes[self._reached(moves)].guess

    def rest_after(self, moves: Sequence[tuple[Guess, Reply]]) -> Rest:
        rests: dict[int, Rest] = {}
        for index in reversed(range(self._reached(moves), len(self.nodes))):
            node = self.nodes[index]
            if node.guess is None:
                rests[index] = Rest(0, 0, 0, node.count if node.weight is None else node.weight)
                continue
            parts = [rests[child] for child in node.replies.values()]
            weight = sum(part.weight for part in parts)
            rests[index] = Rest(
                guesses=1 + max(part.guesses for part in parts),
                worst=node.cost + max(part.worst for part in parts),
                total=node.cost * weight + sum(part.total for part in parts),
                weight=weight,
            )
        return rests[index]

    def _reached(self, moves: Sequence[tuple[Guess, Reply]]) -> int:
        index = 0
        for guess, reply in moves:
            if self.game.label(guess) == self.nodes[index].guess:
                index = self.nodes[index].replies.get(self.game.reply_label(reply), index)
        return index
