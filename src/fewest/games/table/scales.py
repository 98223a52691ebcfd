"""Measurements as a key asks them: by cuts, each at the roundest number in its gap."""

import math
from bisect import bisect_right
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from fewest.games.table.measurements import (
    ANYTHING,
    End,
    Measurement,
    Span,
    decode_span,
    parse_measurement,
)
from fewest.games.table.things import NOT_APPLICABLE
from fewest.model.overlaps import Ranges
from fewest.util.numbers import as_decimal

AT_MOST, UNDER = "at most", "under"


class Cut(NamedTuple):
    """Is the measurement at most, or under, the threshold?"""

    test: str
    threshold: Decimal
    is_strict: bool
    is_paid: bool = False  # its test has been paid for

    @property
    def end(self) -> End:
        """Of the numbers that reply yes."""
        return End(self.threshold, -1 if self.is_strict else 0)


class Scale:
    def __init__(self, test: str, unit: str, column: list[list[str]]) -> None:
        self.test, self.unit = test, unit
        if any(len(set(cell) - {NOT_APPLICABLE}) > 1 for cell in column):
            raise ValueError("a cell of a measurement holds several ranges")
        texts = [cell[0] if cell and NOT_APPLICABLE not in cell else "" for cell in column]
        spans = {text: decode_span(text) if text else ANYTHING for text in set(texts)}
        self._ends = sorted({end for span in (ANYTHING, *spans.values()) for end in span})
        rank = {end: at for at, end in enumerate(self._ends)}
        lows = {text: rank[span.low] for text, span in spans.items()}
        highs = {text: rank[span.high] for text, span in spans.items()}
        self.ranges = Ranges([lows[text] for text in texts], [highs[text] for text in texts])

    def make_cut(self, below: int, above: int, is_paid: bool = False) -> Cut:
        """A cut between the ends that have these ranks."""
        low, high = self._ends[below], self._ends[above]
        if low.number == high.number:  # as between <3 and 3
            return Cut(self.test, low.number, high.side == 0, is_paid)
        return Cut(self.test, find_roundest(low.number, high.number), False, is_paid)

    def make_cut_for(self, rows: int, gap: int) -> Cut:
        """The gap widens to the nearest ends of these rows' ranges, which it must split."""
        ends = self.ranges.list_ends(rows)
        above = bisect_right(ends, gap)
        return self.make_cut(ends[above - 1], ends[above])

    def has_ends(self, span: Span) -> bool:
        return all(end == self._ends[bisect_right(self._ends, end) - 1] for end in span)

    def find_gap(self, cut: Cut) -> int:
        return bisect_right(self._ends, cut.end) - 1

    def parse(self, text: str) -> Measurement | None:
        """The scale's own unit may be any words, such as "mm long"."""
        return parse_measurement(text.removesuffix(f" {self.unit}")) or parse_measurement(text)

    def format_threshold(self, cut: Cut) -> str:
        return f"{cut.threshold:f} {self.unit}".rstrip()

    def describe_sides(self, cut: Cut) -> tuple[str, str]:
        threshold = self.format_threshold(cut)
        if cut.is_strict:
            return f"{UNDER} {threshold}", f"{threshold} or more"
        return f"{AT_MOST} {threshold}", f"more than {threshold}"


def find_roundest(low: Decimal, high: Decimal) -> Decimal:
    """Strictly between the two: a multiple of the largest of ... 10, 5, 1, 0.5 ..., near the middle."""
    bottom, top = Fraction(low), Fraction(high)
    power = Fraction(10) ** (max(low.adjusted(), high.adjusted()) + 1)
    while True:
        for step in (power, power / 2):
            first, last = math.floor(bottom / step) + 1, math.ceil(top / step) - 1
            if first <= last:
                nearest = min(max(round((bottom + top) / 2 / step), first), last)
                roundest = as_decimal(nearest * step)
                assert roundest is not None
                return roundest
        power /= 10
