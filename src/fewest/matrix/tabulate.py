"""The table of replies, and the symmetries that hold in it."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.core.game import Guess, Reply, Secret, TableGame, is_built_in
from fewest.core.table_rules import TableRules
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, quote
from fewest.util.resources import check_memory

Matrix: TypeAlias = NDArray[Any]  # a row a secret, a column a guess; equal numbers, equal replies
Indices: TypeAlias = NDArray[np.intp]

LINE = 64
SPOT_CHECKS = 20_000
CELLS_AT_ONCE = 1 << 22
SLOW_CELLS_AT_ONCE = 1 << 16


def chunk_rows(rows: int, columns: int, cells: int = CELLS_AT_ONCE) -> Iterator[slice]:
    step = max(1, cells // max(columns, 1))
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def make_padded_matrix(rows: int, columns: int, dtype: Any) -> Matrix:
    """Zeros, in rows of an odd number of cache lines, so that a column spreads over the cache."""
    stride = (-(-columns // LINE) | 1) * LINE
    size = rows * stride * np.dtype(dtype).itemsize
    raw = np.zeros(size + LINE, np.uint8)
    start = -raw.ctypes.data % LINE
    return np.ndarray((rows, stride), dtype, raw, start)


def convert_cells(table: Matrix, dtype: Any) -> Matrix:
    check_memory(table.size * np.dtype(dtype).itemsize, "a table with so many different replies")
    copy = make_padded_matrix(len(table), table.shape[1], dtype)
    copy[:] = table
    return copy


def tabulate(
    game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret], fast: bool = True
) -> Matrix:
    """The replies as small numbers, with padding after the last guess."""
    table = make_padded_matrix(len(secrets), len(guesses), np.uint8)
    for rows, codes in _coded_chunks(game, guesses, secrets, fast) if guesses else ():
        if codes.dtype != table.dtype and codes.max() > np.iinfo(table.dtype).max:
            table = convert_cells(table, np.min_scalar_type(codes.max()))
        table[rows, : len(guesses)] = codes
        check_deadline(f"tabulating replies: {rows.stop / len(secrets):.0%}")
    if fast and guesses and _has_fast_table(game) and not is_built_in(game):
        _spot_check(game, guesses, secrets, table)
    return table


def _spot_check(
    game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret], table: Matrix
) -> None:
    cells = len(guesses) * len(secrets)
    by_code: dict[int, Reply] = {}
    by_reply: dict[Reply, int] = {}
    for cell in random.Random(0).sample(range(cells), min(cells, SPOT_CHECKS)):
        row, column = divmod(cell, len(guesses))
        reply, code = game.reply(guesses[column], secrets[row]), int(table[row, column])
        if by_code.setdefault(code, reply) != reply or by_reply.setdefault(reply, code) != code:
            raise InputError(
                f"table() disagrees with reply(), as for the guess {quote(game.label(guesses[column]))} "
                f"and the secret {quote(game.label(secrets[row]))}: one number must stand for one reply"
            )


def _coded_chunks(
    game: TableGame, guesses: Sequence[Guess], secrets: Sequence[Secret], fast: bool
) -> Iterator[tuple[slice, Matrix]]:
    numbers: dict[Reply, int] = {}

    def number(reply: Reply) -> int:
        return numbers.setdefault(reply, len(numbers))

    if (
        not (fast and _has_fast_table(game))
        or (probe := game.table(guesses[:1], secrets[:1])) is None
    ):
        for rows in chunk_rows(len(secrets), len(guesses), SLOW_CELLS_AT_ONCE):
            cells = [[number(game.reply(g, secret)) for g in guesses] for secret in secrets[rows]]
            yield rows, np.array(cells)
        return
    sparse = np.asarray(probe).dtype not in (np.uint8, np.uint16, np.bool_)
    for rows in chunk_rows(len(secrets), len(guesses), max(CELLS_AT_ONCE, 512 * len(guesses))):
        codes = np.asarray(game.table(guesses, secrets[rows]))
        if codes.shape != (rows.stop - rows.start, len(guesses)):
            raise InputError(
                f"table() gave the shape {codes.shape} for {rows.stop - rows.start} secrets and "
                f"{len(guesses)} guesses; it must have a row a secret and a column a guess"
            )
        if sparse:
            distinct, places = np.unique(codes, return_inverse=True)
            codes = np.array([number(code) for code in distinct.tolist()])[places]
        yield rows, codes


def _has_fast_table(game: TableGame) -> bool:
    """A subclass that changes `reply` alone must not inherit a table of the old replies."""
    for owner in type(game).__mro__:
        if "table" in vars(owner) or "reply" in vars(owner):
            return "table" in vars(owner)
    return False


def list_symmetries(rules: TableRules) -> list[tuple[Indices, Indices]]:
    """Where each symmetry sends the guesses and the secrets, by index. Not yet checked."""
    symmetries = []
    for number, symmetry in enumerate(rules.game.symmetries(), 1):
        on_guess, on_secret = symmetry if isinstance(symmetry, tuple) else (symmetry, symmetry)
        guesses = _permutation(rules, number, on_guess, rules.guess_index, "guess")
        same = on_guess is on_secret and rules.secrets == rules.all_guesses
        secrets = (
            guesses
            if same
            else _permutation(rules, number, on_secret, rules.secret_index, "secret")
        )
        symmetries.append((guesses, secrets))
    return symmetries


def _permutation(
    rules: TableRules, number: int, mapper: Any, index: dict[Any, int], kind: str
) -> Indices:
    label = rules.game.label
    sources: dict[int, Any] = {}
    for item in index:
        image = mapper(item)
        if (place := index.get(image)) is None:
            raise InputError(
                f"symmetry {number} sends the {kind} {quote(label(item))} to {quote(image)}, "
                f"which is not a {kind}"
            )
        if sources.setdefault(place, item) is not item:
            raise InputError(
                f"symmetry {number} sends both {quote(label(sources[place]))} and "
                f"{quote(label(item))} to {quote(label(image))}"
            )
    return np.array(list(sources), np.intp)


def find_broken_cell(
    table: Matrix, columns: Indices, rows: Indices, every: int = 1
) -> tuple[int, int] | None:
    """A row and a column whose cell changes when both are permuted, if there is one.

    It looks at one in `every` blocks of rows.
    """
    for chunk in islice(chunk_rows(len(rows), len(columns), CELLS_AT_ONCE // 32), 0, None, every):
        moved = table[rows[chunk]].take(columns, axis=1)
        differs = moved != table[chunk, : len(columns)]
        if differs.any():
            row, column = np.argwhere(differs)[0]
            return chunk.start + int(row), int(column)
        check_deadline("checking symmetries")
    return None
