"""Rounds weights that have too many digits for the kernel's sums, such as 1/rank."""

import math
from collections.abc import Iterable
from fractions import Fraction

from fewest.model.game import Position
from fewest.model.rules import Rules, has_unit_costs
from fewest.util.errors import warn
from fewest.util.numbers import Exact, format_exact, make_exact

MAX_SUM = 1 << 60  # the kernel's NEVER
MAX_DIGITS = 12  # of the sum of the weights
MIN_DIGITS = 6  # with less room, it is the costs that must be rounded


def round_long_weights(every: list[Exact], rules: Rules, position: Position) -> list[Exact]:
    """A table game's weights, rounded if a search from this position could not be exact otherwise."""
    weights = [every[index] for index in position.indices]
    if has_unit_costs(rules.game) and _add_up(weights) * len(weights) < MAX_SUM:
        return every
    guesses = list(rules.guesses(position))
    costs = set(map(rules.cost, guesses))
    dearest = max(1, max(costs) * math.lcm(*(cost.denominator for cost in costs)))
    longest_game = dearest * min(len(weights), len(guesses) + 1)
    if _add_up(weights) * longest_game < MAX_SUM:
        return every
    digits = min(MAX_DIGITS, _count_digits(Fraction(MAX_SUM, 2) / longest_game) - 1)
    if digits < MIN_DIGITS:
        return every
    largest = max(every)
    rough_sum = largest * Fraction(math.fsum(weight / largest for weight in every))
    unit = Fraction(10) ** (_count_digits(rough_sum) - digits)
    rules.weight_unit = make_exact(unit)
    warn(
        "The weights have too many digits to add up exactly, so each is rounded to a multiple of "
        f"{format_exact(make_exact(unit))}, and none to 0. Every figure is for the rounded weights."
    )
    return [make_exact(max(round(weight / unit), 1) * unit) if weight else 0 for weight in every]


def _add_up(weights: Iterable[Exact]) -> int:
    """In the unit that makes them all whole; MAX_SUM if it is no less."""
    numbers = [weight for weight in weights if weight]
    scale, largest = 1, max(numbers, default=0)
    for denominator in {number.denominator for number in numbers}:
        scale = math.lcm(scale, denominator)
        if scale * largest >= MAX_SUM:
            return MAX_SUM
    return sum(int(number * scale) for number in numbers)


def _count_digits(number: Fraction) -> int:
    """Before the point: 3 for 120, and -1 for 0.05."""
    digits = math.floor(math.log10(number.numerator) - math.log10(number.denominator))
    while Fraction(10) ** digits <= number:
        digits += 1
    return digits
