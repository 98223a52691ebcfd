"""Exact numbers. Weights, costs and values are never floats, so sums and comparisons are exact."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

Exact: TypeAlias = int | Fraction
Value: TypeAlias = int | Fraction | float  # the only float is INFINITY
INFINITY = math.inf  # the value of a position that no strategy finishes


def make_exact(number: int | float | Fraction | Decimal | str) -> Exact:
    """The number as it was written: 0.1 is one tenth. A whole number comes back as an int."""
    if type(number) is int:
        return number
    ratio = number if isinstance(number, Fraction) else Fraction(str(number))
    return ratio.numerator if ratio.denominator == 1 else ratio


def make_finite(value: Value) -> Exact | None:
    """Results say None for INFINITY."""
    return None if value == INFINITY else make_exact(value)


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


def format_rounded(number: Exact, rounding: Callable[[Exact], int] = round) -> str:
    """As `format_exact`, but 100/3 is 33.333. A bound that is rounded outwards stays true."""
    if as_decimal(number) is None:
        number = Fraction(rounding(number * 1000), 1000)
    return format_exact(number)


def encode_number(number: Exact) -> int | str:
    """For JSON, whose own decimals are not exact. `make_exact` reads it back."""
    return number if isinstance(number, int) else format_exact(number)
