"""The ways in which a table's test can be asked: as a whole, by two groups of states, or by cuts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, compress, count
from typing import NamedTuple

from fewest.games.table.scales import Scale
from fewest.games.table.things import NOT_APPLICABLE, Things
from fewest.model.overlaps import Question
from fewest.util.bits import list_bits, make_bits
from fewest.util.numbers import Exact

MAX_FREELY_GROUPED = 8  # states; they have 127 groupings


class Grouping(NamedTuple):
    """Has the test one of these states?"""

    test: str
    states: tuple[str, ...]
    is_paid: bool = False  # its test has been paid for


class Column:
    """A test's cells, as sets of rows. A row that the test does not apply to fits every state."""

    def __init__(self, things: Things, number: int) -> None:
        self.number, self.test = number, things.tests[number]
        cells, details = [row[number] for row in things.cells], things.details
        rows_by_state = defaultdict(list)
        for row in compress(count(), cells):
            for state in cells[row]:
                rows_by_state[state].append(row)
        self.blocked = make_bits(rows_by_state[NOT_APPLICABLE])
        self.unknown = (1 << len(cells)) - 1 ^ make_bits(compress(count(), cells))
        self.scale: Scale | None = None
        self.fitting: dict[str, int] = {}  # by state
        if self.test in details.units:
            self.scale = Scale(self.test, details.units[self.test], cells)
        else:
            for state in things.list_states(number):
                self.fitting[state] = make_bits(rows_by_state[state]) | self.unknown | self.blocked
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
