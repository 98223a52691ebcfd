"""What the tower, Mastermind and Bulls and Cows share: a code is a row of symbols, from 0."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, permutations, product
from operator import eq
from random import Random
from typing import Any, TypeAlias

from fewest.core.extras import PlaysUnlisted
from fewest.games.code_constraints import is_satisfiable
from fewest.util.wording import quote

Code: TypeAlias = tuple[int, ...]
CELLS_IN_CACHE = 1 << 17
MAX_SYMBOL_DIGITS = 9
MAX_EXAMPLE_LENGTH = 12
SEPARATORS = re.compile(r"[-,\s]+")


@dataclass(frozen=True)
class Notation:
    """Codes are written a character a symbol where that is enough, or as numbers with hyphens."""

    length: int
    symbols: int
    first: int  # the number that stands for symbol 0
    noun: str
    repeats: bool
    letters: str = ""

    def label(self, code: Any) -> str:
        if not isinstance(code, tuple) or min(code, default=0) < 0:
            return str(code)
        if self.symbols <= len(self.letters):
            return "".join(self.letters[symbol] for symbol in code)
        separator = "" if self._has_single_digits else "-"
        return separator.join(str(symbol + self.first) for symbol in code)

    @property
    def _has_single_digits(self) -> bool:
        return self.symbols + self.first <= 10

    def is_code(self, code: Any) -> bool:
        if not isinstance(code, tuple) or len(code) != self.length:
            return False
        used = set(code)
        return used <= self._every_symbol and (self.repeats or len(used) == len(code))

    @cached_property
    def _every_symbol(self) -> frozenset[int]:
        return frozenset(range(self.symbols))

    def draw(self, chance: Random) -> Code:
        pick = chance.choices if self.repeats else chance.sample
        return tuple(pick(range(self.symbols), k=self.length))

    def parse(self, text: str) -> Code:
        words = SEPARATORS.split(text.upper())
        if len(words) == 1 and self.length > 1 and (self._has_single_digits or text.isalpha()):
            words = list(words[0])
        code = tuple(map(self._parse_symbol, words))
        if len(code) != self.length:
            places = range(min(self.length, MAX_EXAMPLE_LENGTH))
            example = self.label(tuple(place % self.symbols for place in places))
            raise ValueError(f"it needs {self.length} {self.noun}s, as in {example}")
        if not self.repeats and len(set(code)) < len(code):
            repeated = Counter(code).most_common(1)[0][0]
            raise ValueError(f"{self.noun} {self.label((repeated,))} is repeated")
        return code

    def _parse_symbol(self, word: str) -> int:
        symbol = -1
        if word.isdecimal() and len(word) <= MAX_SYMBOL_DIGITS:
            symbol = int(word) - self.first
        elif len(word) == 1:
            symbol = self.letters.find(word)
        if not 0 <= symbol < self.symbols:
            span = f"{self.label((0,))} to {self.label((self.symbols - 1,))}"
            raise ValueError(f"{quote(word)} is not a {self.noun} from {span}")
        return symbol


class CodeGame(PlaysUnlisted):
    """A game whose secrets and guesses are all the codes of one notation."""

    _notation: Notation

    def label(self, item: Code) -> str:
        return self._notation.label(item)

    def parse_guess(self, text: str) -> Code:
        return self._notation.parse(text)

    def is_guess(self, guess: Any) -> bool:
        return self._notation.is_code(guess)

    def draw_secret(self, chance: Random) -> Code:
        return self._notation.draw(chance)

    def list_extreme_secrets(self, count: int) -> list[Code]:
        """Codes are in lexicographic order, so the last are the first with the symbols reversed."""
        notation = self._notation
        symbols = range(notation.symbols)[::-1]
        backwards: Iterable[Code]
        if notation.repeats:
            backwards = product(symbols, repeat=notation.length)
        else:
            backwards = permutations(symbols, notation.length)
        return [*islice(self.secrets(), count), *islice(backwards, count)]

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


def make_table(guesses: Sequence[Code], secrets: Sequence[Code], common: bool) -> Any:
    """Numbers that stand for `count_in_place`, with `count_in_common` too if it is wanted.

    Both count features that the two codes share, so a secret's row is a sum of a few ready rows.
    """
    import numpy as np

    from fewest.matrix.tabulate import chunk_rows

    length = len(guesses[0])
    guess_codes, secret_codes = (
        np.fromiter(chain.from_iterable(codes), np.intp).reshape(-1, length)
        for codes in (guesses, secrets)
    )
    dtype = np.min_scalar_type((length + 1) ** 2)

    def encode_places(codes: Any) -> Any:  # a symbol, and its place
        return codes * length + np.arange(length)

    def encode_counts(codes: Any) -> Any:  # a symbol, and how many of it came before
        return codes * length + np.tril(codes[:, :, None] == codes[:, None, :], -1).sum(axis=2)

    table = np.zeros((len(secrets), len(guesses)), dtype)
    feature_count = (max(guess_codes.max(), secret_codes.max()) + 1) * length

    def add_shared_features(encode: Callable[[Any], Any], worth: int) -> None:
        ready_rows = np.zeros((feature_count, len(guesses)), dtype)
        ready_rows[encode(guess_codes), np.arange(len(guesses))[:, None]] = worth
        features = encode(secret_codes)
        for rows in chunk_rows(len(secrets), len(guesses), CELLS_IN_CACHE):
            for feature in features[rows].T:
                table[rows] += ready_rows[feature]

    add_shared_features(encode_places, worth=1)
    if common:
        add_shared_features(encode_counts, worth=length + 1)
    return table


def _list_generators(size: int) -> Iterator[Code]:
    """A swap and a rotation, which together make every order of `size` things."""
    if size > 1:
        yield (1, 0, *range(2, size))
    if size > 2:
        yield (*range(1, size), 0)


def make_symmetries(length: int, symbols: int) -> Iterator[Callable[[Code], Code]]:
    """Moving the places about changes no reply, and nor does renaming the symbols."""

    def make_mover(order: Code) -> Callable[[Code], Code]:
        return lambda code: tuple(map(code.__getitem__, order))

    def make_renamer(names: Code) -> Callable[[Code], Code]:
        return lambda code: tuple(map(names.__getitem__, code))

    yield from map(make_mover, _list_generators(length))
    yield from map(make_renamer, _list_generators(symbols))
