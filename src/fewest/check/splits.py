"""The sizes of the parts that many guesses make of one set, found by sorting their replies."""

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
    def __init__(self, table: Table, rows: list[int], columns: list[int]) -> None:
        self._table, self._rows, self._columns = table, np.array(rows), np.array(columns)
        self.branches = 0  # the most parts that a guess makes, a win aside
        for each in self._list_sizes():
            parts = np.add.reduceat((each.sizes > 0).astype(np.intp), each.starts)
            self.branches = max(self.branches, int(parts.max()))

    def list_doubtful(
        self, floor_by_size: Callable[[int], Value], objective: Objective, needed: Value
    ) -> list[int]:
        """The guesses whose parts' floors come to less than is needed."""
        combine = np.add if objective.is_additive else np.maximum
        doubtful = []
        for each in self._list_sizes():
            floors = np.zeros(len(self._rows) + 1, np.int64)
            for size in np.flatnonzero(np.bincount(each.sizes)[1:]).tolist():
                floors[size + 1] = min(floor_by_size(size + 1), MAX_FLOOR)
            shown = combine.reduceat(floors[each.sizes], each.starts)
            doubtful += each.columns[shown < min(needed, 1 << 62)].tolist()
        return doubtful

    def _list_sizes(self) -> Iterator[_Sizes]:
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
            yield _Sizes(columns, sizes, np.flatnonzero(places % len(rows) == 0))
            check_deadline("checking the proof: a large claim")
