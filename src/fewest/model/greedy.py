"""Rating a guess by its parts: the greedy rules, which look one guess ahead.

A rule scores each of a guess's parts by its size, and the guess with the lowest sum of scores wins.
Those count candidates. One more, which the searches start from, goes by weights and costs.
Ties go to a candidate, then to the guess that is first in the game's order.
To add a rule, list it in GREEDY_RULES.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.model.game import Guess, Position, Reply
from fewest.model.notation import index_by_label, label_move, read_guess
from fewest.model.objective import AVERAGE, Objective
from fewest.model.player import Player, Turns
from fewest.model.problem import ANY_GUESS, Problem, State
from fewest.model.replies import Indices, ReplySource, list_rows
from fewest.model.rules import Parts, Rules
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.tree import Departure, Policy, Tree
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import NoStrategyError, TooLargeError
from fewest.util.numbers import Exact
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import quote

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
# Johnson, "An information theory approach to diagnosis" (1960).
INFORMATION_PER_COST = GreedyRule(ENTROPY.score, aim="tells the most for each unit of its cost")
NAMED_RULES = GREEDY_RULES | {"information-per-cost": INFORMATION_PER_COST}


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


MAX_RATED = 1_000_000  # guesses at one position of a position game
Ratings: TypeAlias = NDArray[np.float64]
# Rates some columns on some rows. A guess that leaves all the rows together is rated as infinite.
Rater: TypeAlias = Callable[[ReplySource, Indices, Indices, GreedyRule], Ratings]


class _Choice(NamedTuple):
    guess: Guess
    parts: Parts


class GreedyPlayer(Player, Policy):
    """As it stands, for a position game."""

    def __init__(self, problem: Problem, rule: GreedyRule) -> None:
        self.problem, self.rules, self.rule = problem, problem.rules, rule
        self.opening = tuple(label_move(problem.game, *move) for move in problem.played)
        self._choices: dict[Position, _Choice] = {}
        self._guesses: dict[Position, Guess] = {}

    def turns(self) -> Turns:
        position = self.problem.position
        if self.problem.has_first:
            reply = yield self.problem.first
            position = self._parts_of_first[reply]
        while not self.rules.has_ended(position):
            if position not in self._choices:
                guess = self.pick(position)
                self._choices[position] = _Choice(guess, self.rules.parts(position, guess))
            guess, parts = self._choices[position]
            reply = yield guess
            position = parts[reply]
        return self.rules.answer(position)

    def suggest(self, moves: Sequence[tuple[Guess, Reply]]) -> Guess:
        position = self.problem.position
        for guess, reply in moves:
            position = self.rules.parts(position, guess)[reply]
        return self.pick(position)

    def choose(self, state: State) -> Guess:
        return self.find_guess(state.position)

    def find_guess(self, position: Position) -> Guess:
        """`pick`, remembered. It gives ANY_GUESS where the rule has no useful guess."""
        if position not in self._guesses:
            try:
                self._guesses[position] = self.pick(position)
            except NoStrategyError:
                self._guesses[position] = ANY_GUESS
        return self._guesses[position]

    def pick(self, position: Position) -> Guess:
        rated, idle = [], []
        for guess in watch_items(self._list_guesses(position), "rating guesses"):
            parts = self.rules.parts(position, guess).values()
            if len(parts) == 1 and not self.rules.has_ended(*parts):
                idle.append(guess)
            elif position not in parts and not any(map(self.rules.is_dead_end, parts)):
                if self.rule is FIRST_CANDIDATE:
                    return guess
                rated.append((guess, self._rate_parts(position, guess, parts)))
        if not rated:
            return self._choose_preparation(position, idle)
        best = min(rating for _, rating in rated)
        return next(guess for guess, rating in rated if is_tied(rating, best))

    def _rate_parts(self, position: Position, guess: Guess, parts: Iterable[Position]) -> float:
        if self.rule is INFORMATION_PER_COST:
            return rate_guess(
                Problem(self.rules, position, AVERAGE), ENTROPY, position, guess, parts
            )
        return self.rule.rate(map(self.rules.count, parts))

    def _choose_preparation(self, position: Position, idle: list[Guess]) -> Guess:
        """No guess splits the position. So this is the first after which one does, if there is one."""
        moving = []
        for guess in idle:
            [after] = self.rules.parts(position, guess).values()
            if after != position:
                later = watch_items(self._list_guesses(after), "rating guesses")
                if any(len(self.rules.parts(after, each)) > 1 for each in later):
                    return guess
                moving.append(guess)
        if not moving:
            raise NoStrategyError(f"the greedy rule has no useful guess at {quote(position)}")
        return moving[0]

    def _list_guesses(self, position: Position) -> list[Guess]:
        guesses = list(islice(self.rules.guesses(position), MAX_RATED + 1))
        if len(guesses) > MAX_RATED:
            raise TooLargeError(
                f"too large: a greedy rule rates every guess, and the limit is {MAX_RATED:,}"
            )
        return guesses

    @cached_property
    def _parts_of_first(self) -> Parts:
        return self.rules.parts(self.problem.position, self.problem.first)


class TableGreedyPlayer(GreedyPlayer):
    rules: TableRules

    def __init__(self, problem: Problem, rule: GreedyRule, rate: Rater) -> None:
        super().__init__(problem, rule)
        self.source, self._rate = ReplySource(self.rules), rate

    def pick(self, position: Candidates) -> Guess:
        rules, source, rows = self.rules, self.source, list_rows(position)
        own = source.find_own_columns(rows)
        is_priced = self.rule is INFORMATION_PER_COST
        if is_priced:  # of the candidates that tie, the likeliest is best
            own = own[np.lexsort((own, -source.weigh(rows)))]
        else:
            own = np.sort(own)
        is_evident = len(rows) <= (1 if is_priced and not rules.unit_costs else 2)
        if rules.must_guess_secret and (is_evident or self.rule is FIRST_CANDIDATE):
            return rules.all_guesses[int(own[0])]
        if position == self.problem.position or self.problem.has_first:
            source.keep(self.problem.position)
        columns = source.list_legal(position)
        ratings = self._rate(source, rows, columns, self.rule)
        best = ratings.min(initial=np.inf)
        if best == np.inf and rules.rule != "any":
            raise NoStrategyError("the greedy rule comes to candidates that no legal guess splits")
        if best == np.inf:
            raise rules.inseparable_error(rules.candidates(position))
        tied = columns[is_tied(ratings, best)]
        tied_candidates = own[np.isin(own, tied)]
        return rules.all_guesses[int(tied_candidates[0] if len(tied_candidates) else tied[0])]


def make_player_with(rate: Rater, problem: Problem, name: str) -> GreedyPlayer:
    if isinstance(problem.rules, TableRules):
        return TableGreedyPlayer(problem, NAMED_RULES[name], rate)
    return GreedyPlayer(problem, NAMED_RULES[name])


class Exceptions(Objective):
    """The number of guesses that are not the rule's."""

    def __init__(self, player: GreedyPlayer) -> None:
        super().__init__("exceptions", "fewest exceptions")
        self.player = player

    def find_least_value(self, rules: Rules, position: Position) -> Exact:
        return 0

    def charge(self, rules: Rules, position: Position, guess: Guess) -> Exact:
        return 0 if guess == self.player.find_guess(position) else 1


def list_exceptions(tree: Tree, player: GreedyPlayer) -> list[Departure]:
    """In the order of play. The tree must be a valid strategy for the player's problem."""
    rules = player.rules
    exceptions: list[Departure] = []
    without_any: set[tuple[int, Position]] = set()  # a shared node may be reached very often
    moves: list[tuple[str, str]] = []

    def visit(index: int, position: Position) -> Recursion[None]:
        node, count = tree.nodes[index], len(exceptions)
        if node.guess is None or (index, position) in without_any:
            return
        check_deadline("comparing the strategy with its rule")
        guess = read_guess(rules, position, node.guess)
        if guess != player.find_guess(position):
            exceptions.append(Departure(tuple(moves), node.guess))
        parts = rules.parts(position, guess)
        for label, reply in index_by_label(parts, rules.game.reply_label, "replies").items():
            moves.append((node.guess, label))
            yield visit(node.replies[label], parts[reply])
            moves.pop()
        if len(exceptions) == count:
            without_any.add((index, position))

    run_recursion(visit(0, player.problem.position))
    return exceptions
