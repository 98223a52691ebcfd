"""The sizes of the parts that guesses make, for the plain checker's counting."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewest.check.table import CELLS_AT_ONCE, Table
from fewest.model.objective import Objective
from fewest.util.deadline import check_deadline
from fewest.util.numbers import Value

MAX_FLOOR = 1 << 38  # a floor is never taken as more, so that 64 bits hold any sum of them


class _Sizes(NamedTuple):
    columns: NDArray[Any]
    sizes: NDArray[Any]  # of one guess's parts after another's; a win has the size 0
    starts: NDArray[Any]  # by guess: where its sizes start


class Splits:
    """The sizes of the parts that many guesses make of one set, found by sorting their replies."""

    def __init__(self, table: Table, rows: list[int], columns: list[int]) -> None:
        self._table, self._rows, self._columns = table, np.array(rows), np.array(columns)
        self.size = len(rows)
        self._blocks = list(self._find_sizes())

    @property
    def branches(self) -> int:
        """The most parts that a guess makes, a win aside."""
        return self._find_most(lambda sizes: sizes > 0)

    def find_room(self, for_fewer: int) -> int:
        """The most secrets that one more guess can find: its win, and so many of each part."""
        return self._find_most(lambda sizes: sizes.clip(1, for_fewer))

    def _find_most(self, score: Callable[[NDArray[Any]], NDArray[Any]]) -> int:
        totals = (
            np.add.reduceat(score(each.sizes), each.starts, dtype=int) for each in self._blocks
        )
        return max((int(each.max()) for each in totals), default=0)

    def list_floors(
        self, floor_by_size: Callable[[int], Value], objective: Objective
    ) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """Some guesses at a time, with what the floors of each one's parts come to."""
        combine = np.add if objective.is_additive else np.maximum
        for each in self._blocks:
            floors = np.zeros(len(self._rows) + 1, np.int64)
            for size in np.flatnonzero(np.bincount(each.sizes)[1:]).tolist():
                floors[size + 1] = min(floor_by_size(size + 1), MAX_FLOOR)
            yield each.columns, combine.reduceat(floors[each.sizes], each.starts)

    def _find_sizes(self) -> Iterator[_Sizes]:
        table, rows = self._table, self._rows
        step = max(CELLS_AT_ONCE // len(rows), 1)
        for first in range(0, len(self._columns), step):
            columns = self._columns[first : first + step]
            replies = table.cells[rows].take(columns, axis=1).T.astype(np.int32, order="C")
            if table.rules.must_guess_secret:
                replies[columns[:, None] == [table.own_columns[row] for row in rows]] = -1
            replies.sort()
            starts_part = np.ones(replies.shape, bool)
            starts_part[:, 1:] = replies[:, 1:] != replies[:, :-1]
            places = np.flatnonzero(starts_part)
            sizes = np.diff(places, append=replies.size) * (replies.flat[places] >= 0)
            sizes = sizes.astype(np.min_scalar_type(len(rows)))
            yield _Sizes(columns, sizes, np.flatnonzero(places % len(rows) == 0))
            check_deadline("checking the proof: a large claim")
