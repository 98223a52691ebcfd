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
        return ("" if self._single_digits else "-").join(str(s + self.first) for s in code)

    @property
    def _single_digits(self) -> bool:
        return self.symbols + self.first <= 10

    def spells(self, code: Any) -> bool:
        if not isinstance(code, tuple) or len(code) != self.length:
            return False
        used = set(code)
        return used <= self._every_symbol and (self.repeats or len(used) == len(code))

    @cached_property
    def _every_symbol(self) -> frozenset[int]:
        return frozenset(range(self.symbols))

    def random(self, chance: Random) -> Code:
        draw = chance.choices if self.repeats else chance.sample
        return tuple(draw(range(self.symbols), k=self.length))

    def parse(self, text: str) -> Code:
        words = SEPARATORS.split(text.upper())
        if len(words) == 1 and self.length > 1 and (self._single_digits or text.isalpha()):
            words = list(words[0])
        code = tuple(map(self._symbol, words))
        if len(code) != self.length:
            example = self.label(tuple(i % self.symbols for i in range(min(self.length, 12))))
            raise ValueError(f"it needs {self.length} {self.noun}s, as in {example}")
        if not self.repeats and len(set(code)) < len(code):
            repeated = Counter(code).most_common(1)[0][0]
            raise ValueError(f"{self.noun} {self.label((repeated,))} is repeated")
        return code

    def _symbol(self, word: str) -> int:
        symbol = -1
        if word.isdecimal() and len(word) < 10:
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
        return self._notation.spells(guess)

    def draw_secret(self, chance: Random) -> Code:
        return self._notation.random(chance)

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


def in_place(guess: Code, secret: Code) -> int:
    return sum(map(eq, guess, secret))


def in_common(guess: Code, secret: Code) -> int:
    unmatched = list(secret)
    for symbol in guess:
        if symbol in unmatched:
            unmatched.remove(symbol)
    return len(secret) - len(unmatched)


def code_table(guesses: Sequence[Code], secrets: Sequence[Code], common: bool) -> Any:
    """Numbers that stand for `in_place`, with `in_common` too if it is wanted.

    Both count features that the two codes share, so a secret's row is a sum of a few ready rows.
    """
    import numpy as np

    from fewest.matrix.tabulate import chunk_rows

    length = len(guesses[0])
    ours, theirs = (
        np.fromiter(chain.from_iterable(codes), np.intp).reshape(-1, length)
        for codes in (guesses, secrets)
    )
    dtype = np.min_scalar_type((length + 1) ** 2)

    def placed(codes: Any) -> Any:  # a symbol, and its place
        return codes * length + np.arange(length)

    def counted(codes: Any) -> Any:  # a symbol, and how many of it came before
        return codes * length + np.tril(codes[:, :, None] == codes[:, None, :], -1).sum(axis=2)

    table = np.zeros((len(secrets), len(guesses)), dtype)
    for features, worth in [(placed, 1), (counted, length + 1)][: 1 + common]:
        has = np.zeros(((max(ours.max(), theirs.max()) + 1) * length, len(guesses)), dtype)
        has[features(ours), np.arange(len(guesses))[:, None]] = worth
        wanted = features(theirs)
        for rows in chunk_rows(len(secrets), len(guesses), CELLS_IN_CACHE):
            for feature in wanted[rows].T:
                table[rows] += has[feature]
    return table


def shuffles(size: int) -> Iterator[Code]:
    """A swap and a rotation, which together make every order of `size` things."""
    if size > 1:
        yield (1, 0, *range(2, size))
    if size > 2:
        yield (*range(1, size), 0)


def code_symmetries(length: int, symbols: int) -> Iterator[Callable[[Code], Code]]:
    """Moving the places about changes no reply, and nor does renaming the symbols."""

    def moving(order: Code) -> Callable[[Code], Code]:
        return lambda code: tuple(map(code.__getitem__, order))

    def renaming(names: Code) -> Callable[[Code], Code]:
        return lambda code: tuple(map(names.__getitem__, code))

    return chain(map(moving, shuffles(length)), map(renaming, shuffles(symbols)))
