"""Which rows of symbols are codes, how they are numbered, and how people write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, permutations, product
from operator import itemgetter
from random import Random
from typing import Any, TypeAlias

import msgspec

from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote

Code: TypeAlias = tuple[int, ...]
MAX_SYMBOL_DIGITS = 9
MAX_EXAMPLE_LENGTH = 12
SEPARATORS = r"[-,\s]+"
LIST_JOINT = r",(?:\s*and\s)?|\sand\s(?=[^,]*$)"  # as in red, green and blue
JOINER = "_"  # of the words of one name


class Notation(msgspec.Struct, frozen=True, dict=True):
    """Codes are written a character a symbol where that is enough, or else with hyphens."""

    length: int
    symbols: int
    first: int  # the number that stands for symbol 0
    noun: str
    repeats: bool
    letters: str = ""
    names: tuple[str, ...] = ()  # of every symbol, in place of numbers
    leading_zero: bool = True  # a code may start with symbol 0

    def label(self, code: Any) -> str:
        if not isinstance(code, tuple) or min(code, default=0) < 0:
            return str(code)
        if self.symbols <= len(self.letters):
            return "".join([self.letters[symbol] for symbol in code])
        if self.names:
            return "-".join([self.names[symbol] for symbol in code])
        separator = "" if self._has_single_digits else "-"
        return separator.join([str(symbol + self.first) for symbol in code])

    @property
    def _has_single_digits(self) -> bool:
        return self.symbols + self.first <= 10

    def list_codes(self) -> Iterator[Code]:
        """In lexicographic order."""
        symbols = range(self.symbols)
        codes: Iterator[Code]
        if self.repeats:
            codes = product(symbols, repeat=self.length)
        else:
            codes = permutations(symbols, self.length)
        return codes if self.leading_zero else filter(itemgetter(0), codes)

    def count_codes(self) -> int:
        count = math.prod(self.radices)
        return count if self.leading_zero else count - count // self.symbols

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
        code = tuple(map(self._parse_symbol, self._split(text)))
        if len(code) != self.length:
            places = range(min(self.length, MAX_EXAMPLE_LENGTH))
            start = 0 if self.leading_zero else 1
            example = self.label(tuple((start + place) % self.symbols for place in places))
            raise ValueError(f"it needs {self.length} {self.noun}s, as in {example}")
        if not self.repeats and len(set(code)) < len(code):
            repeated = Counter(code).most_common(1)[0][0]
            raise ValueError(f"{self.noun} {self.label((repeated,))} is repeated")
        if not self.leading_zero and code[0] == 0:
            raise ValueError("it may not start with 0")
        return code

    def _split(self, text: str) -> list[str]:
        text = _fold(text)
        for pattern in self._long_names:
            text = re.sub(pattern, lambda name: re.sub(SEPARATORS, JOINER, name[0]), text)
        words = re.split(SEPARATORS, text)
        if len(words) > 1 or self.length == 1 or text in self._by_name:
            return words
        is_run = text.isalpha() or self._has_single_digits or (self.names and not text.isdecimal())
        return list(text) if is_run else words

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {_fold(name): symbol for symbol, name in enumerate(self.names)}

    @cached_property
    def _long_names(self) -> list[str]:
        """Patterns for the names of several words, typed with spaces."""
        names = sorted((name for name in self._by_name if JOINER in name), key=len, reverse=True)
        return [r"\s+".join(map(re.escape, name.split(JOINER))) for name in names]

    def _parse_symbol(self, word: str) -> int:
        if word in self._by_name:
            return self._by_name[word]
        is_number = word.isdecimal() and len(word) <= MAX_SYMBOL_DIGITS
        if self.names and (not is_number or any(name[0].isdecimal() for name in self.names)):
            return self._complete(word)
        symbol = -1
        if is_number:
            symbol = int(word) - self.first
        elif len(word) == 1:
            symbol = self.letters.find(word)
        if not 0 <= symbol < self.symbols:
            span = f"{self.label((0,))} to {self.label((self.symbols - 1,))}"
            raise ValueError(f"{quote(word)} is not a {self.noun} from {span}")
        return symbol

    def _complete(self, start: str) -> int:
        """The one symbol whose name starts so."""
        fitting = [symbol for name, symbol in self._by_name.items() if name.startswith(start)]
        if len(fitting) == 1 and start:
            return fitting[0]
        if fitting and start:
            names = " or ".join(self.names[symbol] for symbol in islice(fitting, 3))
            raise ValueError(f"{quote(start)} could be {names}: write more, with commas between")
        raise ValueError(f"{quote(start)} is none of the {self.noun}s {join_names(self.names)}")


def read_names(parameter: str, given: str | Iterable[str]) -> tuple[str, ...]:
    """From text with commas between them, or from a list."""
    if isinstance(given, str):
        items = (
            re.split(LIST_JOINT, given) if "," in given else re.sub(r"\band\b", "", given).split()
        )
    else:
        items = list(given)
    if len(items) < 2 or not all(isinstance(item, str) for item in items):
        raise InputError(
            f"{parameter}={quote(given)} must be a whole number, or names such as red,green,blue"
        )
    tidied = (unicodedata.normalize("NFC", item).replace("\ufe0f", "").strip() for item in items)
    names = tuple(re.sub(SEPARATORS, JOINER, name) for name in tidied if name)
    for name, count in Counter(map(_fold, names)).items():
        if count > 1:
            raise InputError(f"{parameter}={quote(given)} names {quote(name.lower())} twice")
    return names


def find_initials(names: tuple[str, ...]) -> str:
    """Empty unless they tell the names apart."""
    initials = "".join(_fold(name)[0] for name in names)
    return initials if len(set(initials)) == len(names) else ""


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.upper()).replace("\ufe0f", "")
