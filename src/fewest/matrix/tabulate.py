"""Fills a matrix with a game's replies."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.core.extras import is_built_in
from fewest.core.game import Guess, Reply, Secret, TableGame
from fewest.core.game_checks import require_hashable
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.resources import check_memory
from fewest.util.wording import quote

Matrix: TypeAlias = NDArray[Any]  # a row a secret, a column a guess; equal numbers, equal replies
Indices: TypeAlias = NDArray[np.intp]
Chunks: TypeAlias = Iterator[tuple[slice, Matrix]]  # some rows, and their cells

CACHE_LINE = 64
SPOT_CHECKS = 20_000
CELLS_AT_ONCE = 1 << 22
SLOW_CELLS_AT_ONCE = 1 << 16


def tabulate(
    game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret], *, fast: bool = True
) -> Matrix:
    """The replies as small numbers, with padding after the last guess."""
    table = make_padded_matrix(len(secrets), len(guesses), np.uint8)
    if not guesses:
        return table
    uses_table = fast and _has_own_table(game)
    for rows, cells in (_ask_table if uses_table else _ask_reply)(game, guesses, secrets):
        if cells.dtype != table.dtype and cells.max() > np.iinfo(table.dtype).max:
            table = convert_cells(table, np.min_scalar_type(cells.max()))
        table[rows, : len(guesses)] = cells
        check_deadline(f"tabulating replies: {rows.stop / len(secrets):.0%}")
    if uses_table and not is_built_in(game):
        _spot_check(game, guesses, secrets, table)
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


def _has_own_table(game: TableGame) -> bool:
    """A subclass that changes `reply` alone must not inherit a table of the old replies."""
    for owner in type(game).__mro__:
        if "table" in vars(owner) or "reply" in vars(owner):
            return "table" in vars(owner)
    return False


def _ask_reply(game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret]) -> Chunks:
    numbers: dict[Reply, int] = {}
    for rows in chunk_rows(len(secrets), len(guesses), SLOW_CELLS_AT_ONCE):
        replies = [game.reply(guess, secret) for secret in secrets[rows] for guess in guesses]
        try:
            cells = [numbers.setdefault(reply, len(numbers)) for reply in replies]
        except TypeError:
            require_hashable(replies, "reply")
            raise
        yield rows, np.array(cells).reshape(-1, len(guesses))


def _ask_table(game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret]) -> Chunks:
    probe = game.table(guesses[:1], secrets[:1])
    if probe is None:
        yield from _ask_reply(game, guesses, secrets)
        return
    needs_renumbering = np.asarray(probe).dtype not in (np.uint8, np.uint16, np.bool_)
    numbers: dict[int, int] = {}
    for rows in chunk_rows(len(secrets), len(guesses), max(CELLS_AT_ONCE, 512 * len(guesses))):
        cells = np.asarray(game.table(guesses, secrets[rows]))
        if cells.shape != (rows.stop - rows.start, len(guesses)):
            raise InputError(
                f"table() gave the shape {cells.shape} for {rows.stop - rows.start} secrets and "
                f"{len(guesses)} guesses; it must have a row a secret and a column a guess"
            )
        if needs_renumbering:
            distinct, places = np.unique(cells, return_inverse=True)
            renumbered = [numbers.setdefault(each, len(numbers)) for each in distinct.tolist()]
            cells = np.array(renumbered)[places]
        yield rows, cells


def _spot_check(
    game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret], table: Matrix
) -> None:
    cells = len(guesses) * len(secrets)
    reply_of: dict[int, Reply] = {}
    number_of: dict[Reply, int] = {}
    for cell in Random(0).sample(range(cells), min(cells, SPOT_CHECKS)):
        row, column = divmod(cell, len(guesses))
        guess, secret = guesses[column], secrets[row]
        reply, number = game.reply(guess, secret), int(table[row, column])
        require_hashable([reply], "reply")
        if (
            reply_of.setdefault(number, reply) != reply
            or number_of.setdefault(reply, number) != number
        ):
            raise InputError(
                f"table() disagrees with reply(), as for the guess {quote(game.label(guess))} "
                f"and the secret {quote(game.label(secret))}: one number must stand for one reply"
            )
