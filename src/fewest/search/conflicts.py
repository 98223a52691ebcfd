"""The conflicts that a static list must split: all that its search knows of a game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewest.model.game import Guess, has_own_table
from fewest.model.overlaps import Overlaps
from fewest.model.problem import Problem
from fewest.model.replies import Indices, Matrix, ReplySource, draw, list_rows
from fewest.model.table_rules import TableRules
from fewest.search import _core
from fewest.search.engine import shrink_cells
from fewest.search.matrix import KernelGame
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import FewestError, InputError
from fewest.util.numbers import Exact
from fewest.util.resources import find_usable_memory


class Sheet(NamedTuple):
    """The conflicts for the kernel: pairs of rows that share a part and differ in target."""

    table: Matrix
    replies: int
    columns: Indices  # the guesses' numbers
    parts: Sequence[int]  # by row, after any fixed first guess
    targets: Sequence[int]  # by row
    symmetries: Sequence[Sequence[int]] = ()  # on the columns; they keep any fixed first guess


class Conflicts(ABC):
    """A conflict is a few candidates with which the game cannot end, so a list must split them.

    Guesses are known by their numbers. A fixed first guess is taken as made, and is in no list.
    """

    sheets_are_whole = True  # or else a sheet has only the conflicts that `find` has given so far

    def __init__(self, problem: Problem, guesses: Sequence[Guess]) -> None:
        self.problem, self.guesses = problem, guesses
        self.chance = np.random.default_rng(0)
        self.costs, self.scale = self._scale_costs()

    @abstractmethod
    def find(self, chosen: list[int]) -> Sequence[Any]:
        """Some of the conflicts that the guesses leave. None, only if they settle the game."""

    @abstractmethod
    def mark(self, conflicts: Sequence[Any], numbers: Indices) -> NDArray[np.bool_]:
        """Whether each guess (a column) splits each conflict (a row)."""

    @abstractmethod
    def rate(self, conflicts: Sequence[Any]) -> tuple[Indices, Indices]:
        """Some guesses, not all useless, and how many of the conflicts each splits."""

    @abstractmethod
    def make_sheet(self) -> Sheet:
        """It has every guess."""

    def _scale_costs(self) -> tuple[NDArray[np.int64], Exact]:
        """The kernel counts in whole numbers, each worth 1 / scale."""
        rules = self.problem.rules
        if rules.unit_costs:
            return np.ones(len(self.guesses), np.int64), 1
        costs = [rules.cost(guess) for guess in watch_items(self.guesses, "listing the costs")]
        divisor = math.gcd(*(cost.numerator for cost in costs)) or 1
        scale = Fraction(math.lcm(*(cost.denominator for cost in costs)), divisor)
        if sum(costs) * scale >= _core.NEVER:
            raise InputError("the costs have too many digits to add up exactly; round them")
        return np.array([int(cost * scale) for cost in costs], np.int64), scale


# The cells of a sample, with a game's own `table` and without.
FAST_CELLS, SLOW_CELLS = 1 << 26, 1 << 20
MIN_SAMPLED = 64  # guesses
MAX_FOUND = 1024  # conflicts at a time
RATINGS_PER_SAMPLE = 16  # a greedy step takes that much less than a sample


class PairConflicts(Conflicts):
    """For a table game: two candidates whose targets differ, by their places in the list."""

    def __init__(self, problem: Problem, rules: TableRules) -> None:
        super().__init__(problem, rules.all_guesses)
        self.rules, self.source = rules, ReplySource(rules)
        self._rows = list_rows(problem.position)
        self._targets = np.array(self.rules.number_targets(self.problem.position))
        self._cells = FAST_CELLS if has_own_table(rules.game) else SLOW_CELLS
        self._first = [rules.guess_index[problem.first]] if problem.has_first else []
        self._start = np.zeros(len(self._rows), np.intp)
        for number in self._first:
            self._start = self._split(self._start, number)
        # The last list and its parts, since the next is often the same with one more guess.
        self._latest: tuple[list[int], Indices] = [], self._start

    @property
    def is_large(self) -> bool:
        """Whether a sample leaves guesses out."""
        return self._count_sampled() < len(self.guesses)

    def find(self, chosen: list[int]) -> Sequence[Any]:
        made, parts = self._latest
        if chosen[: len(made)] != made:
            made, parts = [], self._start
        for number in chosen[len(made) :]:
            parts = self._split(parts, number)
        self._latest = chosen.copy(), parts
        # In any order, a part with two targets has neighbours whose targets differ.
        order = self.chance.permutation(np.flatnonzero(np.bincount(parts)[parts] > 1))
        order = order[parts[order].argsort(kind="stable")]
        are_conflicts = (np.diff(parts[order]) == 0) & (np.diff(self._targets[order]) != 0)
        places = draw(np.flatnonzero(are_conflicts), MAX_FOUND, self.chance)
        return list(zip(order[places].tolist(), order[places + 1].tolist(), strict=True))

    def mark(self, conflicts: Sequence[Any], numbers: Indices) -> NDArray[np.bool_]:
        places, pairs = np.unique(np.ravel(conflicts), return_inverse=True)
        table = self.source.take(self._rows[places], numbers)[:, : len(numbers)]
        return np.asarray(table[pairs[::2]] != table[pairs[1::2]])

    def rate(self, conflicts: Sequence[Any]) -> tuple[Indices, Indices]:
        count = self._cells // RATINGS_PER_SAMPLE // (2 * len(conflicts))
        numbers = self._draw_guesses(max(count, MIN_SAMPLED))
        gains = self.mark(conflicts, numbers).sum(axis=0)
        if not gains.any():
            numbers = np.arange(len(self.guesses))
            gains = self.mark(conflicts[:1], numbers).sum(axis=0)
        if not gains.any():
            raise self._inseparable_error(conflicts[0])
        return numbers, gains

    def make_sheet(self) -> Sheet:
        game = KernelGame(self.problem, self.source)
        group = [symmetry.on_guesses.tolist() for symmetry in game.symmetries]
        if self._first:
            group = _core.stabilizer(group, game.find_column(self.problem.first))
        parts = self._start.tolist()
        return Sheet(game.table, game.game.replies, game.columns, parts, game.targets, group)

    def sample_sheet(self, chosen: list[int]) -> Sheet:
        """It has these guesses and some others, so it is good for lists and for no lower bound."""
        columns = np.union1d(self._draw_guesses(self._count_sampled()), np.array(chosen, np.intp))
        table, replies = shrink_cells(self.source.take(self._rows, columns))
        return Sheet(table, replies, columns, self._start.tolist(), self._targets.tolist())

    def _count_sampled(self) -> int:
        return max(min(self._cells, find_usable_memory() // 8) // len(self._rows), MIN_SAMPLED)

    def _draw_guesses(self, count: int) -> Indices:
        total = len(self.guesses)
        return np.sort(self.chance.choice(total, min(count, total), replace=False))

    def _split(self, parts: Indices, number: int) -> Indices:
        """Parts are numbered from 0. A candidate that is alone in its part needs no reply."""
        shared = np.flatnonzero(np.bincount(parts)[parts] > 1)
        replies = np.zeros_like(parts)
        if len(shared):
            replies[shared] = self.source.take(self._rows[shared], np.array([number]))[:, 0]
        return np.unique(parts * (replies.max() + 1) + replies, return_inverse=True)[1]

    def _inseparable_error(self, conflict: tuple[int, int]) -> FewestError:
        rules = self.rules
        secrets = [rules.secrets[self._rows[place]] for place in sorted(conflict)]
        if rules.must_guess_secret:
            return rules.false_win_error(*secrets)
        return rules.inseparable_error(secrets)


# The conflicts of a game in which a secret may fit several replies.
#
# Pairs are not enough here. The states a/b, b/c and a/c overlap in pairs, yet their test splits the
# three rows, and so the game goes on until something does.

MAX_CORES = 256  # conflicts at a time
HALVINGS_PER_BIT = 8  # a random half keeps a given pair one time in four


class OverlapConflicts(Conflicts):
    """A conflict is known by the guesses that split it: a byte for each guess."""

    sheets_are_whole = False

    def __init__(self, problem: Problem, game: Overlaps) -> None:
        super().__init__(problem, list(problem.rules.guesses(problem.position)))
        self._game, self._random = game, Random(0)
        if not all(question.is_whole and not question.blocked for question in game.questions):
            raise InputError(
                "tests cannot be fixed beforehand in a table with measurements, couplets or "
                "inapplicable cells: what is asked there depends on the replies"
            )
        self._fitting = [game.questions[game.locate(guess)[0]].leads for guess in self.guesses]
        self._first = [self.guesses.index(problem.first)] if problem.has_first else []
        self._known: dict[bytes, None] = {}

    def find(self, chosen: list[int]) -> Sequence[Any]:
        parts = list(islice(self._list_unsettled(self._first + chosen), MAX_CORES))
        draws = min(sum(part.bit_count() for part in parts), MAX_CORES)
        cores = dict.fromkeys(map(self._shrink, islice(cycle(parts), draws)))
        found = dict.fromkeys(map(self._mark_splitting, cores))
        self._known |= found
        return list(found)

    def mark(self, conflicts: Sequence[Any], numbers: Indices) -> NDArray[np.bool_]:
        return np.frombuffer(b"".join(conflicts), bool).reshape(len(conflicts), -1)[:, numbers]

    def rate(self, conflicts: Sequence[Any]) -> tuple[Indices, Indices]:
        numbers = np.arange(len(self.guesses))
        return numbers, self.mark(conflicts, numbers).sum(axis=0)

    def make_sheet(self) -> Sheet:
        """Each conflict so far becomes a part of two rows, which differ where a guess splits it."""
        columns = np.arange(len(self.guesses))
        rows = np.arange(2 * len(self._known))
        table = np.zeros((len(rows), len(columns)), np.uint8)
        table[::2] = self.mark(list(self._known), columns)
        return Sheet(table, 2, columns, (rows // 2).tolist(), (rows % 2).tolist())

    def _list_unsettled(self, chosen: list[int]) -> Iterator[int]:
        """Sets of candidates that fit the same replies to all the guesses, and do not end the game."""
        stack, seen = [self._game.get_candidates(self.problem.position)], set()
        while stack:
            check_deadline("checking a list of guesses")
            secrets = stack.pop()
            if secrets in seen or self._game.is_settled(secrets):
                continue
            seen.add(secrets)
            number = next((each for each in chosen if self._splits(each, secrets)), None)
            if number is None:
                yield secrets
            else:
                stack += [secrets & fit for fit in self._fitting[number] if secrets & fit]

    def _shrink(self, secrets: int) -> int:
        """A random subset that does not end the game either, and has no secret to spare."""
        check_deadline("checking a list of guesses")
        for _ in range(HALVINGS_PER_BIT * secrets.bit_count().bit_length()):
            half = secrets & self._random.getrandbits(secrets.bit_length())
            if half and not self._game.is_settled(half):
                secrets = half
        untried = secrets
        while untried:
            secret = untried & -untried
            untried ^= secret
            if not self._game.is_settled(secrets ^ secret):
                secrets ^= secret
        return secrets

    def _mark_splitting(self, secrets: int) -> bytes:
        check_deadline("checking a list of guesses")
        return bytes(self._splits(number, secrets) for number in range(len(self.guesses)))

    def _splits(self, number: int, secrets: int) -> bool:
        return all(secrets & fit != secrets for fit in self._fitting[number])
