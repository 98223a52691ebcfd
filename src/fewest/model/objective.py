"""What is minimised.

A position's value is the least, over its guesses, of the guess's charge plus the combined values of
its parts. An objective says what the charge is, how the parts combine, and what it means to run out
of guesses.
"""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from fewest.model.game import Guess, Position
from fewest.model.rules import Rules
from fewest.util.numbers import INFINITY, Exact, Value

ObjectiveName: TypeAlias = Literal["worst", "average", "size", "losses"]


class Objective:
    name: str
    description: str
    values: str  # as in "the guesses and their ..."
    is_additive = True  # the parts' values add up; otherwise only the largest counts
    is_weighted = False  # the candidates' weights matter
    uses_costs = False  # and the guesses' costs
    has_strict_cap = True  # a strategy must finish within the cap; otherwise it plays on

    def charge(self, rules: Rules, position: Position, guess: Guess) -> Exact:
        """What the guess itself adds to the position's value."""
        return self.find_least_value(rules, position)

    def find_least_value(self, rules: Rules, position: Position) -> Exact:
        """What any position costs, if the game has not ended."""
        return 0

    def forfeit(self, rules: Rules, position: Position) -> Value:
        """The value of a position where no guess is left."""
        return INFINITY

    def combine(self, values: Iterable[Value]) -> Value:
        return sum(values) if self.is_additive else max(values, default=0)


class _Worst(Objective):
    name, description, values = "worst", "worst case", "worst cases"
    is_additive = False
    uses_costs = True

    def charge(self, rules: Rules, position: Position, guess: Guess) -> Exact:
        return rules.cost(guess)

    def find_least_value(self, rules: Rules, position: Position) -> Exact:
        return 1 if rules.unit_costs else 0


class _Average(Objective):
    """As a total: a guess is charged once for each candidate, by weight."""

    name, description, values = "average", "average", "totals"
    is_weighted = uses_costs = True

    def charge(self, rules: Rules, position: Position, guess: Guess) -> Exact:
        return rules.cost(guess) * rules.weight(position)

    def find_least_value(self, rules: Rules, position: Position) -> Exact:
        return rules.weight(position) if rules.unit_costs else 0


class _Size(Objective):
    """The number of positions where a guess is made. One that is reached in two ways counts twice."""

    name, description, values = "size", "fewest steps", "steps"

    def find_least_value(self, rules: Rules, position: Position) -> Exact:
        return 1


class _Losses(Objective):
    """The weight of the secrets that take more guesses than the cap."""

    name, description, values = "losses", "fewest losses", "losses"
    is_weighted = True
    has_strict_cap = False

    def forfeit(self, rules: Rules, position: Position) -> Value:
        return 0 if rules.has_ended(position) else rules.weight(position)


WORST, AVERAGE, SIZE, LOSSES = _Worst(), _Average(), _Size(), _Losses()
OBJECTIVES: dict[str, Objective] = {each.name: each for each in (WORST, AVERAGE, SIZE, LOSSES)}
