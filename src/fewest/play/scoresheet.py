"""How a strategy did."""

from dataclasses import dataclass, replace
from fractions import Fraction

from fewest.model.tree import TallyBuilder
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Exact, make_exact

MAX_WASTED_GUESSES = 2_000_000  # in endless games


@dataclass(frozen=True, kw_only=True)
class Score:
    """`wrong` counts the games that did not end in a right answer; the figures cover the others."""

    games: int
    wrong: int
    worst: Exact
    total: Exact | None  # None, like `average`, if a position's parts do not add up to it
    average: Fraction | None
    histogram: dict[Exact, int]
    message: str | None  # what went wrong first
    # Of a strategy for the objective "losses": the weight of the games that went past the cap, and
    # the share of the weight that did not.
    lost: Exact | None = None
    chance: Fraction | None = None


class Scoresheet:
    """Collects games as they end."""

    def __init__(self, planned: int, cap: int, *, is_cap_given: bool) -> None:
        """A game is lost at `cap` guesses: a limit that the user gave, or one for endless games."""
        self.cap = cap
        self.has_average = True
        self.soft_cap: int | None = None  # a game that takes more is right, but lost
        self._weight: Exact = 0
        self._lost_weight: Exact = 0
        self._planned, self._is_cap_given = planned, is_cap_given
        self._wins = TallyBuilder()
        self._games = self._wrong = self._wasted_guesses = 0
        self._first_fault: str | None = None

    def add_wins(self, guesses: int, spent: Exact, count: int, weight: Exact) -> None:
        self._weight += weight
        if self.soft_cap is not None and guesses > self.soft_cap:
            self._lost_weight += weight
        self._games += count
        self._wins.add(spent, count, weight)

    def add_losses(self, fault: str, count: int, guesses: int) -> None:
        self._games += count
        self._wrong += count
        if guesses >= self.cap and not self._is_cap_given:
            self._wasted_guesses += guesses
        self._first_fault = self._first_fault or fault

    def should_go_on(self) -> bool:
        check_deadline(f"playing: {self._describe_progress()}")
        return not self._has_given_up()

    def make_score(self) -> Score:
        message = self._first_fault
        if self._has_given_up():
            message = f"{message}; gave up after {self._describe_progress()}"
        tally = self._wins.build(self.has_average)
        score = Score(games=self._games, wrong=self._wrong, message=message, **vars(tally))
        if self.soft_cap is None:
            return score
        lost = make_exact(self._lost_weight)
        return replace(score, lost=lost, chance=1 - Fraction(lost) / (self._weight or 1))

    def _has_given_up(self) -> bool:
        return self._wasted_guesses > MAX_WASTED_GUESSES and self._games < self._planned

    def _describe_progress(self) -> str:
        if self._games > self._planned:  # a secret that fits several replies is played down each
            return f"{self._games:,} games"
        return f"{self._games:,} of {self._planned:,} games"
