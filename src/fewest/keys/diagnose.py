"""For each thing, the cheapest tests that tell it from all others: a set cover, by branch and bound."""

import math
import time
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Any

from fewest.games.table.game import Table
from fewest.games.table.identify import as_overlapping
from fewest.games.table.measurements import cover, decode_span, format_span
from fewest.games.table.overlapping import OverlappingTable
from fewest.games.table.questions import Column
from fewest.keys.endings import fill_gaps
from fewest.keys.key import TIME_LIMIT, open_quietly
from fewest.keys.phrases import join_states, make_phrase
from fewest.util.bits import make_bits, pack_bits
from fewest.util.deadline import check_deadline, make_deadline, stop_at
from fewest.util.numbers import Exact, Value
from fewest.util.recursion import Recursion, run_recursion
from fewest.util.wording import join_names, unknown_name_error

FIRST_TURN, GROWTH = 0.002, 6  # seconds for each thing, and how much longer each later turn is


@dataclass(frozen=True)
class Diagnosis:
    """The `tests` tell the thing from all others, except those that are `like` it in every test."""

    thing: str
    tests: list[str]
    optimal: bool  # no fewer, or no cheaper, would do
    like: list[str]
    findings: list[str]  # what each test finds in the thing, as a phrase
    overlaps: list[
        str
    ]  # things that fit the findings one by one, though not as any of its rows has them

    def __str__(self) -> str:
        found = "; ".join(self.findings) or (
            "no test helps" if self.like else "there is no other thing"
        )
        like = f" No test is sure to tell it from {join_names(self.like)}." if self.like else ""
        if self.overlaps:
            like += f" {join_names(self.overlaps)} can fit these too, but not in a combination that it has."
        return f"{self.thing}: {found}.{like}{'' if self.optimal else ' A shorter diagnosis may exist.'}"


def diagnose(
    path: Any, *, thing: str | None = None, time_limit: float | None = TIME_LIMIT, **parameters: Any
) -> list[Diagnosis]:
    """For each thing of a table, or for one, the fewest or cheapest tests that tell it from all others.

    The table and its `parameters` are as for `read_table`.
    """
    deadline = make_deadline(time_limit)
    return find_diagnoses(open_quietly(path, parameters), thing, deadline)


def find_diagnoses(game: Table, thing: str | None, deadline: float) -> list[Diagnosis]:
    table, rows_by_name = as_overlapping(fill_gaps(game)), dict[str, list[int]]()
    for row, name in enumerate(game.things.targets or game.things.names):
        rows_by_name.setdefault(name, []).append(row)
    names = list(rows_by_name)
    if thing is not None:
        wanted = " ".join(str(thing).split()).casefold()
        names = (
            [thing]
            if thing in rows_by_name
            else [name for name in names if name.casefold() == wanted]
        )
        if not names:
            raise unknown_name_error("thing", thing, rows_by_name)
    parting = _Parting(table)
    covers: dict[str, _Cover] = {}
    for name in names:
        check_deadline(f"diagnosing thing {len(covers) + 1:,} of {len(names):,}")
        covers[name] = _Cover(parting, rows_by_name[name])
    seconds = FIRST_TURN
    while (
        unproved := [each for each in covers.values() if not each.is_proved]
    ) and time.monotonic() < deadline:
        seconds = min(seconds * GROWTH, (deadline - time.monotonic()) / len(unproved) + FIRST_TURN)
        for each in unproved:
            with stop_at(
                min(time.monotonic() + seconds, deadline), f"{len(unproved):,} unproved; "
            ):
                each.search()
    return [each.describe(name) for name, each in covers.items()]


class _Parting:
    """Which rows a test is sure to tell from one row. An unknown or inapplicable cell tells nothing."""

    def __init__(self, table: OverlappingTable) -> None:
        self.table, self._everything = table, table.start()[0]
        self._known: list[dict[tuple[str, ...], int]] = [{} for _ in table.columns]
        self.setups = {
            q.test: (q.setup, q.setup_cost) for q in table.questions if q.setup is not None
        }

    def list_parted(self, row: int) -> list[int]:
        """By test."""
        cells = map(tuple, self.table.things.cells[row])
        return [
            known[cell]
            if cell in known
            else known.setdefault(cell, self._find_parted(column, row, cell))
            for column, known, cell in zip(self.table.columns, self._known, cells, strict=True)
        ]

    def _find_parted(self, column: Column, row: int, cell: tuple[str, ...]) -> int:
        if not cell or column.blocked >> row & 1:
            return 0
        if column.scale:
            return self._everything & ~column.scale.ranges.find_overlapping(row)
        return self._everything & ~reduce(or_, map(column.fitting.__getitem__, cell))


