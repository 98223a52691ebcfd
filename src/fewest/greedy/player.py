"""Plays a greedy rule. Ties go to a candidate, then to the guess that is first in the game's order."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.greedy.rules import FIRST_CANDIDATE, GREEDY_RULES, GreedyRule, is_tied
from fewest.matrix.reply_source import ReplySource, list_rows
from fewest.matrix.tabulate import Indices
from fewest.model.game import Guess, Position, Reply
from fewest.model.notation import label_move
from fewest.model.player import Player, Turns
from fewest.model.problem import ANY_GUESS, Problem
from fewest.model.rules import Parts
from fewest.model.state import State
from fewest.model.table_rules import Candidates, TableRules
from fewest.model.tree import Policy
from fewest.util.deadline import watch_items
from fewest.util.errors import NoStrategyError, TooLargeError
from fewest.util.wording import quote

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
                rated.append((guess, self.rule.rate(map(self.rules.count, parts))))
        if not rated:
            return self._choose_preparation(position, idle)
        best = min(rating for _, rating in rated)
        return next(guess for guess, rating in rated if is_tied(rating, best))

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
        self._source, self._rate = ReplySource(self.rules), rate

    def pick(self, position: Candidates) -> Guess:
        rules, source, rows = self.rules, self._source, list_rows(position)
        own = source.find_own_columns(rows)
        if rules.must_guess_secret and (len(rows) <= 2 or self.rule is FIRST_CANDIDATE):
            return rules.all_guesses[int(own.min())]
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
        tied_candidates = tied[np.isin(tied, own)]
        return rules.all_guesses[int(tied_candidates[0] if len(tied_candidates) else tied[0])]


def make_player_with(rate: Rater, problem: Problem, name: str) -> GreedyPlayer:
    if isinstance(problem.rules, TableRules):
        return TableGreedyPlayer(problem, GREEDY_RULES[name], rate)
    return GreedyPlayer(problem, GREEDY_RULES[name])
