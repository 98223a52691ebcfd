"""Chooses how far above the lower bound the next refutation aims."""

from fractions import Fraction

from fewest.search.schedule import SHORTEST_TURN
from fewest.util.numbers import INFINITY, Exact, Value, make_exact

MIN_STEPS = 6  # in which to close the gap between the bounds


class StepSizer:
    """The time grows steeply with the bound. A step should cost about half of all before it."""

    def __init__(self, seconds_before: float) -> None:
        self.step: Exact = 0  # above the lower bound
        self._seconds_on_step = 0.0
        self._seconds_before = max(seconds_before, SHORTEST_TURN)

    def note_timeout(self, seconds: float, gap: Value) -> None:
        self._seconds_on_step += seconds
        if self._seconds_on_step > 2 * self._seconds_before:
            self._set_step(Fraction(self.step) / 2, gap)

    def note_success(self, seconds: float, lower: Value, gap: Value) -> None:
        self._seconds_on_step += seconds
        share = self._seconds_on_step / self._seconds_before
        if not self.step:
            self._set_step(Fraction(lower) / 2000, gap)
        elif share < 1 / 4:
            self._set_step(self.step * 2, gap)
        elif share < 1 / 2:
            self._set_step(Fraction(self.step) * 3 / 2, gap)
        else:
            self._set_step(self.step if share < 1 else Fraction(self.step) / 2, gap)

    def _set_step(self, step: Exact, gap: Value) -> None:
        if gap != INFINITY:
            step = min(step, Fraction(max(gap, 0)) / MIN_STEPS)
        self.step = make_exact(step)
        self._seconds_before += self._seconds_on_step
        self._seconds_on_step = 0.0
