"""Mastermind, and Bulls and Cows, which is Mastermind on digits that do not repeat."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, TypeAlias

import msgspec

from fewest.games.code_notation import Code, Notation, find_initials, read_names
from fewest.games.codes import (
    CodeGame,
    count_in_common,
    count_in_place,
    list_renamers_of_first_place,
)
from fewest.model.extras import Look, Vocabulary
from fewest.model.game import Mapper, built_in, settle_arguments
from fewest.util.arguments import require_int
from fewest.util.errors import InputError
from fewest.util.wording import join_names, pluralize, quote

MAX_PLACES = 1_000
MAX_SYMBOLS = 10_000
Names: TypeAlias = str | Iterable[str]


class _Default(IntEnum):
    """Can be told from the same number given by a user."""

    DIGITS = 10


class _PegGame(CodeGame):
    """The reply counts symbols in the right place, then right symbols in a wrong place."""

    vocabulary = Vocabulary(noun="code")
    _has_black_pegs = False

    def __init__(self, secret: Notation, whites: bool, guess_repeats: bool) -> None:
        if not secret.repeats and secret.length > secret.symbols:
            raise InputError(
                f"{secret.length} places cannot be filled from {secret.symbols} "
                f"{secret.noun}s without repeats"
            )
        self._secret_notation, self._notation = (
            secret,
            msgspec.structs.replace(secret, repeats=guess_repeats),
        )
        self._whites = whites
        self.is_numbered = secret.leading_zero and not self._has_more_guesses

    @property
    def _has_more_guesses(self) -> bool:
        return self._notation.repeats != self._secret_notation.repeats

    def secrets(self) -> Iterator[Code]:
        return self._secret_notation.list_codes()

    def guesses(self) -> Iterable[Code]:
        return self._notation.list_codes() if self._has_more_guesses else self.secrets()

    def reply(self, guess: Code, secret: Code) -> tuple[int, int] | int:
        blacks = count_in_place(guess, secret)
        return (blacks, count_in_common(guess, secret) - blacks) if self._whites else blacks

    def _count_placed(self, reply: tuple[int, int] | int) -> int:
        return reply[0] if isinstance(reply, tuple) else reply

    def size(self) -> tuple[int, int]:
        return self._secret_notation.count_codes(), self._notation.count_codes()

    def table(self, guesses: Sequence[Code], secrets: Sequence[Code]) -> Any:
        return self._tabulate(guesses, secrets)

    def symmetries(self) -> Iterable[Mapper]:
        """Without whites, each place can have its symbols renamed by itself."""
        yield from super().symmetries()
        notation = self._secret_notation
        if notation.repeats and notation.leading_zero and not self._whites:
            yield from list_renamers_of_first_place(notation.symbols)

    def reply_label(self, reply: tuple[int, int] | int) -> str:
        return ",".join(map(str, reply)) if isinstance(reply, tuple) else str(reply)

    def parse_reply(self, text: str) -> tuple[int, int] | int:
        length = self._notation.length
        if not self._whites:
            if not text.isdecimal() or int(text) > length:
                raise ValueError(f"it counts the pegs in place, from 0 to {length}")
            return int(text)
        blacks, whites = read_counts(text, self._has_black_pegs)
        if blacks + whites > length or (blacks, whites) == (length - 1, 1):
            raise ValueError(
                f"{blacks} in place and {whites} out of place of {length} is impossible"
            )
        return blacks, whites

    def _describe_guesses(self) -> str:
        return f", though a guess may repeat a {self._notation.noun}" * self._has_more_guesses

    def header(self) -> str:
        return f"{self._notation.length} {self._notation.symbols}"


@built_in("mastermind")
class Mastermind(_PegGame):
    """Find the row of coloured pegs. The reply counts black pegs, then white."""

    _has_black_pegs = True

    def __init__(
        self,
        pegs: int = 4,
        colors: "int | Names" = 6,
        repeats: bool = True,
        whites: bool = True,
        *,
        guess_repeats: bool | None = None,
    ) -> None:
        self.pegs = require_int("pegs", pegs, 1, MAX_PLACES)
        names = read_names("colors", colors) if isinstance(colors, Iterable) else ()
        self.colors = require_int("colors", len(names) if names else colors, 1, MAX_SYMBOLS)
        self.repeats = _require_bool("repeats", repeats)
        self.whites = _require_bool("whites", whites)
        if guess_repeats is None:
            guess_repeats = repeats
        if not _require_bool("guess_repeats", guess_repeats) and repeats:
            raise InputError(
                "guess_repeats=false needs repeats=false, or some secrets cannot be guessed"
            )
        letters = find_initials(names)
        notation = Notation(self.pegs, self.colors, 1, "colour", repeats, letters, names)
        super().__init__(notation, whites, guess_repeats)
        arguments = {
            "pegs": self.pegs,
            "colors": ",".join(names) or self.colors,
            "repeats": repeats,
            "whites": whites,
        }
        house_rules = {"guess_repeats": True} if self._has_more_guesses else {}
        settle_arguments(self, Mastermind, arguments | house_rules)

    def parse_guess(self, text: str) -> Code:
        if not self._notation.names and text[:1].isalpha() and not any(map(str.isdecimal, text)):
            raise ValueError(
                f"the colours are the numbers from 1 to {self.colors}, unless you name them, "
                "as in colors=red,green,blue"
            )
        return super().parse_guess(text)

    def describe_look(self) -> Look:
        notation = self._notation
        pegs, colours = pluralize(self.pegs, "peg"), pluralize(self.colors, "colour")
        named = f" ({join_names(notation.names)})" if notation.names else ""
        rules = (
            f"The secret is a row of {pegs}, from {colours}{named} that "
            f"{'may' if self.repeats else 'do not'} repeat{self._describe_guesses()}. "
            "A guess gets a black peg for each right colour in the right place"
        )
        labels = tuple((notation.label((at,)), name) for at, name in enumerate(notation.names))
        look = Look(f"Mastermind with {pegs} and {colours}", "", "pegs", self.pegs, colours=labels)
        black = "black", "black"
        if self.whites:
            rules += ", and a white peg for each right colour in a wrong place."
            return msgspec.structs.replace(
                look, rules=rules, counts=(black, ("white", "white")), win=f"{self.pegs},0"
            )
        replies = tuple((str(count), "") for count in range(self.pegs + 1))
        return msgspec.structs.replace(look, rules=f"{rules}.", replies=replies, counts=(black,))


@built_in("bulls-and-cows")
class BullsAndCows(_PegGame):
    """Find the number whose digits all differ. The reply counts bulls, then cows."""

    vocabulary = Vocabulary(noun="number")

    def __init__(
        self,
        digits: int = 4,
        symbols: int = _Default.DIGITS,
        *,
        lowest: int = 0,
        leading_zero: bool = True,
        guess_repeats: bool = False,
    ) -> None:
        self.digits = require_int("digits", digits, 1, MAX_PLACES)
        lowest = require_int("lowest", lowest, 0, 9)
        if symbols is _Default.DIGITS:
            symbols -= lowest  # they end at 9
        self.symbols = require_int("symbols", symbols, 1, MAX_SYMBOLS)
        leading_zero = _require_bool("leading_zero", leading_zero) or lowest > 0
        if not leading_zero and self.symbols == 1:
            raise InputError("with symbols=1 and leading_zero=false, there is no secret")
        notation = Notation(
            self.digits, self.symbols, lowest, "digit", repeats=False, leading_zero=leading_zero
        )
        super().__init__(notation, True, _require_bool("guess_repeats", guess_repeats))
        arguments: dict[str, Any] = {"digits": self.digits, "symbols": self.symbols}
        if lowest:
            arguments["lowest"] = lowest
        if not leading_zero:
            arguments["leading_zero"] = False
        if guess_repeats:
            arguments["guess_repeats"] = True
        settle_arguments(self, BullsAndCows, arguments)

    def describe_look(self) -> Look:
        notation = self._notation
        digits = pluralize(self.digits, "different digit")
        start = "" if notation.leading_zero else "; neither it nor a guess starts with 0"
        return Look(
            "Bulls and Cows",
            f"The secret is a row of {digits} from {notation.first} to "
            f"{notation.first + self.symbols - 1}{self._describe_guesses()}{start}. A guess gets a "
            "bull for each right digit in the right place, and a cow for each right digit in a "
            "wrong place.",
            "digits",
            self.digits,
            counts=(("bull", "bulls"), ("cow", "cows")),
            win=f"{self.digits},0",
        )


def _require_bool(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name}={quote(value)} must be true or false")
    return value


PLAIN = r"\(?(\d+)(?:[,\s]+|\s*[-–+/:]\s*)(\d+)\)?"
PEGS = r"[bw]+"
COUNT = r"(\d+)\s*([a-z]+)"
NAMED = rf"{COUNT}(?:[,\s]*(?:and\s+)?{COUNT})?"
IN_PLACE = {"a", "bull", "black", "r", "red"}
OUT_OF_PLACE = {"c", "cow", "w", "white"}
HOW = "write two counts, those in place and those out of place, as in 1,0"


def read_counts(text: str, has_black_pegs: bool) -> tuple[int, int]:
    """Of the symbols in place and out of place, in any of the many ways that people write them."""
    text = text.lower()
    if plain := re.fullmatch(PLAIN, text):
        return int(plain[1]), int(plain[2])
    if has_black_pegs and re.fullmatch(PEGS, text):
        return text.count("b"), text.count("w")
    if not re.fullmatch(NAMED, text):
        raise ValueError(HOW)
    given = [(word.removesuffix("s"), int(count)) for count, word in re.findall(COUNT, text)]
    words = {word for word, _ in given}
    if words == {"b"} and len(given) == 1 and not has_black_pegs:
        raise ValueError(f"B counts cows in 1A2B, and bulls in 1B2C; {HOW}")
    meaning_of_b = "cow" if "a" in words else "bull"
    given = [(meaning_of_b if word == "b" else word, count) for word, count in given]
    placed = [count for word, count in given if word in IN_PLACE]
    others = [count for word, count in given if word in OUT_OF_PLACE]
    if max(len(placed), len(others)) > 1 or len(placed) + len(others) < len(given):
        raise ValueError(HOW)
    return sum(placed), sum(others)
