"""Finds the header and the body in a CSV, TSV, Excel or JSON file, as people save it."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from fewest.files.reading import read_text
from fewest.files.spreadsheet.delimited import parse_delimited
from fewest.files.spreadsheet.limits import MAX_BYTES, MAX_TITLE_ROWS, check_size
from fewest.files.spreadsheet.records import parse_records
from fewest.files.spreadsheet.rows import RawRow, Row, drop_empty_columns, tidy_rows
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import quote, unknown_name_error

FOOTNOTE = re.compile(r"(sources?|notes?)\b.*:|[*#©†]", re.IGNORECASE)
TOTALS = frozenset({"total", "totals", "total:", "sum", "grand total"})


@dataclass
class Grid:
    name: str
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    def list_cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def find_column(self, title: str) -> int:
        """Case and extra spaces do not matter."""
        titles = [each.casefold() for each in self.header]
        wanted = " ".join(str(title).split()).casefold()
        if wanted not in titles:
            raise unknown_name_error("column", title, self.header)
        return titles.index(wanted)

    def cell_error(self, column: int, row: int, cause: str) -> InputError:
        number, title = self.rows[row].number, self.header[column]
        return InputError(f"{self.name}, row {number}, column {quote(title)}: {cause}")


def read_grid(path: PathLike, transpose: bool, encoding: str | None) -> Grid:
    grid = _split_at_header(repr(os.fspath(path)), read_rows(path, encoding))
    _drop_footnotes(grid)
    if not transpose:
        _drop_totals(grid)
    _check_row_lengths(grid)
    if transpose:
        grid = _transpose(grid)
    if not grid.rows:
        raise InputError(f"{grid.name} has a header, but no rows")
    _check_titles(grid)
    grid.header = [str(title) for title in grid.header]  # a SingleState cannot be saved
    return grid


def read_rows(path: PathLike, encoding: str | None) -> list[Row]:
    """The rows and columns that are not empty."""
    name = repr(os.fspath(path))
    raw_rows = _read_raw_rows(path, name, encoding)
    check_size(name, len(raw_rows), max((len(cells) for _, cells in raw_rows), default=0))
    rows = tidy_rows(raw_rows)
    if not rows:
        raise InputError(f"{name} is empty")
    return rows


def _read_raw_rows(path: PathLike, name: str, encoding: str | None) -> list[RawRow]:
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        from fewest.files.spreadsheet.workbook import read_workbook  # its library is slow to load

        return read_workbook(path, name)
    parse = parse_records if suffix == ".json" else parse_delimited
    return parse(read_text(path, MAX_BYTES, encoding), name)


def _split_at_header(name: str, rows: list[Row]) -> Grid:
    start = _find_header(rows)
    header, *below = drop_empty_columns(rows[start:])
    grid = Grid(name, header.cells, [row for row in below if row.cells != header.cells])
    if start > 0:
        grid.notes.append(f"Taking row {header.number} as the header.")
    return grid


def _find_header(rows: list[Row]) -> int:
    """A title above the header fills a cell or two; the header fills all, bar perhaps its corner."""
    widths = Counter(len(row.cells) for row in rows)
    width = widths.most_common(1)[0][0]
    if max(widths) > 1:
        width = max(width, 2)
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        filled = sum(1 for cell in row.cells if cell)
        is_full = len(row.cells) >= width and all(row.cells[1:width]) and filled >= min(width, 2)
        if is_full or filled > max(2, width // 2):
            return at
    return 0


def _drop_footnotes(grid: Grid) -> None:
    rows, width = grid.rows, len(grid.header)
    while width > 2 and len(rows) > 1 and _is_footnote(rows[-1], rows[-2], width):
        row = rows.pop()
        grid.notes.append(f"Leaving out row {row.number}, {quote(row.cells[0])}, as a footnote.")


def _is_footnote(row: Row, above: Row, width: int) -> bool:
    if any(row.cells[1:]):
        return False
    if FOOTNOTE.match(row.cells[0]):
        return True
    follows_a_gap = row.number > above.number + 1
    return follows_a_gap or len(row.cells) < width or not any(above.cells[1:])


def _drop_totals(grid: Grid) -> None:
    if len(grid.rows) > 2 and grid.rows[-1].cells[0].casefold() in TOTALS:
        row = grid.rows.pop()
        grid.notes.append(f"Leaving out row {row.number} as a row of totals.")


def _check_row_lengths(grid: Grid) -> None:
    width = len(grid.header)
    for row in grid.rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise InputError(
                f"{grid.name}, row {row.number}: it has {len(row.cells)} cells, and the header has "
                f"{width}; look for a stray or missing separator or quote"
            )


def _transpose(grid: Grid) -> Grid:
    header, *body = ([title, *grid.list_cells(at)] for at, title in enumerate(grid.header))
    rows = [Row(number, cells) for number, cells in enumerate(body, 2)]
    return Grid(grid.name, header, rows, grid.notes)


def _check_titles(grid: Grid) -> None:
    """Only the first column may lack a title."""
    for number, title in enumerate(grid.header[1:], 2):
        if not title:
            raise InputError(f"{grid.name}: column {number} has no title")
    for title, count in Counter(map(str.casefold, grid.header)).items():
        if count > 1:
            raise InputError(f"{grid.name}: two columns have the title {quote(title)}")
