"""The ways in which a table's test can be asked: as a whole, by two groups of states, or by cuts."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import combinations, count
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fewest.games.table.game import NOT_APPLICABLE, Things
from fewest.games.table.measurements import (
    ANYTHING,
    End,
    Measurement,
    Span,
    decode_span,
    is_known_unit,
    parse_measurement,
)
from fewest.games.table.numeric import find_unit_in_title
from fewest.model.overlaps import Question, Ranges
from fewest.util.bits import list_bits, make_bits, pack_bits
from fewest.util.numbers import Exact, as_decimal

MAX_FREELY_GROUPED = 8  # states; they have 127 groupings

AT_MOST, UNDER = "at most", "under"


class Whole(NamedTuple):
    """A whole test. Until its setup has been paid for, the guess is just its title."""

    test: str
    is_set_up: bool = True


class Grouping(NamedTuple):
    """Has the test one of these states?"""

    test: str
    states: tuple[str, ...]
    is_paid: bool = False  # its test has been paid for
    is_set_up: bool = False  # and its setup


class Cut(NamedTuple):
    """Is the measurement at most, or under, the threshold?"""

    test: str
    threshold: Decimal
    is_strict: bool
    is_paid: bool = False  # its test has been paid for
    is_set_up: bool = False  # and its setup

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
        is_measured = is_known_unit(unit.partition(" ")[0]) or find_unit_in_title(test)
        self._holds_counts = not is_measured and all(
            end.number == end.number.to_integral_value() for end in self._ends
        )
        rank = {end: at for at, end in enumerate(self._ends)}
        lows = {text: rank[span.low] for text, span in spans.items()}
        highs = {text: rank[span.high] for text, span in spans.items()}
        self.ranges = Ranges([lows[text] for text in texts], [highs[text] for text in texts])

    def make_cut(self, below: int, above: int) -> Cut:
        """A cut between the ends that have these ranks."""
        low, high = self._ends[below], self._ends[above]
        if low.number == high.number:  # as between <3 and 3
            return Cut(self.test, low.number, high.side == 0)
        if self._holds_counts and high.number - low.number == 1 and low.side <= 0:
            return Cut(self.test, low.number, False)
        return Cut(self.test, find_roundest(low.number, high.number), False)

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


class Column:
    """A test's cells, as sets of rows. A row that the test does not apply to fits every state."""

    def __init__(self, things: Things, number: int) -> None:
        self.number, self.test = number, things.tests[number]
        cells, details = list(map(itemgetter(number), things.cells)), things.details
        kinds = defaultdict[tuple[str, ...], int](count().__next__)  # the different cells
        codes = np.fromiter(map(kinds.__getitem__, map(tuple, cells)), np.intp, len(cells))
        codes_by_state: dict[str, list[int]] = {}
        for cell, code in kinds.items():
            for state in cell:
                codes_by_state.setdefault(state, []).append(code)

        def find_rows(some: list[int]) -> int:
            is_among = np.zeros(len(kinds) + 1, bool)
            is_among[some] = True
            return pack_bits(is_among[codes])

        self.blocked = find_rows(codes_by_state.get(NOT_APPLICABLE, []))
        self.unknown = find_rows([kinds[()]])
        self.scale: Scale | None = None
        self.fitting: dict[str, int] = {}  # by state
        if self.test in details.units:
            self.scale = Scale(self.test, details.units[self.test], cells)
        else:
            for state in things.order_states(number, codes_by_state):
                recorded = find_rows(codes_by_state.get(state, []))
                self.fitting[state] = recorded | self.unknown | self.blocked
        self.is_whole = not self.scale and not (details.couplets and len(self.fitting) > 2)
        self.vague = seen = 0  # the rows that fit several states
        self.anything = -1  # and those that fit them all
        for rows in self.fitting.values():
            self.vague |= seen & rows
            self.anything &= rows
            seen |= rows

    @cached_property
    def rows_by_ways(self) -> dict[int, int]:
        """By a number above 1: the rows that fit so many of its states."""
        partly = self.vague & ~self.anything
        ways = Counter(row for rows in self.fitting.values() for row in list_bits(rows & partly))
        by_ways = {n: make_bits(row for row in ways if ways[row] == n) for n in set(ways.values())}
        return by_ways | {len(self.fitting): self.vague & self.anything}

    def list_questions(self, cost: Exact) -> Iterator[tuple[Question, str | Grouping | Scale]]:
        """Each question, with its guess or with the scale that makes its guesses."""
        if self.scale:
            ranges = self.scale.ranges
            yield Question(self.number, cost, False, self.blocked, ranges=ranges), self.scale
        elif self.is_whole:
            leads = tuple(self.fitting.values())
            yield Question(self.number, cost, True, self.blocked, leads), self.test
        else:
            for group in _list_groups(tuple(self.fitting)):
                sides = [0, 0]
                for state, rows in self.fitting.items():
                    sides[state not in group] |= rows
                question = Question(self.number, cost, False, self.blocked, tuple(sides))
                yield question, Grouping(self.test, group)


def _list_groups(states: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """One side of each grouping. Of many states: each alone, and those up to each."""
    total = len(states)
    if total > MAX_FREELY_GROUPED:
        yield from ((state,) for state in states)
        yield from (states[:end] for end in range(2, total - 1))
        return
    for size in range(1, total // 2 + 1):
        for group in combinations(states, size):
            if 2 * size < total or states[0] in group:
                yield group
