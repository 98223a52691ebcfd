"""Finds the header and the things in a table, as people save it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from fewest.games.table.spreadsheet import margins
from fewest.games.table.spreadsheet.header import (
    find_group_headings,
    find_header,
    find_title,
    fold_title,
    index_titles,
    join_header_rows,
    looks_like_a_thing,
)
from fewest.games.table.spreadsheet.mishaps import (
    FALSE_DATE,
    find_date_among_numbers,
    find_mishap,
    narrow_cells,
)
from fewest.games.table.spreadsheet.rows import (
    CoveredCell,
    ErrorCell,
    Row,
    drop_empty_columns,
    uncover,
)
from fewest.games.table.spreadsheet.sources import Contents, is_path, read_contents
from fewest.util.errors import InputError
from fewest.util.wording import quote, unknown_name_error


class Character(NamedTuple):
    """What a taxonomic format declares about a column."""

    states: tuple[str, ...] | None  # in their own order; None for a measurement
    unit: str = ""


@dataclass
class Grid:
    name: str  # for messages: its file's, quoted
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    title: str = ""  # what the file calls the whole table
    characters: dict[str, Character] = field(default_factory=dict)  # by the titles of columns
    cost_row: Row | None = None  # a cell for each column; the first is its name, such as Cost
    hidden: list[str] = field(default_factory=list)  # titles of a sheet's hidden columns, left out

    def list_cells(self, column: int) -> list[str]:
        """Refuses a failed formula or a false date, which is harmless only if it is never read."""
        cells = [row.cells[column] for row in self.rows]
        _check_errors(self.name, cells)
        at = find_date_among_numbers(cells)
        if at is not None:
            raise self.cell_error(column, at, f"{quote(cells[at])} {FALSE_DATE}")
        return cells

    def find_column(self, title: str) -> int:
        """Case, extra spaces and a unit in brackets do not matter."""
        columns = index_titles(self.header)
        wanted = fold_title(title)
        if wanted in columns:
            return columns[wanted]
        if self.is_hidden(title):
            raise InputError(
                f"{self.name}: the column {quote(title)} is hidden; unhide it to use it"
            )
        raise unknown_name_error("column", title, self.header)

    def is_hidden(self, title: str) -> bool:
        wanted = fold_title(title)
        return wanted in index_titles(self.hidden) and wanted not in index_titles(self.header)

    def cell_error(self, column: int, row: int, cause: str) -> InputError:
        number, title = self.rows[row].number, self.header[column]
        return InputError(f"{self.name}, row {number}, column {quote(title)}: {cause}")


def read_grid(
    source: object, transpose: bool | None, encoding: str | None, sheet: str | None = None
) -> Grid:
    """From a file, a data frame, a list of records or of rows, or a mapping of columns."""
    contents = read_contents(source, encoding, sheet, transpose)
    if is_path(source):
        grid = _split_at_header(contents)
        _drop_footnotes(grid)
        if not transpose:
            _drop_totals(grid)
        _fill_merged_cells(grid)
    else:
        header, *rows = contents.rows
        characters = {title: Character(states) for title, states in contents.orders.items()}
        grid = Grid(contents.name, header.cells, rows, contents.notes, characters=characters)
    _check_row_lengths(grid)
    if transpose:
        grid = _transpose(grid)
    else:
        grid.hidden = contents.hidden
    if not grid.rows:
        raise InputError(f"{grid.name} has a header, but no rows")
    _narrow_cells(grid)
    _fold_units(grid)
    _take_cost_row(grid)
    _check_titles(grid)
    _add_warnings(grid)
    grid.header = [str(title) for title in grid.header]  # a CodedCell cannot be saved
    return grid


def _split_at_header(contents: Contents) -> Grid:
    rows, notes = contents.rows, contents.notes
    start = find_header(rows)
    upper = find_group_headings(rows, start)
    if upper is not None:
        start, (headings, titles) = upper, rows[upper : upper + 2]
        rows = [*rows[:start], join_header_rows(headings, titles), *rows[start + 2 :]]
        notes.append(f"Taking rows {headings.number} and {titles.number} together as the header.")
    elif start > 0:
        notes.append(f"Taking row {rows[start].number} as the header.")
    header, *below = drop_empty_columns(rows[start:])
    body = [row for row in below if row.cells != header.cells]
    return Grid(contents.name, header.cells, body, notes, find_title(rows[:start]))


def _drop_footnotes(grid: Grid) -> None:
    rows, width = grid.rows, len(grid.header)
    while width > 2 and len(rows) > 1 and margins.is_footnote(rows[-1], rows[-2], width):
        row = rows.pop()
        grid.notes.append(f"Leaving out row {row.number}, {quote(row.cells[0])}, as a footnote.")


def _drop_totals(grid: Grid) -> None:
    if len(grid.rows) > 2 and grid.rows[-1].cells[0].casefold() in margins.TOTALS:
        row = grid.rows.pop()
        grid.notes.append(f"Leaving out row {row.number} as a row of totals.")


def _fill_merged_cells(grid: Grid) -> None:
    states = {cell for row in grid.rows for cell in row.cells[1:2]}
    things = []
    for row in grid.rows:
        if margins.is_heading(row) and row.cells[0] not in states:
            grid.notes.append(f"Leaving out row {row.number}, {quote(row.cells[0])}, as a heading.")
        else:
            things.append(Row(row.number, list(map(uncover, row.cells))))
    grid.rows = things


def _check_row_lengths(grid: Grid) -> None:
    width = len(grid.header)
    for row in grid.rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise InputError(
                f"{grid.name}, row {row.number}: it has {len(row.cells)} cells, and the header has "
                f"{width}; look for a stray or missing separator or quote"
            )


def _transpose(grid: Grid) -> Grid:
    lines = [grid.header, *(row.cells for row in grid.rows)]
    header, *body = ([cells[at] for cells in lines] for at in range(len(grid.header)))
    rows = [Row(number, list(map(uncover, cells))) for number, cells in enumerate(body, 2)]
    return Grid(grid.name, header, rows, grid.notes, grid.title)


def _narrow_cells(grid: Grid) -> None:
    for column in range(len(grid.header)):
        cells = [row.cells[column] for row in grid.rows]
        are_names = column == 0 and len(set(cells)) == len(cells)
        if not are_names and not all(map(str.isascii, cells)):
            for row, cell in zip(grid.rows, narrow_cells(cells), strict=True):
                row.cells[column] = cell


def _fold_units(grid: Grid) -> None:
    if margins.is_filler(grid.rows[0], grid.rows[1:]):
        grid.notes.append(f"Leaving out row {grid.rows.pop(0).number}, which has only dashes.")
    units = margins.read_units(grid.rows[0], grid.rows[1:])
    if not units or not all(grid.header[column] for column in units):
        return
    for column, unit in units.items():
        grid.header[column] += f" ({unit})"
    example = quote(grid.header[min(units)])
    row = grid.rows.pop(0)
    grid.notes.append(f"Taking row {row.number} as units, which join the titles, as in {example}.")


def _take_cost_row(grid: Grid) -> None:
    if len(grid.rows) < 3:
        return
    for row in (grid.rows[-1], grid.rows[0]):
        if not margins.may_be_costs(row):
            continue
        others = [other for other in grid.rows if other is not row]
        label = f"row {row.number}, {quote(row.cells[0])},"
        if grid.cost_row is None and margins.is_surely_costs(row, others):
            grid.cost_row, grid.rows = row, others
            grid.notes.append(f"Taking {label} as the costs of the tests.")
        else:
            grid.notes.append(
                f"Warning: {label} is read as a thing. "
                "If it holds costs, move them to a file of their own and give costs=FILE."
            )


def _check_titles(grid: Grid) -> None:
    """Only the first column may lack a title."""
    _check_errors(grid.name, grid.header)
    for number, title in enumerate(grid.header[1:], 2):
        if isinstance(title, CoveredCell):
            raise InputError(
                f"{grid.name}: the title {quote(title.value)} is merged across several columns; "
                "give each column a title of its own"
            )
        if not title:
            raise InputError(
                f"{grid.name}: column {number} has no title; the titles must all be in one row"
            )
    for title, count in Counter(map(str.casefold, grid.header)).items():
        if count > 1:
            raise InputError(f"{grid.name}: two columns have the title {quote(title)}")


def _check_errors(name: str, cells: list[str]) -> None:
    for cell in cells:
        if isinstance(cell, ErrorCell):
            raise InputError(
                f"{name}: {cell.address} holds the error {quote(cell)}; "
                "mend its formula, or write ? if the value is unknown"
            )


def _add_warnings(grid: Grid) -> None:
    if looks_like_a_thing(grid.header, [row.cells for row in grid.rows]):
        grid.notes.append(
            f"Warning: the header, which starts with {quote(grid.header[0])}, looks like a thing. "
            "If it is one, add a row of titles above it."
        )
    for column, title in enumerate(grid.header):
        mishap = find_mishap([row.cells[column] for row in grid.rows])
        if mishap:
            at, cause = mishap
            where = f"row {grid.rows[at].number}, column {quote(title)}"
            grid.notes.append(f"Warning: in {where}, {cause}.")
