"""Exact numbers, and how to say them."""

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


def as_decimal(number: Exact) -> Decimal | None:
    """The number in decimals, if they end."""
    places = number.denominator.bit_length()
    digits, remainder = divmod(number.numerator * 10**places, number.denominator)
    while places and not remainder and digits % 10 == 0:
        digits, places = digits // 10, places - 1
    return None if remainder else Decimal(f"{digits}e-{places}")


def format_exact(number: Exact) -> str:
    """As 5625, 394.9 or 100/3."""
    decimal = as_decimal(number)
    return str(number) if decimal is None else f"{decimal:f}"


def format_rounded(number: Exact, rounded: Callable[[Exact], int] = round) -> str:
    """As `spell`, but 100/3 is 33.333. Round a bound outwards, and it stays true."""
    return format_exact(
        number if as_decimal(number) is not None else Fraction(rounded(number * 1000), 1000)
    )


def format_count(count: int) -> str:
    """As 40,320 or 2.7e32."""
    if count < 10**15:
        return f"{count:,}"
    exponent = math.log10(count)
    return f"{10 ** (exponent % 1):.1f}e{int(exponent)}"


def pluralize(count: Exact, noun: str) -> str:
    """As 1 guess or 1,296 guesses."""
    if count == 1:
        return f"1 {noun}"
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun[-1] == "s" else "s")
    return f"{format_count(count) if isinstance(count, int) else format_exact(count)} {plural}"


def format_bytes(count: int) -> str:
    """As 25 MB."""
    for unit, size in (("bytes", 1), ("kB", 10**3), ("MB", 10**6), ("GB", 10**9), ("TB", 10**12)):
        if count < 999 * size:
            return f"{count / size:.3g} {unit}"
    return f"{format_count(count)} bytes"


def encode_number(number: Exact) -> int | str:
    """For files, where a decimal would not be exact."""
    return number if isinstance(number, int) else format_exact(number)


def decode_number(number: int | str) -> Exact:
    return number if isinstance(number, int) else make_exact(Fraction(number))
