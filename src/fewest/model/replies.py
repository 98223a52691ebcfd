"""A table game's replies as a matrix of small numbers, for whichever secrets and guesses are at hand."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.model.game import (
    Guess,
    Reply,
    Secret,
    TableGame,
    has_own_table,
    is_built_in,
    is_inherited,
)
from fewest.model.game_checks import require_hashable
from fewest.model.limits import check_matrix_fits
from fewest.model.numbering import get_numbered
from fewest.model.table_rules import Candidates, TableRules
from fewest.util.deadline import check_deadline, get_seconds_left, watch_items
from fewest.util.errors import InputError
from fewest.util.resources import check_memory, find_usable_memory
from fewest.util.wording import quote

Matrix: TypeAlias = NDArray[Any]  # a row a secret, a column a guess; equal numbers, equal replies
Indices: TypeAlias = NDArray[np.intp]

CACHE_LINE = 64
SPOT_CHECKS = 20_000
CELLS_AT_ONCE = 1 << 22
TABLE_CELLS_AT_ONCE = 1 << 23
SLOW_CELLS_AT_ONCE = 512


def tabulate(
    game: TableGame,
    guesses: Sequence[Guess],
    secrets: Sequence[Secret],
    *,
    check: bool = True,
) -> Matrix:
    """The replies as small numbers. With `check`, a user's `table` is held against their `reply`."""
    if not guesses or not has_own_table(game):
        return _ask_reply(game, guesses, secrets)
    probe = game.table(guesses[:1], secrets[:1])
    if probe is None:
        return _ask_reply(game, guesses, secrets)
    table = _ask_table(game, guesses, secrets, np.asarray(probe).dtype)
    if check and not is_built_in(game):
        compare_with_reply(game, guesses, secrets, table, math.inf)
    return table


