"""A table game's replies for whichever secrets and guesses are at hand, both given by number."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from fewest.matrix.tabulate import (
    SPOT_CHECKS,
    Indices,
    Matrix,
    chunk_rows,
    compare_with_reply,
    fill_matrix,
    make_padded_matrix,
    tabulate,
)
from fewest.model.extras import PlaysUnlisted, get_extra, has_own_table, is_built_in
from fewest.model.limits import check_matrix_fits
from fewest.model.table_rules import Candidates, TableRules
from fewest.util.deadline import check_deadline, get_seconds_left
from fewest.util.resources import find_usable_memory

FAST_SECONDS_PER_CELL = 2.5e-9  # to fill and number a cell through a built-in game's `table`
PROBE_SECONDS = 0.002
MAX_CHECKING = 15.0  # seconds
MAX_KEPT_CELLS = 1 << 28
Chance: TypeAlias = "np.random.Generator"  # quoted, as that module is slow to load


class ReplySource:
    def __init__(self, rules: TableRules) -> None:
        self.rules = rules
        self._numbered = get_extra(rules.game, PlaysUnlisted)
        self._is_trusted = is_built_in(rules.game)  # or else its `table` must be spot-checked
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
