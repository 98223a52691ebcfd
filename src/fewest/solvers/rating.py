"""Rates many guesses of a table game at once, by the sizes of their parts."""

from functools import lru_cache

import numpy as np

from fewest.greedy.player import Ratings
from fewest.greedy.rules import GreedyRule
from fewest.matrix.reply_source import ReplySource
from fewest.matrix.tabulate import CACHE_LINE, Indices, chunk_rows
from fewest.solvers.kernel import _core
from fewest.solvers.kernel.cells import choose_instruction_set, shrink_cells
from fewest.util.deadline import check_deadline

CELLS_RATED_AT_ONCE = 1 << 24


def rate_columns(source: ReplySource, rows: Indices, columns: Indices, rule: GreedyRule) -> Ratings:
    """A guess that leaves all the rows together is rated as infinite."""
    scores = _list_scores(rule, 1 << len(rows).bit_length())[: len(rows) + 1].copy()
    scores[-1] = np.inf
    return score_parts(source, rows, columns, scores, takes_largest=rule.takes_largest)


def score_parts(
    source: ReplySource, rows: Indices, columns: Indices, scores: Ratings, *, takes_largest: bool
) -> Ratings:
    """For each column, the sum or the largest of `scores[size]` over its parts."""
    ratings = np.empty(len(columns))
    every_row, simd = np.arange(len(rows), dtype=np.uint32), choose_instruction_set()
    cells = max(CELLS_RATED_AT_ONCE, CACHE_LINE * len(rows))
    for chunk in chunk_rows(len(columns), len(rows), cells):
        table = source.take(rows, columns[chunk])
        if table.dtype == np.uint8:
            replies = int(table.max()) + 1
        else:
            table, replies = shrink_cells(table)
        padded = np.empty(table.shape[1])
        _core.rate_columns(table, every_row, replies, scores, takes_largest, simd, padded)
        ratings[chunk] = padded[: chunk.stop - chunk.start]
        check_deadline(f"rating guesses on {len(rows):,} candidates")
    return ratings


@lru_cache(maxsize=32)
def _list_scores(rule: GreedyRule, count: int) -> Ratings:
    return np.array([0, *map(rule.score, range(1, count))], np.float64)
