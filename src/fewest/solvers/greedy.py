"""A greedy rule at compiled speed."""

from fewest.greedy.player import GreedyPlayer, make_player_with
from fewest.model.problem import Problem
from fewest.solvers.rating import rate_columns


def make_greedy_player(problem: Problem, name: str) -> GreedyPlayer:
    return make_player_with(rate_columns, problem, name)
