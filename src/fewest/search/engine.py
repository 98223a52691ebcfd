"""What the solvers on a compiled engine share, and the cells that its scans take."""

import copy
import math
import os
from fractions import Fraction
from functools import partial
from typing import Self

import numpy as np

from fewest.model.objective import WORST
from fewest.model.replies import Matrix, convert_cells
from fewest.model.solver import Solver
from fewest.search import _core
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError
from fewest.util.numbers import INFINITY, Exact, Value, make_exact
from fewest.util.wording import join_names, quote

MANY_REPLIES = 64
MAX_ONE_BYTE_REPLIES = 255
MAX_REPLIES = 65_535

MIN_CACHE_BYTES = 1 << 18
CACHE_BYTES_PER_DUMPED_RECORD = 128


class CompiledSolver(Solver):
    """An engine counts in whole numbers, and asks whether a value is below a budget.

    So a limit becomes a budget on the way in, and a whole number becomes a value on the way out.
    """

    is_divisible = True
    engine: _core.Shell
    scale: Exact  # the engine's values are so many times ours
    cache_bytes: int

    @property
    def nodes(self) -> int:
        return self.engine.nodes

    def with_beam(self, width: int) -> Self:
        """It shares this solver's engine, whose cache keeps each width's records apart."""
        other = copy.copy(self)
        other.beam_width = width
        return other

    def below(self, value: Value) -> Value:
        return value - self.to_value(1)

    def dump(self, max_records: int) -> bytes:
        room = self.cache_bytes // CACHE_BYTES_PER_DUMPED_RECORD
        return self.engine.dump(min(max_records, room))

    def load(self, dumped: bytes) -> None:
        self.engine.load(dumped)

    def start_journal(self) -> None:
        self.engine.start_journal()

    def dump_changes(self, max_records: int) -> bytes:
        return self.engine.dump_changes(max_records)

    @property
    def value_counts_guesses(self) -> bool:
        """If so, the cap bounds the value itself, and the engine need not know the cap."""
        return self.unit_costs and self.problem.objective == WORST

    def to_budget(self, limit: Value) -> int:
        if limit == INFINITY:
            return _core.NEVER
        return min(math.floor(limit * self.scale) + 1, _core.NEVER)

    def to_value(self, found: int, ceiling: Value = INFINITY) -> Value:
        """No finite value is above the ceiling."""
        if found >= _core.NEVER or found > ceiling:
            return INFINITY
        return found if self.scale == 1 else make_exact(Fraction(found) / self.scale)

    def watch(self) -> None:
        """The engine calls it many times a second while it searches."""
        tried, total = self.engine.progress
        among = f", guess {tried + 1:,} of {total:,}" if tried < total else ""
        check_deadline(f"searching: {self.nodes:,} nodes{among}")


def choose_instruction_set() -> str:
    available = _core.instruction_sets()
    name = os.environ.get("FEWEST_SIMD") or available[0]
    if name not in available:
        raise InputError(f"FEWEST_SIMD={quote(name)}, but this machine has {join_names(available)}")
    return name


def has_rare_replies(table: Matrix) -> bool:
    """Then a scan can often stop early, if the common replies have the low numbers."""
    return table.dtype == np.uint8 and table.size > 0 and int(table[-1].max()) >= MANY_REPLIES


def number_replies(table: Matrix, common_first: bool) -> int:
    return _core.relabel(table, common_first, partial(check_deadline, "numbering the replies"))


def shrink_cells(table: Matrix, common_first: bool = False) -> tuple[Matrix, int]:
    """Renumbers each column's replies from 0. Returns the matrix, and the most that a column has."""
    replies = number_replies(table, common_first)
    if replies > MAX_REPLIES:
        raise InputError(f"a guess has {replies:,} replies; the limit is {MAX_REPLIES:,}")
    dtype = np.uint8 if replies <= MAX_ONE_BYTE_REPLIES else np.uint16
    return table if table.dtype == dtype else convert_cells(table, dtype), replies
