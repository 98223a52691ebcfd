"""What the tower, Mastermind and Bulls and Cows share: a code is a row of symbols, from 0."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, permutations, product
from operator import eq
from random import Random
from typing import Any, TypeAlias

from fewest.core.extras import PlaysUnlisted
from fewest.games.code_constraints import is_satisfiable
from fewest.util.wording import quote

Code: TypeAlias = tuple[int, ...]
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

    @cached_property
    def radices(self) -> list[int]:
        """How many symbols each place may hold, once the places before it are filled."""
        return [self.symbols if self.repeats else self.symbols - at for at in range(self.length)]

    def make_code(self, number: int) -> Code:
        """The code with this number in lexicographic order."""
        digits = []
        for radix in reversed(self.radices):
            number, digit = divmod(number, radix)
            digits.append(digit)
        digits.reverse()
        if self.repeats:
            return tuple(digits)
        unused = list(range(self.symbols))
        return tuple(map(unused.pop, digits))

    def find_number(self, code: Code) -> int:
        number = 0
        for place, (symbol, radix) in enumerate(zip(code, self.radices, strict=True)):
            used_below = 0 if self.repeats else sum(earlier < symbol for earlier in code[:place])
            number = number * radix + symbol - used_below
        return number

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
    _whites = False  # whether a reply also counts the symbols that are out of place

    def label(self, item: Code) -> str:
        return self._notation.label(item)

    def parse_guess(self, text: str) -> Code:
        return self._notation.parse(text)

    def is_guess(self, guess: Any) -> bool:
        return self._notation.is_code(guess)

    def make_secret(self, number: int) -> Code:
        return self._notation.make_code(number)

    def find_number(self, secret: Code) -> int:
        return self._notation.find_number(secret)

    # These two import NumPy, which `fewest games` and the like should not wait for.

    def _tabulate(self, guesses: Sequence[Code], secrets: Sequence[Code]) -> Any:
        from fewest.games.code_arrays import make_code_array, tabulate_codes

        return tabulate_codes(make_code_array(guesses), make_code_array(secrets), self._whites)

    def tabulate_numbers(self, guesses: Any, secrets: Any) -> Any:
        from fewest.games.code_arrays import list_codes, tabulate_codes

        radices, repeats = self._notation.radices, self._notation.repeats
        guess_codes, secret_codes = (
            list_codes(each, radices, repeats) for each in (guesses, secrets)
        )
        return tabulate_codes(guess_codes, secret_codes, self._whites)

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


def _list_partitions(total: int, max_parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    """The ways to write `total` as a sum, largest terms first."""
    if total == 0:
        yield ()
    elif max_parts * largest >= total:
        for first in range(min(total, largest), 0, -1):
            for rest in _list_partitions(total - first, max_parts - 1, first):
                yield (first, *rest)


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
