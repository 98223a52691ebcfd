"""A table game as numbers, and the lines of a proof about it, for either of the two checkers.

The numbers come from the game, never from the proof or from the search.
"""

import itertools
import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.check.claims import Claims
from fewest.model.game import has_own_table, is_built_in
from fewest.model.game_checks import require_hashable
from fewest.model.limits import MAX_ITEMS
from fewest.model.objective import AVERAGE, WORST
from fewest.model.problem import NO_CAP, Cap, Problem, State
from fewest.model.proof_file import ProofRecord, decode_bound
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
        self.costs, self.cost_scale = _make_whole(costs)
        self.scale = weight_scale * self.cost_scale  # every value is a whole number over this

        self.targets = rules.number_targets(start)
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


Points: TypeAlias = NDArray[np.intp]
MAX_DEPTH = 100  # of products of products
MAX_POINTS_REMEMBERED = 1 << 24


def check_symmetry(table: Table, guesses: list[int], secrets: list[int]) -> list[int]:
    """Returns the permutation, if it changes nothing that matters."""
    for images, items in ((guesses, table.guesses), (secrets, table.secrets)):
        if sorted(images) != list(range(len(items))):
            raise InputError("a symmetry must be a permutation of the guesses and of the secrets")
    change = _find_changed_fact(table, guesses, secrets)
    change = change or _find_changed_reply(table, np.array(guesses), np.array(secrets))
    if change:
        raise InputError(f"the symmetry is false: {change}")
    return guesses + [len(guesses) + image for image in secrets]


def _find_changed_fact(table: Table, guesses: list[int], secrets: list[int]) -> str | None:
    own, targets = table.own_columns, table.targets
    if table.rules.secrets_are_guesses and [guesses[c] for c in own] != [own[r] for r in secrets]:
        return "it moves something one way as a guess and another as a secret"
    if [table.costs[image] for image in guesses] != table.costs:
        return "it changes a guess's cost"
    if [table.weights[image] for image in secrets] != table.weights:
        return "it changes a secret's weight"
    if len({(targets[row], targets[image]) for row, image in enumerate(secrets)}) != len(
        {*targets}
    ):
        return "it parts secrets that have the same target"
    return None


def _find_changed_reply(table: Table, guesses: Points, secrets: Points) -> str | None:
    label = table.rules.game.label
    for rows in table.list_row_spans(1 << 17):
        differs = table.cells[secrets[rows]].take(guesses, axis=1) != table.cells[rows]
        if differs.any():
            row, column = np.argwhere(differs)[0]
            guess, secret = label(table.guesses[column]), label(table.secrets[rows][row])
            return f"it changes the reply to {quote(guess)} on {quote(secret)}"
        check_deadline("checking the proof: a symmetry")
    return None


