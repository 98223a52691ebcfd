"""What the tower, Mastermind and Bulls and Cows share: a code is a row of symbols, from 0."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from operator import eq, itemgetter
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fewest.games.code_constraints import is_satisfiable
from fewest.games.code_notation import Code, Notation
from fewest.model.extras import Extras, Pairer
from fewest.model.game import Mapper
from fewest.model.numbering import Numbered

MANY_CODES = 64  # for which arrays pay
MAX_SWAPPED = 32  # places, or symbols


class CodeGame(Numbered, Extras):
    """A game whose guesses are all the codes of one notation."""

    _notation: Notation
    _whites = False  # whether a reply also counts the symbols that are out of place

    def label(self, item: Code) -> str:
        return self._notation.label(item)

    def parse_guess(self, text: str) -> Code:
        return self._notation.parse(text)

    def symmetries(self) -> Iterable[Mapper]:
        """Moving the places about changes no reply, and nor does renaming the symbols."""
        notation = self._notation
        fixed = 0 if notation.leading_zero else 1  # the first place, and the symbol 0
        yield from map(_make_mover, _list_generators(notation.length, fixed))
        yield from map(_make_renamer, _list_generators(notation.symbols, fixed))

    def list_swaps(self) -> Iterator[list[Mapper]]:
        notation = self._notation
        for make, size in (_make_mover, notation.length), (_make_renamer, notation.symbols):
            for last in range(1, min(size, MAX_SWAPPED)):
                yield [make(_make_swap(size, other, last)) for other in range(last)]

    def is_guess(self, guess: Any) -> bool:
        return self._notation.is_code(guess)

    def make_secret(self, number: int) -> Code:
        return self._notation.make_code(number)

    def make_secrets(self, numbers: Sequence[int]) -> Iterator[Code]:
        notation = self._notation
        if len(numbers) < MANY_CODES:
            yield from map(self.make_secret, numbers)
            return
        for first in range(0, len(numbers), CELLS_IN_CACHE):
            some = np.asarray(numbers[first : first + CELLS_IN_CACHE])
            yield from zip(
                *list_codes(some, notation.radices, notation.repeats).tolist(), strict=True
            )

    def find_number(self, secret: Code) -> int:
        return self._notation.find_number(secret)

    def _tabulate(self, guesses: Sequence[Code], secrets: Sequence[Code]) -> Any:
        return tabulate_codes(make_code_array(guesses), make_code_array(secrets), self._whites)

    def tabulate_numbers(self, guesses: Any, secrets: Any) -> Any:
        radices, repeats = self._notation.radices, self._notation.repeats
        guess_codes, secret_codes = (
            list_codes(each, radices, repeats) for each in (guesses, secrets)
        )
        return tabulate_codes(guess_codes, secret_codes, self._whites)

    def make_pairer(self, items: Sequence[Code]) -> Pairer:
        codes = make_code_array(items)
        codes = codes.astype(np.min_scalar_type(codes.max()))

        def pair(guesses: Any, secrets: Any) -> Any:
            ours, theirs = codes.take(guesses, axis=1), codes.take(secrets, axis=1)
            replies = (ours == theirs).sum(axis=0)
            for place, symbol in enumerate(ours if self._whites else ()):
                copies_before = (ours[:place] == symbol).sum(axis=0, dtype=np.uint16)
                is_shared = (theirs == symbol).sum(axis=0, dtype=np.uint16) > copies_before
                replies += is_shared * (len(codes) + 1)
            return replies

        return pair

    def list_openings(self) -> list[Code]:
        """All that matters of an opening is how often it repeats each symbol."""
        notation = self._notation
        most_copies = notation.length if notation.repeats else 1
        return [
            tuple(symbol for symbol, copies in enumerate(counts) for _ in range(copies))
            for counts in _list_partitions(notation.length, notation.symbols, most_copies)
        ]

    def draw_secret(self, chance: Random) -> Code:
        return self._notation.draw(chance)

    def has_fitting_secret(self, moves: Sequence[tuple[Code, Any]]) -> bool | None:
        notation = self._notation
        return is_satisfiable(
            notation.length,
            notation.symbols,
            notation.repeats,
            [(guess, self._count_placed(reply)) for guess, reply in moves],
            lambda code: all(self.reply(guess, code) == reply for guess, reply in moves),
        )

    @abstractmethod
    def _count_placed(self, reply: Any) -> int:
        """How many symbols the reply says are in place."""


def count_in_place(guess: Code, secret: Code) -> int:
    return sum(map(eq, guess, secret))


def count_in_common(guess: Code, secret: Code) -> int:
    unmatched = list(secret)
    for symbol in guess:
        if symbol in unmatched:
            unmatched.remove(symbol)
    return len(secret) - len(unmatched)


def list_renamers_of_first_place(symbols: int) -> Iterator[Mapper]:
    def make(names: Code) -> Mapper:
        return lambda code: (names[code[0]], *code[1:])

    return map(make, _list_generators(symbols, 0))


def _list_partitions(total: int, max_parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    """The ways to write `total` as a sum, largest terms first."""
    if total == 0:
        yield ()
    elif max_parts * largest >= total:
        for first in range(min(total, largest), 0, -1):
            for rest in _list_partitions(total - first, max_parts - 1, first):
                yield (first, *rest)


def _list_generators(size: int, fixed: int) -> Iterator[Code]:
    """A swap and a rotation, which together make every order of all but the first `fixed` things."""
    if size - fixed > 1:
        yield _make_swap(size, fixed, fixed + 1)
    if size - fixed > 2:
        yield (*range(fixed), *range(fixed + 1, size), fixed)


def _make_swap(size: int, one: int, other: int) -> Code:
    order = list(range(size))
    order[one], order[other] = other, one
    return tuple(order)


def _make_mover(order: Code) -> Mapper:
    return itemgetter(*order)


def _make_renamer(names: Code) -> Mapper:
    return lambda code: tuple(map(names.__getitem__, code))


CodeArray: TypeAlias = NDArray[Any]  # a row for each place, and a column for each code
CELLS_IN_CACHE = 1 << 17


def make_code_array(codes: Sequence[tuple[int, ...]]) -> CodeArray:
    symbols = np.fromiter(chain.from_iterable(codes), np.uint16)
    return np.ascontiguousarray(symbols.reshape(len(codes), -1).T)


def list_codes(numbers: NDArray[Any], radices: Sequence[int], repeats: bool) -> CodeArray:
    """The codes with these numbers in lexicographic order. `radices` counts each place's choices."""
    codes = np.empty((len(radices), len(numbers)), np.min_scalar_type(radices[0]))
    rest = numbers.astype(np.uint32)
    for place in reversed(range(len(radices))):
        higher = rest // radices[place]
        codes[place] = rest - higher * radices[place]
        rest = higher
        if not repeats:  # later places count only the symbols that are left
            codes[place + 1 :] += codes[place + 1 :] >= codes[place]
    return codes


