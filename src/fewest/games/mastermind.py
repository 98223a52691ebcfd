"""Mastermind, and Bulls and Cows, which is Mastermind on digits that do not repeat."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import Any

from fewest.core.extras import HasLook, HasWords, built_in
from fewest.core.game import Mapper
from fewest.games.codes import (
    Code,
    CodeGame,
    Notation,
    count_in_common,
    count_in_place,
    make_symmetries,
)
from fewest.util.arguments import require_int
from fewest.util.errors import InputError
from fewest.util.wording import quote

MAX_PLACES = 1_000
MAX_SYMBOLS = 10_000
TWO_COUNTS = re.compile(r"\(?(\d+)[,\s]+(\d+)\)?")


class _PegGame(CodeGame, HasLook, HasWords):
    """The reply counts symbols in the right place, then right symbols in a wrong place."""

    look = "pegs"
    noun = "code"

    def __init__(self, notation: Notation, whites: bool) -> None:
        if not notation.repeats and notation.length > notation.symbols:
            raise InputError(
                f"{notation.length} places cannot be filled from {notation.symbols} "
                f"{notation.noun}s without repeats"
            )
        self._notation = notation
        self._whites = whites

    def secrets(self) -> Iterator[Code]:
        symbols, length = range(self._notation.symbols), self._notation.length
        if self._notation.repeats:
            return product(symbols, repeat=length)
        return permutations(symbols, length)

    def reply(self, guess: Code, secret: Code) -> tuple[int, int] | int:
        blacks = count_in_place(guess, secret)
        return (blacks, count_in_common(guess, secret) - blacks) if self._whites else blacks

    def _count_placed(self, reply: tuple[int, int] | int) -> int:
        return reply[0] if isinstance(reply, tuple) else reply

    def size(self) -> tuple[int, int]:
        symbols, length = self._notation.symbols, self._notation.length
        codes = symbols**length if self._notation.repeats else math.perm(symbols, length)
        return codes, codes

    def table(self, guesses: Sequence[Code], secrets: Sequence[Code]) -> Any:
        return self._tabulate(guesses, secrets)

    def symmetries(self) -> Iterator[Mapper]:
        return make_symmetries(self._notation.length, self._notation.symbols)

    def reply_label(self, reply: tuple[int, int] | int) -> str:
        return ",".join(map(str, reply)) if isinstance(reply, tuple) else str(reply)

    def parse_reply(self, text: str) -> tuple[int, int] | int:
        length = self._notation.length
        if not self._whites:
            if not text.isdecimal() or int(text) > length:
                raise ValueError(f"it counts the pegs in place, from 0 to {length}")
            return int(text)
        counts = TWO_COUNTS.fullmatch(text)
        if not counts:
            raise ValueError("write two counts, those in place and those out of place, as in 1,0")
        blacks, whites = map(int, counts.groups())
        if blacks + whites > length or (blacks, whites) == (length - 1, 1):
            raise ValueError(
                f"{blacks} in place and {whites} out of place of {length} is impossible"
            )
        return blacks, whites

    def header(self) -> str:
        return f"{self._notation.length} {self._notation.symbols}"


@built_in("mastermind")
class Mastermind(_PegGame):
    """Find the row of coloured pegs. The reply counts black pegs, then white."""

    def __init__(
        self, pegs: int = 4, colors: int = 6, repeats: bool = True, whites: bool = True
    ) -> None:
        self.pegs = require_int("pegs", pegs, 1, MAX_PLACES)
        self.colors = require_int("colors", colors, 1, MAX_SYMBOLS)
        for name, value in (("repeats", repeats), ("whites", whites)):
            if not isinstance(value, bool):
                raise InputError(f"{name}={quote(value)} must be true or false")
        self.repeats, self.whites = repeats, whites
        notation = Notation(self.pegs, self.colors, first=1, noun="colour", repeats=repeats)
        super().__init__(notation, whites)


@built_in("bulls-and-cows")
class BullsAndCows(_PegGame):
    """Find the number whose digits all differ. The reply counts bulls, then cows."""

    noun = "number"

    def __init__(self, digits: int = 4, symbols: int = 10) -> None:
        self.digits = require_int("digits", digits, 1, MAX_PLACES)
        self.symbols = require_int("symbols", symbols, 1, MAX_SYMBOLS)
        notation = Notation(self.digits, self.symbols, first=0, noun="digit", repeats=False)
        super().__init__(notation, whites=True)
