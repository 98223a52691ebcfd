"""Rating a guess by its parts: the greedy rules, which look one guess ahead.

A rule scores each of a guess's parts by its size, and the guess with the lowest sum of scores wins.
Played by name, a rule counts candidates. The searches use `rate_guess`, with weights and costs.
To add a rule, list it in GREEDY_RULES.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fewest.model.game import Guess, Position
from fewest.model.problem import Problem

TINY_COST = 1e-12  # stands in for a cost of 0
ROUNDING = 1e-11  # relative: ratings that differ by less are equal


class GreedyRule(NamedTuple):
    score: Callable[[float], float]  # of a part, by its size
    takes_largest: bool = False  # score instead of their sum
    aim: str = "the rule rates best"  # as in "the guess that ..."

    def rate(self, sizes: Iterable[float]) -> float:
        scores = map(self.score, sizes)
        return max(scores) if self.takes_largest else math.fsum(scores)


# The most information. Neuwirth, "Some strategies for Mastermind" (1982).
ENTROPY = GreedyRule(
    lambda size: size * math.log(size or 1), aim="tells the most, by the entropy of its replies"
)
# Irving, "Towards an optimum Mastermind strategy" (1979).
EXPECTED_SIZE = GreedyRule(lambda size: size**2, aim="leaves the fewest {candidates} on average")
# Kooi, "Yet another Mastermind strategy" (2005).
MOST_PARTS = GreedyRule(lambda size: -1, aim="can get the most different replies")
# Every guess ties, so the first candidate wins. Shapiro, "Playing Mastermind logically" (1983).
FIRST_CANDIDATE = GreedyRule(lambda size: 0, aim="splits the {candidates}")

GREEDY_RULES = {
    # The smallest largest part. Knuth, "The computer as Master Mind" (1977).
    "knuth": GreedyRule(
        lambda size: size, takes_largest=True, aim="leaves the fewest {candidates} at worst"
    ),
    "entropy": ENTROPY,
    "most-parts": MOST_PARTS,
    "expected-size": EXPECTED_SIZE,
    "first-candidate": FIRST_CANDIDATE,
}


def is_tied(rating: Any, best: float) -> Any:
    """For one rating, or an array of them."""
    return rating <= best + abs(best) * ROUNDING


def rate_for_cost(of_parts: Any, of_whole: float, cost: Any) -> Any:
    """What a guess takes off the position's score for each unit of cost. Lower is better.

    It takes numbers or arrays. Parts that overlap may gain nothing, and then cost is no excuse.
    """
    change = of_parts - of_whole
    return change / (cost + TINY_COST) ** (change < 0)


def rate_guess(
    problem: Problem, rule: GreedyRule, position: Position, guess: Guess, parts: Iterable[Position]
) -> float:
    """By weight and cost, as far as the objective has them."""
    rules, objective = problem.rules, problem.objective
    measure = rules.weight if objective.is_weighted else rules.count
    rating = rule.rate(float(measure(part)) for part in parts)
    cost = float(rules.cost(guess)) if objective.uses_costs else 1
    return float(rate_for_cost(rating, rule.score(float(measure(position))), cost))
