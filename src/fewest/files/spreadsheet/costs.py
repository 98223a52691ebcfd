"""Reads a file of costs. Each row is a test and its cost, in either order."""

import os
import re
from itertools import dropwhile

from fewest.files.spreadsheet.cells import read_amounts
from fewest.files.spreadsheet.grid import TOTALS, read_rows
from fewest.files.spreadsheet.rows import Row, drop_empty_columns
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.numbers import Exact
from fewest.util.wording import join_names, quote, unknown_name_error

STARTS_AS_AMOUNT = re.compile(r"\W*\d")


def read_costs(
    path: PathLike, encoding: str | None, header: list[str], tests: list[str]
) -> list[Exact]:
    """The cost of each test. The file may also name the other columns in the table's `header`."""
    name = repr(os.fspath(path))
    rows = _select_cost_rows(read_rows(path, encoding), set(map(str.casefold, header)))
    _check_rows(name, rows, header)
    titles = [row.cells[0].casefold() for row in rows]
    missing = [test for test in tests if test.casefold() not in titles]
    if missing:
        raise InputError(f"{name} has no cost for {join_names(map(quote, missing))}")
    amounts = read_amounts(
        [row.cells[1] for row in rows],
        lambda at, cause: InputError(f"{name}, row {rows[at].number}: {cause}"),
    )
    costs = dict(zip(titles, amounts, strict=True))
    return [costs[test.casefold()] for test in tests]


def _select_cost_rows(rows: list[Row], titles: set[str]) -> list[Row]:
    """Without headings and totals, and with the test first in each row."""
    body = dropwhile(lambda row: not _has_test_and_cost(row, titles), rows)
    totals = TOTALS - titles
    rows = drop_empty_columns([row for row in body if row.cells[0].casefold() not in totals])
    if rows and rows[0].cells[0].casefold() not in titles:
        return [Row(row.number, [*reversed(row.cells[:2]), *row.cells[2:]]) for row in rows]
    return rows


def _has_test_and_cost(row: Row, titles: set[str]) -> bool:
    has_test = any(cell.casefold() in titles for cell in row.cells)
    return has_test and any(STARTS_AS_AMOUNT.match(cell) for cell in row.cells)


def _check_rows(name: str, rows: list[Row], header: list[str]) -> None:
    titles = set(map(str.casefold, header))
    seen = set()
    for row in rows:
        test, where = row.cells[0], f"{name}, row {row.number}"
        if test.casefold() not in titles:
            raise InputError(f"{where}: {unknown_name_error('test', test, header)}")
        has_second_number = "".join(row.cells[2:]).isdigit()  # as when a comma splits 1,5
        if test.casefold() in seen or len(row.cells) < 2 or has_second_number:
            raise InputError(f"{where}: the test {quote(test)} must have exactly one cost")
        seen.add(test.casefold())
