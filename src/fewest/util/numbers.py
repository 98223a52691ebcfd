"""Reads and writes exact numbers.

Weights, costs and values are never floats, so sums and comparisons are exact.
"""

import math
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import NamedTuple, TypeAlias

Exact: TypeAlias = int | Fraction
Value: TypeAlias = int | Fraction | float  # the only float is INFINITY
Rounding: TypeAlias = Callable[[Exact], int]
INFINITY = math.inf  # the value of a position that no strategy finishes


class NumberStyle(NamedTuple):
    """How a number may be written. The same text can differ by place: 1,500 is 1500 or 1.5."""

    pattern: str
    decimal_marks: str  # any other mark between the digits only groups them
    max_length: int


# Parameters, options and guesses: -2.5, 1e9, 500_000 or 500,000.
TYPED = NumberStyle(r"[+-]?(\d{1,3}(,\d{3})+|\d+(_\d+)*)(\.\d+)?([eE][+-]?\d{1,3})?", ".", 100)
TYPED_INT = TYPED._replace(max_length=3000)  # a seed may be long
# A table's states: -2.5, 2,5 or .5. Codes such as 007 and 1_2 are not numbers.
STATE = NumberStyle(r"[+-]?(0|[1-9]\d{0,30})?([.,]\d{1,30})?([eE][+-]?\d{1,2})?", ".,", 100)
# Weights and costs, which have no sign: 1,200.5 or 1 200.5 or 1'200.5; and 1.200,5.
AMOUNT_WITH_POINT = NumberStyle(
    r"(\d+|[1-9]\d{0,2}([, ']\d{3})+)?(\.\d+)?([eE][+-]?\d{1,2})?", ".", 60
)
AMOUNT_WITH_COMMA = NumberStyle(
    r"(\d+|[1-9]\d{0,2}([. ']\d{3})+)?(,\d+)?([eE][+-]?\d{1,2})?", ",", 60
)
MARK = r"[.,_ ']"


def parse_number(text: str, style: NumberStyle = TYPED) -> Decimal | None:
    """The number that a user wrote, or None if the text is not a number in this style."""
    text = text.strip()
    if len(text) > style.max_length or not re.fullmatch(style.pattern, text):
        return None
    plain = re.sub(MARK, lambda mark: "." if mark[0] in style.decimal_marks else "", text)
    try:
        return Decimal(plain)
    except InvalidOperation:  # it has no digits of its own, as in e5
        return None


def parse_int(text: str) -> int | None:
    """As `parse_number`, but None for 2.5 too."""
    number = parse_number(text, TYPED_INT)
    if number is None or number != int(number):
        return None
    return int(number)


def make_exact(number: int | float | Fraction | Decimal | str) -> Exact:
    """The number as it was written: 0.1 is one tenth. A whole number comes back as an int."""
    if type(number) is int:
        return number
    ratio = number if isinstance(number, Fraction) else Fraction(str(number))
    return ratio.numerator if ratio.denominator == 1 else ratio


def make_finite(value: Value) -> Exact | None:
    """Results say None for INFINITY."""
    return None if value == INFINITY else make_exact(value)


def count_range(numbers: range) -> int:
    """`len` refuses a range of over 2^63 numbers."""
    return numbers.index(numbers[-1]) + 1 if numbers else 0


def as_decimal(number: Exact) -> Decimal | None:
    """The number in decimals, or None if they never end."""
    places = number.denominator.bit_length()
    digits, remainder = divmod(number.numerator * 10**places, number.denominator)
    if remainder:
        return None
    while places and digits % 10 == 0:
        digits //= 10
        places -= 1
    return Decimal(f"{digits}e-{places}")


def format_exact(number: Exact) -> str:
    """As 5625, 394.9 or 100/3."""
    decimal = as_decimal(number)
    return str(number) if decimal is None else f"{decimal:f}"


def format_rounded(number: Exact, rounding: Rounding = round) -> str:
    """As `format_exact`, but 100/3 is 33.333. A bound that is rounded outwards stays true."""
    if as_decimal(number) is None:
        number = Fraction(rounding(number * 1000), 1000)
    return format_exact(number)


def format_short(number: Exact, rounding: Rounding = round) -> str:
    """To two decimals, or to three digits if that is more: 3.18, 1250.5 or 0.000504."""
    places = 2
    while 0 < abs(number) * 10**places < 100:
        places += 1
    return format_exact(Fraction(rounding(number * 10**places), 10**places))


def format_percent(share: Exact, rounding: Rounding = round) -> str:
    """As 59.96% or 50%. To the nearest, only a certainty is 0% or 100%."""
    hundredths = rounding(share * 10_000)
    if 0 < share < 1 and rounding is round:
        hundredths = min(max(hundredths, 1), 9999)
    return f"{format_exact(Fraction(hundredths, 100))}%"


def encode_number(number: Exact) -> int | str:
    """For JSON, whose own decimals are not exact. `make_exact` reads it back."""
    return number if isinstance(number, int) else format_exact(number)
