"""Makes a sheet's values into what its user sees: errors, merged cells and no hidden columns."""

from typing import TypeAlias

from fewest.games.table.spreadsheet.header import find_header
from fewest.games.table.spreadsheet.limits import MAX_CELLS
from fewest.games.table.spreadsheet.rows import (
    CoveredCell,
    ErrorCell,
    RawTable,
    tidy_cell,
    tidy_rows,
)
from fewest.games.table.spreadsheet.workbooks.sheet import (
    DamageError,
    Sheet,
    format_address,
    format_column,
)
from fewest.util.errors import InputError
from fewest.util.wording import join_names, quote

Values: TypeAlias = list[list[object]]
MAX_SAMPLE_ROWS = 100


def lay_out(sheet: Sheet) -> RawTable:
    if sheet.height == 0:
        return RawTable([])
    values = sheet.values + [[] for _ in range(sheet.height - len(sheet.values))]
    width = max(sheet.width, *map(len, values))
    for cells in values:
        cells += [""] * (width - len(cells))
    hidden = _list_within(sheet.hidden_columns, width)
    _check_formulas(sheet, hidden)
    for (row, column), text in sheet.errors.items():
        values[row][column] = ErrorCell(text, format_address(row, column))
    titles = _find_hidden_titles(values, hidden)
    notes = []
    if titles:
        names = (f"{quote(title)} ({format_column(at)})" for at, title in titles.items())
        notes.append(f"Leaving out the hidden columns: {join_names(names)}.")
    _spread_merges(sheet, values, hidden)
    shown = [column for column in range(width) if column not in hidden]
    rows = {number: [cells[at] for at in shown] for number, cells in enumerate(values, 1)}
    rows = {number: cells for number, cells in rows.items() if any(map(tidy_cell, cells))}
    hidden_rows = sorted(row + 1 for row in _list_within(sheet.hidden_rows, len(values)))
    kept = [str(number) for number in hidden_rows if number in rows]
    if kept:
        notes.append(f"Reading the rows that are hidden or filtered out too: {join_names(kept)}.")
    return RawTable(list(rows.items()), notes, hidden=list(titles.values()))


def _list_within(runs: list[range], count: int) -> set[int]:
    found: set[int] = set()
    done = 0
    for run in sorted(runs, key=lambda run: run.start):
        found.update(range(max(run.start, done), min(run.stop, count)))
        done = max(done, run.stop)
    return found


def _check_formulas(sheet: Sheet, hidden: set[int]) -> None:
    for row, column in sorted(sheet.unsaved_formulas):
        if column not in hidden:
            raise InputError(
                f"{sheet.name}: the formula in {format_address(row, column)} has no saved value; "
                "open the file and save it"
            )


def _find_hidden_titles(values: Values, hidden: set[int]) -> dict[int, str]:
    """Of the hidden columns with anything in them."""
    used = [at for at in sorted(hidden) if any(tidy_cell(cells[at]) for cells in values)]
    if not used:
        return {}
    top = tidy_rows(enumerate(values[:MAX_SAMPLE_ROWS]))
    titles = values[top[find_header(top)].number if top else 0]
    return {at: str(tidy_cell(titles[at])) for at in used}


def _spread_merges(sheet: Sheet, values: Values, hidden: set[int]) -> None:
    area = 0
    for (top, left), (bottom, right) in sheet.merges:
        rows, columns = values[top : bottom + 1], range(left, min(right + 1, len(values[0])))
        area += len(rows) * len(columns)
        if area > MAX_CELLS:
            raise DamageError("its merged cells overlap")
        shown = [column for column in columns if column not in hidden]
        if not rows or not shown:
            continue
        value = rows[0][left]
        covered = CoveredCell(tidy_cell(value))
        for cells in rows:
            cells[shown[0]] = value
            for column in shown[1:]:
                cells[column] = covered