class _Cover:
    """A pair is one of the thing's rows and a row of another thing. Each has a bit."""

    def __init__(self, parting: _Parting, rows: list[int]) -> None:
        self._table, self._setups, self._rows = parting.table, parting.setups, rows
        count = len(self._table.things.names)
        others = self._table.start()[0] & ~make_bits(rows)
        self._parted, self._pairs, self._alike = [0] * len(self._table.columns), 0, 0
        for place, row in enumerate(rows):
            parted = parting.list_parted(row)
            anyhow = reduce(or_, parted) & others
            self._alike |= others & ~anyhow
            self._pairs |= anyhow << place * count
            self._parted = [
                a | (b & others) << place * count for a, b in zip(self._parted, parted, strict=True)
            ]
        self._best = self._choose_greedily()
        self.is_proved = False

    def _price(self, tests: list[int]) -> Exact:
        setups = dict(self._setups[test] for test in tests if test in self._setups)
        return sum(map(self._table.test_costs.__getitem__, tests)) + sum(setups.values())

    def _choose_greedily(self) -> list[int]:
        chosen, left, costs = (
            list[int](),
            self._pairs,
            [float(each) + 1e-9 for each in self._table.test_costs],
        )
        while left:
            merits = [
                (each & left).bit_count() / cost
                for each, cost in zip(self._parted, costs, strict=True)
            ]
            chosen.append(merits.index(max(merits)))
            left &= ~self._parted[chosen[-1]]
        for test in chosen[::-1]:
            if (
                reduce(or_, (self._parted[each] for each in chosen if each != test), 0)
                == self._pairs
            ):
                chosen.remove(test)
        return chosen

    def search(self) -> None:
        tests = [test for test, parted in enumerate(self._parted) if parted]
        self._least = self._price(self._best)
        run_recursion(self._extend([], self._pairs, tests))
        self.is_proved = True

    def _extend(self, chosen: list[int], left: int, tests: list[int]) -> Recursion[None]:
        """Some test must part the hardest pair. One that has been tried for it is not needed again."""
        check_deadline("looking for a shorter diagnosis")
        spent, costs, parted = self._price(chosen), self._table.test_costs, self._parted
        if spent >= self._least:
            return
        if not left:
            self._best, self._least = chosen, spent
            return
        gains = {
            test: (parted[test] & left).bit_count()
            for test in tests
            if spent + costs[test] < self._least
        }
        tests = sorted(
            (test for test in gains if gains[test]),
            key=lambda test: -gains[test] / (costs[test] or 1e-9),
        )
        if not tests or spent + self._bound(left.bit_count(), tests, gains) >= self._least:
            return
        hardest = _find_rarest(left, [parted[test] for test in tests])
        rest = tests
        for test in [test for test in tests if parted[test] & hardest]:
            rest = [each for each in rest if each != test]
            yield self._extend([*chosen, test], left & ~parted[test], rest)

    def _bound(self, pairs: int, tests: list[int], gains: dict[int, int]) -> Value:
        """The largest gains must add up to the pairs, at the least costs."""
        costs = sorted(map(self._table.test_costs.__getitem__, tests))
        for count, gain in enumerate(sorted(gains.values(), reverse=True)[: len(tests)], 1):
            pairs -= gain
            if pairs <= 0:
                return sum(costs[:count])
        return math.inf

    def describe(self, name: str) -> Diagnosis:
        table = self._table
        columns = [table.columns[test] for test in sorted(self._best)]
        like = list(table.name_rows(self._alike)) if self._alike else []
        findings = [
            make_phrase(table.things, column.test, self._list_values(column)) for column in columns
        ]
        fitting = reduce(and_, map(self._find_fitting, columns), table.start()[0])
        fitting &= ~self._alike & ~make_bits(self._rows)
        overlaps = [
            each for each in (table.name_rows(fitting) if fitting else ()) if each not in like
        ]
        return Diagnosis(
            name, [each.test for each in columns], self.is_proved, like, findings, overlaps
        )

    def _find_fitting(self, column: Column) -> int:
        """The rows that fit the thing's states, or the one range that covers its own."""
        known = [row for row in self._rows if not (column.unknown | column.blocked) >> row & 1]
        if column.scale:
            lows, highs = column.scale.ranges.lows, column.scale.ranges.highs
            return pack_bits((lows <= highs[known].max()) & (highs >= lows[known].min()))
        cells = self._table.things.cells
        return reduce(
            or_, (column.fitting[state] for row in known for state in cells[row][column.number])
        )

    def _list_values(self, column: Column) -> str:
        cells = [self._table.things.cells[row][column.number] for row in self._rows]
        texts = list(dict.fromkeys(text for cell in cells for text in cell if text))
        if column.scale:
            return format_span(cover(map(decode_span, texts)), column.scale.unit)
        return join_states([state for state in column.fitting if state in texts])


def _find_rarest(pairs: int, sets: list[int]) -> int:
    """A pair that fewest of the sets have, as its bit. The counts are added in binary, for all at once."""
    digits: list[int] = []
    for each in sets:
        carry = each & pairs
        for place, digit in enumerate(digits):
            digits[place], carry = digit ^ carry, digit & carry
            if not carry:
                break
        else:
            digits.append(carry)
    for digit in reversed(digits):
        pairs = pairs & ~digit or pairs
    return pairs & -pairs
