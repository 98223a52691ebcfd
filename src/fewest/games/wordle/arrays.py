"""Wordle's replies for many words at once. A word is a row of numbers, and a reply is in base 3."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.model.extras import Pairer

Array: TypeAlias = NDArray[Any]

GREEN = 2  # black is 0 and yellow is 1


def tabulate(guesses: Array, secrets: Array) -> Array:
    """The colours of one letter depend only on where the secret has it.

    So a secret's row is a sum of one ready row for each of its letters.
    """
    length = guesses.shape[1]
    dtype = np.min_scalar_type(3**length - 1)
    get_row = _prepare_rows(guesses.T.tobytes(), guesses.dtype, length, dtype)
    table = np.zeros((len(secrets), len(guesses)), dtype)
    for row, word in zip(table, secrets.tolist(), strict=True):
        places: dict[int, tuple[int, ...]] = {}
        for place, letter in enumerate(word):
            places[letter] = (*places.get(letter, ()), place)
        for found in places.items():
            row += get_row(*found)
    return table


@lru_cache(maxsize=1)  # a table is filled in blocks of secrets, for the same guesses
def _prepare_rows(
    by_place: bytes, letter_type: Any, length: int, dtype: Any
) -> Callable[[int, tuple[int, ...]], Array]:
    letters = np.frombuffer(by_place, letter_type).reshape(length, -1)

    @cache
    def find_letter(letter: int) -> Any:
        return (letters == letter).astype(dtype)

    @cache
    def make_row(letter: int, places: tuple[int, ...]) -> Array:
        has = find_letter(letter)
        spare = len(places) - has[list(places)].sum(axis=0, dtype=dtype)
        row = np.zeros(letters.shape[1], dtype)
        for place, here in enumerate(has):
            if place in places:
                row += here * (GREEN * 3**place)
            else:
                yellow = np.minimum(here, spare)
                spare -= yellow
                row += yellow * 3**place
        return row

    return make_row


def make_pairer(words: Array) -> Pairer:
    letters = np.ascontiguousarray(words.T)

    def pair(guesses: Array, secrets: Array) -> Array:
        ours, theirs = letters.take(guesses, axis=1), letters.take(secrets, axis=1)
        is_open, replies = ours != theirs, np.zeros(len(guesses), np.int64)
        for place, letter in enumerate(ours):
            spare = ((theirs == letter) & is_open).sum(axis=0, dtype=np.uint8)
            taken = ((ours[:place] == letter) & is_open[:place]).sum(axis=0, dtype=np.uint8)
            replies = 3 * replies + np.where(is_open[place], spare > taken, GREEN)
        return replies

    return pair
