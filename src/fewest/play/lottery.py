"""The two sides of a game that is played for its value: the player's lottery, and the oracle's odds."""

import copy
import math
import time
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from fewest.games.registry import check_same_game
from fewest.model.game import Game
from fewest.model.notation import GivenMove
from fewest.model.saved import open_tree
from fewest.model.variants.game import require_table_game
from fewest.render.strategy import Strategy, get_tree, require_strategy_or_path
from fewest.search.solve import solve
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError, TooLargeError, warn
from fewest.util.numbers import Exact


class FoundLottery(NamedTuple):
    strategy: Strategy
    lower: Exact | None = None  # on the value of the game, if it was searched for


def find_lottery(
    game: Game,
    rule: str,
    max_guesses: int | None,
    threads: int | None,
    deadline: float,
    first: object = None,
    moves: Iterable[GivenMove] = (),
) -> FoundLottery:
    """The best that there is time for."""
    seconds = None if deadline == math.inf else max(deadline - time.monotonic(), 0)
    result = solve(
        game,
        objective="mixed",
        rule=rule,  # type: ignore[arg-type]
        max_guesses=max_guesses,
        first=first,
        moves=moves,
        threads=threads,
        time_limit=seconds,
    )
    if result.strategy is None:
        raise TooLargeError("there was no time to find a lottery: give a longer --time-limit")
    if not result.optimal:
        warn("There was no time to prove the best lottery and odds, so these are the best found.")
    return FoundLottery(result.strategy, result.lower)


def open_lottery(game: Game, given: Strategy | PathLike, objective: str) -> FoundLottery:
    source = require_strategy_or_path(given)
    tree = get_tree(source) if isinstance(source, Strategy) else open_tree(source)
    if tree.lottery is None or objective not in ("worst", "mixed"):
        raise InputError("--strategy here takes a lottery, from `solve --objective mixed`")
    check_same_game(tree.spec.game, game)
    return FoundLottery(Strategy(tree, game))


def weigh_by_odds(game: Game, found: FoundLottery) -> Game:
    """The same game, with the oracle's odds in place of its weights."""
    tree, weighted = get_tree(found.strategy), copy.copy(game)
    assert tree.lottery
    odds, secrets = tree.lottery.odds, require_table_game(game, "a lottery").secrets()
    sharing = Counter(map(game.label, secrets))

    def weigh(secret: object) -> Fraction:
        return Fraction(odds.get(game.label(secret), 0), sharing[game.label(secret)])

    vars(weighted)["weight"] = weigh
    if tree.spec.moves or tree.spec.first is not None:  # the odds have lost some of them
        vars(weighted)["symmetries"] = tuple
    return weighted