def fill_matrix(
    rows: int,
    columns: int,
    get_cells: Callable[[slice, slice], Matrix],
    cells_at_once: int = TABLE_CELLS_AT_ONCE,
) -> Matrix:
    """`get_cells` is asked for one block after another. There is padding after the last column."""
    table = make_padded_matrix(rows, columns, np.uint8)
    longest_side = max(cells_at_once >> 5, min(cells_at_once, 256))
    width = max(min(columns, longest_side, max(cells_at_once // rows, longest_side >> 4)), 1)
    for column_span in chunk_rows(columns, 1, width):  # a game may keep what it prepares for them
        for row_span in chunk_rows(rows, 1, min(cells_at_once // width, longest_side)):
            cells = get_cells(row_span, column_span)
            if cells.dtype != table.dtype and cells.max() > np.iinfo(table.dtype).max:
                table = convert_cells(table, np.min_scalar_type(cells.max()))
            table[row_span, column_span] = cells
            done = column_span.start * rows + row_span.stop * cells.shape[-1]
            check_deadline(f"tabulating replies: {done / (rows * columns):.0%}")
    return table


def chunk_rows(rows: int, columns: int, cells: int = CELLS_AT_ONCE) -> Iterator[slice]:
    step = max(1, cells // max(columns, 1))
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def make_padded_matrix(rows: int, columns: int, dtype: Any) -> Matrix:
    """Zeros, in rows of an odd number of cache lines, so that a column spreads over the cache."""
    stride = (math.ceil(columns / CACHE_LINE) | 1) * CACHE_LINE
    size = rows * stride * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    aligned_start = -raw.ctypes.data % CACHE_LINE
    return np.ndarray((rows, stride), dtype, raw, aligned_start)


def convert_cells(table: Matrix, dtype: Any) -> Matrix:
    check_memory(table.size * np.dtype(dtype).itemsize, "a table with so many different replies")
    converted = make_padded_matrix(len(table), table.shape[1], dtype)
    converted[:] = table
    return converted


def _ask_reply(game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret]) -> Matrix:
    numbers: dict[Reply, int] = {}

    def get_cells(rows: slice, columns: slice) -> Matrix:
        some_guesses = guesses[columns]
        replies = [game.reply(guess, secret) for secret in secrets[rows] for guess in some_guesses]
        try:
            cells = [numbers.setdefault(reply, len(numbers)) for reply in replies]
        except TypeError:
            require_hashable(replies, "reply")
            raise
        return np.array(cells).reshape(-1, len(some_guesses))

    return fill_matrix(len(secrets), len(guesses), get_cells, SLOW_CELLS_AT_ONCE)


def _ask_table(
    game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret], dtype: Any
) -> Matrix:
    numbers: dict[int, int] = {}

    def get_cells(rows: slice, columns: slice) -> Matrix:
        cells = np.asarray(game.table(guesses[columns], secrets[rows]))
        height, width = rows.stop - rows.start, columns.stop - columns.start
        if cells.shape != (height, width):
            raise InputError(
                f"table() gave the shape {cells.shape} for {height} secrets and "
                f"{width} guesses; it must have a row a secret and a column a guess"
            )
        if dtype in (np.uint8, np.uint16, np.bool_):
            return cells
        distinct, places = np.unique(cells, return_inverse=True)
        renumbered = [numbers.setdefault(each, len(numbers)) for each in distinct.tolist()]
        return np.take(renumbered, places)

    return fill_matrix(len(secrets), len(guesses), get_cells)


def compare_with_reply(
    game: TableGame,
    guesses: Sequence[Guess],
    secrets: Sequence[Secret],
    table: Matrix,
    seconds: float,
) -> bool:
    """Checks a sample of the cells, and then all if that fits the time. Returns whether it did."""
    comparison, cells = _Comparison(game), len(guesses) * len(secrets)
    if cells > SPOT_CHECKS:
        for cell in watch_items(
            Random(0).sample(range(cells), SPOT_CHECKS), "checking the replies"
        ):
            row, column = divmod(cell, len(guesses))
            comparison.add([guesses[column]], secrets[row], [table.item(row, column)])
    started = time.monotonic()
    for row, secret in enumerate(secrets):
        for columns in chunk_rows(len(guesses), 1, SLOW_CELLS_AT_ONCE):
            elapsed, share = (
                time.monotonic() - started,
                (row * len(guesses) + columns.start) / cells,
            )
            # The pace is judged only once a few slow calls cannot mislead.
            if cells > SPOT_CHECKS and elapsed >= seconds * max(share, 0.02):
                return False
            comparison.add(guesses[columns], secret, table[row, columns].tolist())
            check_deadline(f"checking the replies: {share:.0%}")
    return True


class _Cell(NamedTuple):
    guess: Guess
    secret: Secret
    number: int
    reply: Reply


class _Comparison:
    """One number must stand for one reply."""

    def __init__(self, game: TableGame) -> None:
        self._game = game
        self._agreed: set[tuple[int, Reply]] = set()
        self._first_with_number: dict[int, _Cell] = {}
        self._first_with_reply: dict[Reply, _Cell] = {}

    def add(self, guesses: Sequence[Guess], secret: Secret, numbers: list[int]) -> None:
        replies = [self._game.reply(guess, secret) for guess in guesses]
        require_hashable(replies, "reply")
        for guess, number, reply in zip(guesses, numbers, replies, strict=True):
            if (number, reply) in self._agreed:
                continue
            cell = _Cell(guess, secret, number, reply)
            other = self._first_with_number.get(number) or self._first_with_reply.get(reply)
            if other:
                raise _wrong_cell_error(self._game, other, cell)
            self._first_with_number[number] = self._first_with_reply[reply] = cell
            self._agreed.add((number, reply))


def _wrong_cell_error(game: TableGame, *cells: _Cell) -> InputError:
    """Either cell may be the wrong one."""
    first, second = (
        f"the guess {quote(game.label(cell.guess))} on the secret {quote(game.label(cell.secret))} "
        f"gets {quote(game.reply_label(cell.reply))}"
        for cell in cells
    )
    numbers = "the same number" if cells[0].number == cells[1].number else "different numbers"
    return InputError(
        f"table() disagrees with reply(): {first}, and {second}, but table() gives them {numbers}"
    )


FAST_SECONDS_PER_CELL = 2.5e-9  # to fill and number a cell through a built-in game's `table`
PROBE_SECONDS = 0.002
MAX_CHECKING = 15.0  # seconds
LEAST_WEIGHT = 1e-9
MAX_KEPT_CELLS = 1 << 28
Chance: TypeAlias = "np.random.Generator"  # quoted, as that module is slow to load


class ReplySource:
    def __init__(self, rules: TableRules) -> None:
        self.rules = rules
        self._numbered = get_numbered(rules.game)
        self._is_trusted = rules.has_own_cells  # or else its `table` must be spot-checked
        self._get_cost = cache(lambda column: float(rules.cost(rules.all_guesses[column])))
        self._kept: Matrix | None = None
        self._kept_rows = np.arange(0)

    def take(self, rows: Indices, columns: Indices) -> Matrix:
        """A fresh matrix, with padding after the last column."""
        rules, game = self.rules, self._numbered
        if self._kept is not None:
            return self._take_kept(self._kept, rows, columns)
        if game:
            return fill_matrix(
                len(rows), len(columns), lambda r, c: game.tabulate_numbers(columns[c], rows[r])
            )
        guesses, secrets = select(rules.all_guesses, columns), select(rules.secrets, rows)
        table = tabulate(rules.game, guesses, secrets, check=False)
        if not self._is_trusted and has_own_table(rules.game):
            compare_with_reply(rules.game, guesses, secrets, table, seconds=0)
            self._is_trusted = table.size >= SPOT_CHECKS
        return table

    def check_whole(self, position: Candidates, columns: Indices, table: Matrix) -> None:
        """Holds every cell of a user's `table` against `reply`, if that takes only some seconds."""
        rules, seconds = self.rules, min(MAX_CHECKING, get_seconds_left() / 2)
        if rules.has_unchecked_table(position):
            guesses, secrets = select(rules.all_guesses, columns), rules.candidates(position)
            if compare_with_reply(rules.game, guesses, secrets, table, seconds):
                rules.checked = position

    def keep(self, position: Candidates) -> None:
        """Tabulates the position once, if that fits and spares work. Only its rows may then be taken."""
        guesses, rows = len(self.rules.all_guesses), list_rows(position)
        fits = len(rows) * guesses <= min(MAX_KEPT_CELLS, find_usable_memory() // 4)
        if fits and self._kept is None and not self._numbered:
            self._kept, self._kept_rows = self.take(rows, np.arange(guesses)), rows

    def find_own_columns(self, rows: Indices) -> Indices:
        """For each secret, the guess that names it, or -1."""
        return rows if self._numbered else self._own_columns[rows]

    def weigh(self, rows: Indices) -> NDArray[np.float64]:
        """Roughly, as shares of the heaviest secret. One of no weight must be found too, so none is 0."""
        return np.ones(len(rows)) if self.weighs_alike else self._weights[rows]

    @cached_property
    def weighs_alike(self) -> bool:
        return is_inherited(self.rules.game, TableGame.weight) or bool(self._weights.min() == 1)

    @cached_property
    def _weights(self) -> NDArray[np.float64]:
        weights, most = self.rules.weights, max(self.rules.weights)
        return np.array([max(weight / most, LEAST_WEIGHT) for weight in weights], np.float64)

    def price(self, columns: Indices) -> NDArray[np.float64]:
        """The guesses' costs, roughly."""
        if self.rules.unit_costs:
            return np.ones(len(columns))
        return np.array(list(map(self._get_cost, columns.tolist())), np.float64)

    def count_legal(self, position: Candidates) -> int:
        if self.rules.rule == "consistent":
            return len(position.indices)
        return len(self.rules.guesses(position))

    def list_legal(self, position: Candidates) -> Indices:
        """In the game's order."""
        rules = self.rules
        if rules.rule == "consistent":
            return np.sort(self.find_own_columns(list_rows(position)))
        if not position.required:
            return np.arange(len(rules.all_guesses))
        return np.array([rules.guess_index[guess] for guess in rules.guesses(position)], np.intp)

    def list_openings(self, position: Candidates) -> Indices | None:
        """One guess of each orbit, if the game knows them and none has been made yet."""
        game = self._numbered
        if game is None or len(position.indices) < len(self.rules.secrets):
            return None
        return np.array(sorted(map(game.find_number, game.list_openings())))

    def sample_legal(self, position: Candidates, size: int, chance: Chance) -> Indices:
        """All the legal guesses, if they are no more than `size`. Otherwise half are candidates."""
        if self.count_legal(position) <= size:
            return self.list_legal(position)
        if self.rules.rule == "consistent":
            return np.sort(self.find_own_columns(draw_rows(position, size, chance)))
        own = self.find_own_columns(draw_rows(position, size // 2, chance))
        own = own[own >= 0]
        legal = self.list_legal(position) if position.required else len(self.rules.all_guesses)
        return np.union1d(own, chance.choice(legal, size - len(own), replace=False))

    def check_fits(self, position: Candidates) -> None:
        """Raises TooLargeError unless the position can be searched with all its legal guesses."""
        check_matrix_fits(len(position.indices), self.count_legal(position), self.rules.rule)

    def estimate_seconds(self, position: Candidates) -> float:
        """To tabulate every legal guess for the position."""
        return len(position.indices) * self.count_legal(position) * self.seconds_per_cell

    @cached_property
    def seconds_per_cell(self) -> float:
        """Timed on ever larger corners of the matrix, unless the game is known to be fast."""
        rules, side = self.rules, 2
        if is_built_in(rules.game) and has_own_table(rules.game):
            return FAST_SECONDS_PER_CELL
        while True:
            guesses, secrets = rules.all_guesses[:side], rules.secrets[:side]
            started = time.thread_time()
            tabulate(rules.game, guesses, secrets, check=False)
            seconds = time.thread_time() - started
            if seconds > PROBE_SECONDS or side > max(len(guesses), len(secrets)):
                return max(seconds / max(len(guesses) * len(secrets), 1), FAST_SECONDS_PER_CELL)
            side *= 2

    @cached_property
    def _own_columns(self) -> Indices:
        index = self.rules.guess_index
        return np.array([index.get(secret, -1) for secret in self.rules.secrets], np.intp)

    def _take_kept(self, kept: Matrix, rows: Indices, columns: Indices) -> Matrix:
        table = make_padded_matrix(len(rows), len(columns), kept.dtype)
        places = self._kept_rows.searchsorted(rows)
        for chunk in chunk_rows(len(rows), kept.shape[1]):
            table[chunk, : len(columns)] = kept[places[chunk]].take(columns, axis=1)
            check_deadline("tabulating replies")
        return table


def list_rows(position: Candidates) -> Indices:
    return np.asarray(position.indices, np.intp)


def draw_rows(position: Candidates, size: int, chance: Chance) -> Indices:
    return draw(np.asarray(position.indices), size, chance).astype(np.intp)


def draw(numbers: Indices, size: int, chance: Chance) -> Indices:
    """Some of the numbers, or all in their order if they are no more than `size`."""
    return numbers if len(numbers) <= size else chance.choice(numbers, size, replace=False)


def select(items: Sequence[Any], numbers: Indices) -> list[Any]:
    return [items[number] for number in numbers.tolist()]
