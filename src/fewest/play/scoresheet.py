"""How a strategy did."""

from dataclasses import dataclass
from fractions import Fraction

from fewest.core.tree import TallyBuilder
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Exact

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


class Scoresheet:
    """Collects games as they end."""

    def __init__(self, planned: int, cap: int, *, is_cap_given: bool) -> None:
        """A game is lost at `cap` guesses: a limit that the user gave, or one for endless games."""
        self.cap = cap
        self.has_average = True
        self._planned, self._is_cap_given = planned, is_cap_given
        self._wins = TallyBuilder()
        self._games = self._wrong = self._wasted_guesses = 0
        self._first_fault: str | None = None

    def add_wins(self, spent: Exact, count: int, weight: Exact) -> None:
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
        return Score(games=self._games, wrong=self._wrong, message=message, **vars(tally))

    def _has_given_up(self) -> bool:
        return self._wasted_guesses > MAX_WASTED_GUESSES and self._games < self._planned

    def _describe_progress(self) -> str:
        return f"{self._games:,} of {self._planned:,} games"
