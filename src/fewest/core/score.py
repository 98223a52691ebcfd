"""How a strategy did."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from fewest.strategy import Tally
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Exact, pluralize

MAX_WASTED_GUESSES = 2_000_000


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
    _costs: bool = field(default=False, repr=False)


class Scoresheet:
    """Collects games as they end."""

    def __init__(self, cap: int, given: bool) -> None:
        """A game is lost at `cap` guesses: a limit that the user gave, or one for endless games."""
        self.cap, self.given = cap, given
        self.overrun = f"it had not finished after {pluralize(cap, 'guess')}"
        self.counts: Counter[Exact] = Counter()
        self.weights: dict[Exact, Exact] = {}
        self.games = self.wrong = self.wasted = 0
        self.message: str | None = None
        self.has_average = True

    def won(self, spent: Exact, count: int, weight: Exact | None = None) -> None:
        self.games += count
        self.counts[spent] += count
        self.weights[spent] = self.weights.get(spent, 0) + (count if weight is None else weight)

    def lost(self, why: str, count: int, guesses: int) -> None:
        self.games += count
        self.wrong += count
        self.wasted += guesses if guesses >= self.cap and not self.given else 0
        self.message = self.message or why

    def go_on(self, planned: int) -> bool:
        """Reports progress, and says whether more games are worth playing."""
        check_deadline(f"playing: {self.games:,} of {planned:,} games")
        if self.wasted > MAX_WASTED_GUESSES and self.games < planned:
            self.message = f"{self.message}; gave up after {self.games:,} of {planned:,} games"
            return False
        return True

    def score(self, costs: bool = False) -> Score:
        tally = Tally.of(self.counts, self.weights, self.has_average)
        return Score(
            games=self.games, wrong=self.wrong, message=self.message, _costs=costs, **vars(tally)
        )
