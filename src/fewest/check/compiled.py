"""Hands the claims about a table game to the compiled checker, in cpp/check/."""

from collections.abc import Callable
from typing import Any

from fewest.check import _checker
from fewest.check.claims import EarlierLineError
from fewest.check.table import Table, TableClaims
from fewest.model.problem import NO_CAP, Cap, Problem
from fewest.model.proof_file import ProofRecord
from fewest.util.deadline import check_deadline
from fewest.util.errors import InputError, TooLargeError
from fewest.util.numbers import INFINITY, Value

CLAIMS_AT_ONCE = 20_000
CHECKERS = {1: _checker.Checker8, 2: _checker.Checker16, 4: _checker.Checker32}  # by a cell's bytes
TOO_LARGE = "too large for the compiled checker's 64 bits; --checker plain has no such limit"


class CompiledClaims(TableClaims):
    def __init__(self, problem: Problem, table: Table, threads: int) -> None:
        super().__init__(problem, table)
        self._taken = 0  # lines
        self._checked = 0  # claims
        self._unchecked: list[
            tuple[int, Value]
        ] = []  # each claim's place among the lines, and bound
        if max(table.weights + table.costs) >= _checker.INFINITE:
            raise TooLargeError(f"the weights and costs are {TOO_LARGE}")
        game = _checker.Game(
            _checker.Objective[problem.objective.name],
            _checker.Rule[self.rules.rule],
            self.rules.must_guess_secret,
            table.weights,
            table.costs,
            table.targets,
            [_checker.NONE if column < 0 else column for column in table.own_columns],
            table.traits,
        )
        cells = table.cells
        try:
            self._checker = CHECKERS[cells.itemsize](
                game, cells, int(cells.max(initial=0)), threads, self._watch
            )
        except OverflowError:
            raise TooLargeError(f"the weights and costs are {TOO_LARGE}") from None

    def add_symmetry(self, permutation: list[int]) -> None:
        self._take(self._checker.add_symmetry, permutation)

    def add_product(self, apply: list[int], undo: list[int]) -> None:
        self._take(self._checker.add_product, apply, undo)

    def add_claim(self, record: ProofRecord, left: Cap, lower: Value) -> None:
        if _checker.INFINITE <= lower < INFINITY:
            raise InputError(f"its bound is {TOO_LARGE}")
        rows, cap, bound = record.candidates, _encode_left(left), min(lower, _checker.INFINITE)
        if record.apply is not None:
            self._take(self._checker.add_image, rows, cap, bound, record.apply, record.undo)
        else:
            after = _checker.NONE if record.after is None else record.after
            symmetries, cites = record.symmetries or (), record.cites or ()
            grounds = symmetries, cites, self.read_bit_price(record), bool(record.ahead)
            self._take(self._checker.add_claim, rows, after, cap, bound, *grounds)
        self._unchecked.append((self._taken - 1, lower))
        if len(self._unchecked) >= CLAIMS_AT_ONCE:
            self.catch_up()

    def catch_up(self) -> None:
        fault = self._checker.check(self._watch)
        unchecked, self._unchecked = self._unchecked, []
        if fault is None:
            self._checked += len(unchecked)
            return
        place, lower = unchecked[fault.claim - self._checked]
        self._checked, self._taken = fault.claim, place
        if fault.cause:
            raise EarlierLineError(place, fault.cause)
        table = self.table
        shown, lower = table.from_units(fault.shown), table.from_units(lower)
        raise EarlierLineError(
            place, self.unrefuted_error(table.guesses[fault.guess], shown, lower)
        )

    def recall_rows(self, rows: list[int], required: list[int], left: Cap) -> Value:
        found = self._checker.recall(rows, required, _encode_left(left))
        return INFINITY if found >= _checker.INFINITE else found

    def _take(self, add: Callable[..., None], *line: Any) -> None:
        try:
            add(*line)
        except ValueError as error:
            raise InputError(str(error)) from None
        self._taken += 1

    def _watch(self) -> None:
        check_deadline(f"checking the proof: {self._checked:,} claims")


def _encode_left(left: Cap) -> int:
    return _checker.NONE if left == NO_CAP else int(left)
