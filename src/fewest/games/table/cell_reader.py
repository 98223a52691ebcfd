"""Reads the columns that are tests: each as states or as a measurement."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain

from fewest.games.table import notation
from fewest.games.table.columns import find_doubt, suggests_weights
from fewest.games.table.measures import Numbers
from fewest.games.table.spreadsheet.cells import (
    BLANKS,
    check_unambiguous,
    read_states,
    split_choices,
)
from fewest.games.table.spreadsheet.grid import Grid
from fewest.games.table.spreadsheet.rows import CodedCell, InapplicableCell
from fewest.games.table.things import NOT_APPLICABLE
from fewest.util.wording import join_names, pluralize, quote

MAX_WARNINGS = 5  # about columns
Cells = list[list[str]]  # by row: the states that fit; none if it is unknown


@dataclass
class CellReader:
    grid: Grid
    tests: list[int]  # their columns
    measured: Collection[int]  # the columns that the user calls measurements
    measures_automatically: bool
    marks: Collection[str]  # of cells that do not apply, in lower case
    is_field: bool
    blank_is_state: bool
    is_declared: bool  # the file says what each column is
    units: dict[str, str] = field(default_factory=dict)  # of the measurements, by title
    _unmeasured: list[str] = field(default_factory=list)  # the titles of numbers read as states
    _odd_cells: dict[str, str | None] = field(default_factory=dict)  # among ranges, by title
    _doubts: list[str] = field(default_factory=list)

    def read_columns(self) -> list[Cells]:
        columns = {self.grid.header[column]: self._read_column(column) for column in self.tests}
        self._apply_dependencies(columns)
        self._add_warnings()
        return list(columns.values())

    def _read_column(self, column: int) -> Cells:
        given = self.grid.list_cells(column)
        inapplicable = {
            cell for cell in set(given) if isinstance(cell, InapplicableCell) or self._is_mark(cell)
        }
        applicable = [row for row, cell in enumerate(given) if cell not in inapplicable]
        numbers = self._find_numbers(column, ["" if c in inapplicable else c for c in given])
        if numbers:
            cells = numbers.encode(partial(self.grid.cell_error, column))
            return [
                [NOT_APPLICABLE] if a in inapplicable else b
                for a, b in zip(given, cells, strict=True)
            ]
        cells = [[NOT_APPLICABLE]] * len(given)
        states = self._read_states(column, applicable, [given[row] for row in applicable])
        for row, cell in zip(applicable, states, strict=True):
            cells[row] = cell
        return cells

    def _is_mark(self, cell: str) -> bool:
        return cell.casefold() in self.marks and not (
            self.is_declared and isinstance(cell, CodedCell)
        )

    def _find_numbers(self, column: int, cells: list[str]) -> Numbers | None:
        """None unless the column is a measurement."""
        title = self.grid.header[column]
        character = self.grid.characters.get(title)
        is_wanted = column in self.measured or (character is not None and character.states is None)
        if character and not is_wanted:
            return None
        numbers = Numbers(cells)
        if not is_wanted and suggests_weights(title) and numbers.is_mostly_numeric:
            self._doubts.append(
                f"Warning: the column {quote(title)} is taken as a test. "
                f"If it says how common each row is, give {f'weight={title}'!r}."
            )
        if not is_wanted:
            if not (numbers.suggests_measurement and numbers.is_mostly_numeric):
                self._odd_cells[title] = numbers.find_odd_cell()
                return None
            if not self.measures_automatically and (numbers.strays or not numbers.has_overlap):
                self._unmeasured.append(title)
                return None
        self.units[title] = numbers.unit or (character.unit if character else "")
        return numbers

    def _read_states(self, column: int, rows: list[int], cells: list[str]) -> Cells:
        title = self.grid.header[column]
        if self.is_declared:
            return [split_choices(cell) if cell else [] for cell in cells]
        check_unambiguous(cells, lambda at, cause: self.grid.cell_error(column, rows[at], cause))
        if self.is_field:
            cells = notation.rewrite_field_cells(cells, self._has_negatives)
        written = list(
            dict.fromkeys(c for cell in dict.fromkeys(cells) for c in split_choices(cell))
        )
        keeps_case = notation.is_case_sensitive([each for each in written if each not in BLANKS])
        states = read_states(cells, self.blank_is_state, keeps_case=keeps_case)
        if self.marks:  # as in red/n/a
            states = [[NOT_APPLICABLE if self._is_mark(s) else s for s in cell] for cell in states]
        merged = [] if keeps_case else notation.find_merged_codes(written)
        doubt = (
            None if title in self._unmeasured else self._find_doubt(title, cells, states, merged)
        )
        if doubt:
            self._doubts.append(f"Warning: the column {quote(title)} {doubt}.")
        return [list(dict.fromkeys(cell)) for cell in states] if self.marks else states

    def _find_doubt(
        self, title: str, cells: list[str], states: Cells, merged: list[str]
    ) -> str | None:
        if merged:
            spellings = " and ".join(map(quote, merged))
            return f"has {spellings}, which are read as one state. If they differ, rename them"
        if odd := self._odd_cells.get(title):
            return (
                f"has ranges, but also {quote(odd)}, so each cell counts as a state of its own, even "
                f"where they overlap. To ask it by cuts, mend that cell and give {f'measure={title}'!r}"
            )
        doubt = find_doubt(title, states)
        if not doubt and not self.is_field:
            distinct = set(cells) - {""} if self.blank_is_state else set(cells)
            doubt = notation.find_field_habit(distinct, self._has_negatives)
        return doubt or notation.find_vague_state(dict.fromkeys(chain.from_iterable(states)))

    @cached_property
    def _has_negatives(self) -> bool:
        cells = {row.cells[column] for row in self.grid.rows for column in self.tests}
        return any(cell.casefold() in notation.NEGATIVES for cell in cells)

    def _apply_dependencies(self, columns: dict[str, Cells]) -> None:
        """A test does not apply to a row that is recorded with a state that rules it out.

        The rule holds even if that state is one of several, or its own test is ignored.
        """
        for test, states, dependents in self.grid.dependencies:
            for row, cell in enumerate(self.grid.list_cells(self.grid.header.index(test))):
                recorded = set(split_choices(cell))
                if not isinstance(cell, InapplicableCell) and recorded.isdisjoint(states):
                    continue
                may_apply = not isinstance(cell, InapplicableCell) and not recorded <= set(states)
                for cells in (columns[title] for title in dependents if title in columns):
                    kept = cells[row] if may_apply else []
                    cells[row] = list(dict.fromkeys([*kept, NOT_APPLICABLE]))

    def _add_warnings(self) -> None:
        notes = self.grid.notes
        if self._unmeasured:
            titles = join_names(map(quote, self._unmeasured), MAX_WARNINGS)
            notes.append(
                f"Warning: each number or range in {titles} counts as a state of its own. "
                "To ask a measurement by cuts, give measure=COLUMNS or measure=auto."
            )
        notes += self._doubts[:MAX_WARNINGS]
        if len(self._doubts) > MAX_WARNINGS:
            more = pluralize(len(self._doubts) - MAX_WARNINGS, "more column")
            notes.append(f"Warning: there are such doubts about {more}.")
