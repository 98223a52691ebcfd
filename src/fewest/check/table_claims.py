"""Reads the lines of a proof about a table game, for either of the two checkers."""

from abc import abstractmethod

from fewest.check.claims import Claims
from fewest.check.symmetries import check_symmetry
from fewest.check.table import Table
from fewest.files.proof import ProofRecord, decode_bound
from fewest.model.limits import MAX_ITEMS
from fewest.model.objective import WORST
from fewest.model.problem import Problem
from fewest.model.state import NO_CAP, Cap, State
from fewest.model.table_rules import TableRules
from fewest.util.errors import InputError
from fewest.util.numbers import Value

MAX_WRITTEN_OUT = 1000  # symmetries; each takes a pass over the table


class TableClaims(Claims):
    """The checkers count in the table's whole units."""

    rules: TableRules

    def __init__(self, problem: Problem, table: Table) -> None:
        super().__init__(problem)
        self.table, self._written_out = table, 0
        self.has_unit_costs = table.scale == 1 and set(table.costs) <= {1}
        grounds = [{"after"}] if self.rules.rule == "hard" else [{"symmetries"}, {"apply", "undo"}]
        if self.rules.rule == "any" and problem.objective == WORST:
            grounds += [{"cites"}, {"cites", "symmetries"}]
        self._claim_shapes = {
            frozenset({"candidates", "lower", *cap, *keys})
            for cap in ([], ["left"])
            for keys in [set(), *grounds]
        }

    def get_bound(self, state: State) -> Value:
        position, table = state.position, self.table
        if position.won:
            return 0
        rows = [table.row_of[index] for index in position.indices]
        required = table.number_traits(position.required)
        return table.from_units(self.recall_rows(rows, required, read_left(state.left)))

    def add(self, record: ProofRecord) -> None:
        keys = record.keys()
        if keys in self._claim_shapes:
            self.add_claim(record, read_left(record.left), self.read_lower(record))
        elif keys == {"apply", "undo"}:
            self.add_product(record.apply or [], record.undo or [])
        elif keys == {"guesses", "secrets"}:
            self._written_out += 1
            if self._written_out > MAX_WRITTEN_OUT:
                raise InputError(f"the limit is {MAX_WRITTEN_OUT:,} symmetries written out in full")
            self.add_symmetry(
                check_symmetry(self.table, record.guesses or [], record.secrets or [])
            )
        else:
            raise InputError("it is neither a symmetry nor a claim about this game")

    def read_lower(self, record: ProofRecord) -> Value:
        if isinstance(record.lower, int):
            return record.lower * self.table.scale
        return self.table.to_units(decode_bound(record.lower or 0))

    @abstractmethod
    def add_symmetry(self, permutation: list[int]) -> None:
        """It has been checked."""

    @abstractmethod
    def add_product(self, apply: list[int], undo: list[int]) -> None: ...

    @abstractmethod
    def add_claim(self, record: ProofRecord, left: Cap, lower: Value) -> None: ...

    @abstractmethod
    def recall_rows(self, rows: list[int], required: list[int], left: Cap) -> Value:
        """The best claim so far about these candidates, where guesses need these traits."""


def read_left(left: Cap | None) -> Cap:
    """No game needs more guesses than it has secrets."""
    return NO_CAP if left is None or left > MAX_ITEMS else left