def tabulate_codes(guesses: CodeArray, secrets: CodeArray, common: bool) -> NDArray[Any]:
    """Numbers that stand for the symbols in place, and for those in common too if that is wanted."""
    if guesses.shape[1] < min(secrets.shape[1], 64):  # both counts are symmetric
        return _count_shared(guesses, secrets, common).T
    return _count_shared(secrets, guesses, common)


def _count_shared(rows: CodeArray, columns: CodeArray, common: bool) -> NDArray[Any]:
    """Both counts are of features that two codes share, so a row is a sum of a few ready rows."""
    length = len(rows)
    table = np.zeros((rows.shape[1], columns.shape[1]), np.min_scalar_type((length + 1) ** 2))

    def add_feature(marks: NDArray[Any], make_row: Callable[[int, int], NDArray[Any]]) -> None:
        features, slots = np.unique(rows.astype(np.intp) * length + marks, return_inverse=True)
        ready = np.array(
            [make_row(*divmod(each, length)) for each in features.tolist()], table.dtype
        )
        slots = slots.reshape(rows.shape)
        step = max(CELLS_IN_CACHE // max(table.shape[1], 1), 1)
        for first in range(0, len(table), step):
            chunk = slice(first, first + step)
            cells = table[chunk]
            for slot in slots[:, chunk]:
                cells += ready[slot]

    @cache
    def count_symbol(symbol: int) -> NDArray[Any]:
        return np.add.reduce(columns == symbol, dtype=table.dtype)  # type: ignore[no-any-return]

    # A symbol at a place; and then a symbol, after so many copies of itself.
    add_feature(np.arange(length)[:, None], lambda symbol, place: columns[place] == symbol)
    if common:
        worth = table.dtype.type(length + 1)
        copies_before = np.array([(rows[:place] == rows[place]).sum(0) for place in range(length)])
        add_feature(copies_before, lambda symbol, copies: (count_symbol(symbol) > copies) * worth)
    return table
