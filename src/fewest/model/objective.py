"""What is minimised.

A position's value is the least, over its guesses, of the guess's charge plus the combined values of
its parts. An objective says what the charge is, how the parts combine, and what it means to run out
of guesses.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fewest.model.game import Guess, Position
from fewest.model.rules import Rules
from fewest.util.numbers import INFINITY, Exact, Value

ObjectiveName: TypeAlias = Literal["worst", "average", "size", "losses", "mixed"]


@dataclass(frozen=True)
class Objective:
    name: str
    description: str
    values: str = ""  # as in "the guesses and their ..."
    better: str = ""  # as in "no strategy ..."
    is_additive: bool = True  # the parts' values add up; otherwise only the largest counts
    is_weighted: bool = False  # a guess is charged once for each candidate, by weight
    uses_costs: bool = False  # it is charged its cost, and otherwise 1
    has_strict_cap: bool = True  # otherwise guesses are free, and what is left at the cap is lost

    def price(self, cost: Exact, weight: Exact) -> Exact:
        """The charge for a guess of that cost, at a position of that weight."""
        if not self.has_strict_cap:
            return 0
        return (cost if self.uses_costs else 1) * (weight if self.is_weighted else 1)

    def charge(self, rules: Rules, position: Position, guess: Guess) -> Exact:
        """What the guess itself adds to the position's value."""
        return self._price_at(rules, position, rules.cost(guess) if self.uses_costs else 1)

    def find_least_value(self, rules: Rules, position: Position) -> Exact:
        """What any position costs, if the game has not ended."""
        return self._price_at(rules, position, 1) if rules.unit_costs or not self.uses_costs else 0

    def _price_at(self, rules: Rules, position: Position, cost: Exact) -> Exact:
        needs_weight = self.is_weighted and self.has_strict_cap
        return self.price(cost, rules.weight(position) if needs_weight else 1)

    def forfeit(self, rules: Rules, position: Position) -> Value:
        """The value of a position where no guess is left."""
        if self.has_strict_cap:
            return INFINITY
        return 0 if rules.has_ended(position) else rules.weight(position)

    def combine(self, values: Iterable[Value]) -> Value:
        return sum(values) if self.is_additive else max(values, default=0)


WORST = Objective(
    "worst",
    "worst case",
    "worst cases",
    "has a better worst case",
    is_additive=False,
    uses_costs=True,
)
AVERAGE = Objective(  # as a total
    "average", "average", "totals", "has a better average", is_weighted=True, uses_costs=True
)
# The positions where a guess is made. One that is reached in two ways counts twice.
SIZE = Objective("size", "fewest steps", "steps", "has fewer steps")
LOSSES = Objective(
    "losses", "fewest losses", "losses", "wins more often", is_weighted=True, has_strict_cap=False
)
# Of a lottery, on the secret that takes longest. No solver has it: it is a loop around the average.
MIXED = Objective(
    "mixed", "value of the game", "averages", "does better on its hardest secret", uses_costs=True
)
OBJECTIVES = {each.name: each for each in (WORST, AVERAGE, SIZE, LOSSES, MIXED)}
