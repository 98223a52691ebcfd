"""Picks the dealer that suits a game."""

from collections.abc import Sequence
from random import Random

from fewest.model.extras import PlaysUnlisted, get_extra
from fewest.model.game import Game
from fewest.model.notation import GivenMove
from fewest.model.position_rules import IntervalRules
from fewest.model.problem import make_problem
from fewest.model.table_rules import TableRules
from fewest.play.dealer import Dealer, IntervalDealer, TableDealer, UnlistedDealer
from fewest.play.line_dealer import LineDealer


def make_dealer(game: Game, rule: str, moves: Sequence[GivenMove], chance: Random) -> Dealer:
    unlisted_game = get_extra(game, PlaysUnlisted)
    if unlisted_game and rule == "any" and not moves:
        return UnlistedDealer(unlisted_game, chance)
    problem = make_problem(game, rule=rule, moves=moves)
    if isinstance(problem.rules, TableRules):
        return TableDealer(problem, chance)
    if isinstance(problem.rules, IntervalRules):
        return IntervalDealer(problem, chance)
    return LineDealer(problem, chance)
