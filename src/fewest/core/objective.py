"""What is minimised.

A position's value is the least, over its guesses, of the guess's charge plus the combined values of
its parts. An objective says what the charge is, and how the parts combine.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fewest.util.numbers import INFINITY, Value

ObjectiveName: TypeAlias = Literal["worst", "average"]


@dataclass(frozen=True)
class Objective:
    name: ObjectiveName
    description: str
    is_weighted: bool  # a guess is charged once for each candidate, by weight; otherwise just once
    is_additive: bool  # the parts' values add up; otherwise only the largest counts
    out_of_guesses: Value = INFINITY  # the value of an unfinished game with no guess left

    def combine(self, values: Iterable[Value]) -> Value:
        return sum(values) if self.is_additive else max(values, default=0)


WORST = Objective("worst", "worst case", is_weighted=False, is_additive=False)
AVERAGE = Objective("average", "average", is_weighted=True, is_additive=True)  # as totals
OBJECTIVES: dict[str, Objective] = {each.name: each for each in (WORST, AVERAGE)}
