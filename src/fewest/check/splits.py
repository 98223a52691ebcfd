"""The sizes of the parts that many guesses make of one set, found by sorting their replies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewest.core.objective import Objective
from fewest.matrix.reply_matrix import ReplyMatrix
from fewest.matrix.tabulate import Indices


class Splits:
    """Each array has an entry for each of `columns`."""

    def __init__(self, matrix: ReplyMatrix, rows: Indices, columns: Indices) -> None:
        self.columns = columns
        replies = np.sort(matrix.take(rows, columns).T.astype(np.uint32, order="C"))
        starts_part = np.ones(replies.shape, bool)
        starts_part[:, 1:] = replies[:, 1:] != replies[:, :-1]
        self._sizes = np.diff(np.flatnonzero(starts_part), append=starts_part.size)  # of all parts
        self._part_counts = starts_part.sum(axis=1)
        may_win = np.zeros(len(matrix.guesses), bool)
        if matrix.rules.must_guess_secret:
            may_win[matrix.own_columns[rows]] = True
        self._may_win = may_win[columns]
        self.is_useful = self._may_win | (self._part_counts > 1)
        self.branches = int((self._part_counts - self._may_win).max())  # the most, a win aside

    def combine(self, floors: list[int], objective: Objective) -> NDArray[Any]:
        """The sum or the largest of each guess's parts' floors, which are given by size."""
        starts = np.cumsum(self._part_counts) - self._part_counts
        part_floors = np.array(floors)[self._sizes]
        # A win's part, whose size is 1, costs nothing.
        if objective.is_additive:
            totals = np.add.reduceat(part_floors, starts)
            return np.where(self._may_win, totals - floors[1], totals)
        only_wins = self._may_win & (self._part_counts == 1)
        return np.where(only_wins, 0, np.maximum.reduceat(part_floors, starts))