class Symmetries:
    """Each is one permutation of points: the guesses, and after them the secrets.

    A product is multiplied out only when it is needed, and may be forgotten again.
    """

    def __init__(self, point_count: int) -> None:
        self._points = np.arange(point_count)
        self._given: list[Points | tuple[list[int], list[int]]] = []
        self._depths: list[int] = []
        self.get = lru_cache(MAX_POINTS_REMEMBERED // point_count + 1)(self._multiply_out)

    def add_checked(self, permutation: list[int]) -> None:
        self._given.append(np.array(permutation))
        self._depths.append(0)

    def add_product(self, apply: list[int], undo: list[int]) -> None:
        depth = 1 + self.find_depth(apply + undo)
        if depth > MAX_DEPTH:
            raise InputError(f"its products are nested deeper than the limit of {MAX_DEPTH}")
        self._given.append((apply, undo))
        self._depths.append(depth)

    def find_depth(self, numbers: list[int]) -> int:
        """Also refuses any that has not been given."""
        if any(number >= len(self._given) for number in numbers):
            raise InputError("one of its symmetries has not been given")
        return max((self._depths[number] for number in numbers), default=0)

    def multiply(self, apply: list[int], undo: list[int]) -> Points:
        forward = backward = self._points
        for number in apply:
            forward = self.get(number)[forward]
        for number in undo:
            backward = self.get(number)[backward]
        inverse = np.empty_like(backward)
        inverse[backward] = self._points
        return inverse[forward]

    def find_orbit_leaders(self, numbers: list[int], guess_count: int) -> Points:
        """For each guess, the lowest in its orbit."""
        lowest = np.arange(guess_count)
        while True:
            before = lowest
            for number in numbers:
                lowest = np.minimum(lowest, lowest[self.get(number)[:guess_count]])
            lowest = lowest[lowest]
            if (lowest == before).all():
                return lowest

    def _multiply_out(self, number: int) -> Points:
        given = self._given[number]
        return self.multiply(*given) if isinstance(given, tuple) else given


MAX_WRITTEN_OUT = 1000  # symmetries; each takes a pass over the table


class TableClaims(Claims):
    """The checkers count in the table's whole units."""

    rules: TableRules

    def __init__(self, problem: Problem, table: Table) -> None:
        super().__init__(problem)
        self.table, self._written_out = table, 0
        self.has_unit_costs = table.scale == 1 and set(table.costs) <= {1}
        grounds = [{"after"}] if self.rules.rule == "hard" else [{"symmetries"}, {"apply", "undo"}]
        if self.rules.rule == "any" and problem.objective == WORST:
            grounds += [{"cites"}, {"cites", "symmetries"}]
        if problem.objective == AVERAGE and not self.rules.must_guess_secret:
            grounds += [{"bit"}, {"bit", "symmetries"}]
        targets_differ = len(set(table.targets)) == len(table.targets)
        self.only_size_matters = targets_differ and {*table.weights, *table.costs} == {1}
        self.is_classic = self.only_size_matters and self.rules.must_guess_secret
        if self.is_classic and problem.objective in (WORST, AVERAGE):
            grounds += (
                [{"ahead", "after"}] if self.rules.rule == "hard" else [{"ahead", "symmetries"}]
            )
            grounds += [{"ahead"}]
        self._claim_shapes = {
            frozenset({"candidates", "lower", *cap, *keys})
            for cap in ([], ["left"])
            for keys in [set(), *grounds]
        }

    def get_bound(self, state: State) -> Value:
        position, table = state.position, self.table
        if position.won:
            return 0
        rows = [table.row_of[index] for index in position.indices]
        required = table.number_traits(position.required)
        return table.from_units(self.recall_rows(rows, required, read_left(state.left)))

    def add(self, record: ProofRecord) -> None:
        keys = record.keys()
        if keys in self._claim_shapes:
            self.add_claim(record, read_left(record.left), self.read_lower(record))
        elif keys == {"apply", "undo"}:
            self.add_product(record.apply or [], record.undo or [])
        elif keys == {"guesses", "secrets"}:
            self._written_out += 1
            if self._written_out > MAX_WRITTEN_OUT:
                raise InputError(f"the limit is {MAX_WRITTEN_OUT:,} symmetries written out in full")
            self.add_symmetry(
                check_symmetry(self.table, record.guesses or [], record.secrets or [])
            )
        else:
            raise InputError("it is neither a symmetry nor a claim about this game")

    def read_bit_price(self, record: ProofRecord) -> float:
        """In units of cost, or 0 if the claim has none."""
        return (record.bit or 0.0) * min(self.table.cost_scale, 1e100)

    def read_lower(self, record: ProofRecord) -> Value:
        if isinstance(record.lower, int):
            return record.lower * self.table.scale
        return self.table.to_units(decode_bound(record.lower or 0))

    @abstractmethod
    def add_symmetry(self, permutation: list[int]) -> None:
        """It has been checked."""

    @abstractmethod
    def add_product(self, apply: list[int], undo: list[int]) -> None: ...

    @abstractmethod
    def add_claim(self, record: ProofRecord, left: Cap, lower: Value) -> None: ...

    @abstractmethod
    def recall_rows(self, rows: list[int], required: list[int], left: Cap) -> Value:
        """The best claim so far about these candidates, where guesses need these traits."""


def read_left(left: Cap | None) -> Cap:
    """No game needs more guesses than it has secrets."""
    return NO_CAP if left is None or left > MAX_ITEMS else left
