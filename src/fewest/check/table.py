"""A table game as numbers. They come from the game, never from the proof or from the search."""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.model.extras import has_own_table, is_built_in
from fewest.model.game_checks import require_hashable
from fewest.model.problem import Problem
from fewest.model.table_rules import TableRules
from fewest.util.deadline import check_deadline, watch_items
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.resources import check_memory
from fewest.util.wording import quote

Cells: TypeAlias = NDArray[Any]  # a row a secret, a column a guess; equal numbers, equal replies
MAX_CELLS_BY_REPLY = 500_000
MIN_SAMPLE = 20_000
CELLS_AT_ONCE = 1 << 22


class Table:
    """Rows are the candidates after the problem's moves, and columns the guesses legal there."""

    def __init__(self, problem: Problem, may_use_table: bool) -> None:
        """A game's `table` is held against its `reply`: by a sample only if large and built in."""
        assert isinstance(problem.rules, TableRules)
        self.rules = rules = problem.rules
        game, start, objective = rules.game, problem.position, problem.objective
        self.secrets, self.guesses = list(rules.candidates(start)), list(rules.guesses(start))
        self.row_of = {index: row for row, index in enumerate(start.indices)}
        column_of = {guess: column for column, guess in enumerate(self.guesses)}
        self.own_columns = [column_of.get(secret, -1) for secret in self.secrets]

        weights = [rules.weights[index] if objective.is_weighted else 1 for index in start.indices]
        costs = [rules.cost(guess) if objective.uses_costs else 1 for guess in self.guesses]
        self.weights, weight_scale = _make_whole(weights)
        self.costs, cost_scale = _make_whole(costs)
        self.scale = weight_scale * cost_scale  # every value is a whole number over this

        targets = self.secrets if game.confirm else list(map(game.target, self.secrets))
        require_hashable(targets, "target")
        self.targets = _number(targets, {})
        self._trait_numbers: dict[Hashable, int] = {}
        self.traits = [
            sorted(_number(list(rules.traits(guess) - start.required), self._trait_numbers))
            for guess in (self.guesses if rules.rule == "hard" else ())
        ]
        self._required_from_start = start.required

        size = len(self.secrets) * len(self.guesses)
        check_memory(2 * size, "the checker's table")
        is_quick = is_built_in(game) and size <= MAX_CELLS_BY_REPLY
        has_table = may_use_table and not is_quick and has_own_table(game)
        has_table = has_table and game.table(self.guesses[:1], self.secrets[:1]) is not None
        self.is_sampled = has_table and is_built_in(game)
        self.cells = self._fill(self._ask_table() if has_table else self._ask_reply())
        if has_table:
            self._compare(self._draw_sample() if self.is_sampled else self._list_cells())
        if game.confirm:
            self._check_wins()

    def number_traits(self, required: frozenset[Hashable]) -> list[int]:
        """Those that were required from the start narrow nothing further."""
        return sorted(self._trait_numbers[each] for each in required - self._required_from_start)

    def to_units(self, value: Value) -> Value:
        """Rounded up, as no value lies between two units."""
        return value if value == INFINITY else math.ceil(value * self.scale)

    def from_units(self, units: Value) -> Value:
        return units if units == INFINITY else make_exact(Fraction(int(units), self.scale))

    def list_row_spans(self, cells_at_once: int = CELLS_AT_ONCE) -> Iterator[slice]:
        step = max(cells_at_once // max(len(self.guesses), 1), 1)
        return (slice(first, first + step) for first in range(0, len(self.secrets), step))

    def _fill(self, blocks: Iterator[Cells]) -> Cells:
        cells, done = np.empty((len(self.secrets), len(self.guesses)), np.uint8), 0
        for block in blocks:
            largest = block.max(initial=0)
            if largest > np.iinfo(cells.dtype).max:
                check_memory(2 * cells.size * np.min_scalar_type(largest).itemsize, "the table")
                cells = cells.astype(np.min_scalar_type(largest))
            cells[done : done + len(block)] = block
            done += len(block)
            check_deadline(f"checking the proof: {done / len(cells):.0%} of the replies")
        return cells

    def _ask_reply(self) -> Iterator[Cells]:
        reply = self.rules.game.reply
        numbers: dict[Hashable, int] = {}
        for secret in self.secrets:
            replies = [reply(guess, secret) for guess in watch_items(self.guesses, "checking")]
            require_hashable(replies, "reply")
            yield np.array([_number(replies, numbers)], np.int64)

    def _ask_table(self) -> Iterator[Cells]:
        numbers: dict[Hashable, int] = {}
        for rows in self.list_row_spans(4 * CELLS_AT_ONCE):
            block = np.asarray(self.rules.game.table(self.guesses, self.secrets[rows]))
            if block.shape != (len(self.secrets[rows]), len(self.guesses)):
                raise InputError(f"table() gave the shape {block.shape}, not a row for each secret")
            if block.dtype not in (np.uint8, np.uint16):
                distinct, places = np.unique(block, return_inverse=True)
                block = np.take(_number(distinct.tolist(), numbers), places).reshape(block.shape)
            yield block

    def _list_cells(self) -> Iterable[tuple[int, int]]:
        return itertools.product(range(len(self.secrets)), range(len(self.guesses)))

    def _draw_sample(self) -> Iterable[tuple[int, int]]:
        """Takes cells from every row and every column, and others on every run."""
        chance, (height, width) = Random(), self.cells.shape
        rows, columns = chance.sample(range(height), height), chance.sample(range(width), width)
        sample = [(rows[i % height], columns[i % width]) for i in range(max(height, width))]
        sample += zip(
            chance.choices(rows, k=MIN_SAMPLE), chance.choices(columns, k=MIN_SAMPLE), strict=True
        )
        return sample + [(row, own) for row, own in enumerate(self.own_columns) if own >= 0]

    def _compare(self, cells: Iterable[tuple[int, int]]) -> None:
        game = self.rules.game
        reply_of: dict[int, Hashable] = {}
        first_with: dict[Hashable, tuple[int, int]] = {}  # by reply
        for cell in watch_items(cells, "checking the proof: the replies"):
            reply = game.reply(self.guesses[cell[1]], self.secrets[cell[0]])
            number = self.cells.item(cell)
            if number in reply_of and reply_of[number] == reply:
                continue
            require_hashable([reply], "reply")
            if number in reply_of or reply in first_with:
                first, second = (
                    f"the guess {quote(game.label(self.guesses[column]))} "
                    f"on the secret {quote(game.label(self.secrets[row]))}"
                    for row, column in (first_with[reply_of.get(number, reply)], cell)
                )
                raise InputError(f"table() disagrees with reply(), for {first} or for {second}")
            reply_of[number], first_with[reply] = reply, cell

    def _check_wins(self) -> None:
        """A winning reply must be one that no other secret gives."""
        own = np.array(self.own_columns)
        can_win = np.isin(np.arange(len(self.guesses)), own)
        winning_reply = np.zeros(len(self.guesses), self.cells.dtype)
        winning_reply[own] = self.cells[np.arange(len(own)), own]
        for rows in self.list_row_spans():
            false_wins = (self.cells[rows] == winning_reply) & can_win
            false_wins[np.arange(len(false_wins)), own[rows]] = False
            if false_wins.any():
                row, column = np.argwhere(false_wins)[0]
                raise self.rules.false_win_error(self.guesses[column], self.secrets[rows][row])


def _make_whole(amounts: list[Exact]) -> tuple[list[int], int]:
    scale = math.lcm(*{amount.denominator for amount in amounts})
    return [int(amount * scale) for amount in amounts], scale


def _number(items: list[Any], numbers: dict[Hashable, int]) -> list[int]:
    return [numbers.setdefault(item, len(numbers)) for item in items]
