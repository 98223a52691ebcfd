"""Reads rows of text from whatever holds a table: a file, a data frame or Python's own objects."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fewest.files.reading import read_text
from fewest.games.table.spreadsheet.delimited import parse_delimited
from fewest.games.table.spreadsheet.limits import MAX_BYTES, check_size
from fewest.games.table.spreadsheet.objects import read_objects
from fewest.games.table.spreadsheet.records import parse_records
from fewest.games.table.spreadsheet.rows import RawTable, Row, tidy_rows
from fewest.games.table.table_names import JSON_SUFFIXES, WORKBOOK_SUFFIXES
from fewest.util.errors import InputError
from fewest.util.wording import quote


class Contents(NamedTuple):
    name: str  # for messages
    rows: list[Row]  # without empty rows and columns
    notes: list[str]
    orders: dict[str, tuple[str, ...]]  # of states, by title
    hidden: list[str]  # the titles of columns that were left out


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def read_contents(
    source: object, encoding: str | None, sheet: str | None = None, transpose: bool | None = False
) -> Contents:
    """`transpose` only helps to tell the layout of a JSON file."""
    name = _name_source(source)
    table = _read_raw_table(source, name, encoding, sheet, transpose)
    check_size(name, len(table.rows), max((len(cells) for _, cells in table.rows), default=0))
    rows = tidy_rows(table.rows)
    if not rows:
        raise InputError(f"{name} is empty")
    if not is_path(source) and rows[0].number != table.rows[0][0]:
        raise InputError(f"{name} has no titles for its columns")
    return Contents(name, rows, table.notes, table.orders, table.hidden)


def _name_source(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return repr(os.fspath(source))
    return "the table" if isinstance(source, Mapping | list | tuple) else "the data frame"


def _read_raw_table(
    source: object, name: str, encoding: str | None, sheet: str | None, transpose: bool | None
) -> RawTable:
    if isinstance(source, str | os.PathLike) and _get_suffix(source) in WORKBOOK_SUFFIXES:
        from fewest.games.table.spreadsheet.workbook import read_workbook  # slow to load

        return read_workbook(source, name, sheet)
    if sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheet {quote(sheet)}")
    if isinstance(source, Mapping | list | tuple):
        return read_objects(source, name)
    if not isinstance(source, str | os.PathLike):
        from fewest.games.table.spreadsheet.frames import read_frame  # slow to load

        return read_frame(source, name)
    if _get_suffix(source) in (".xlsb", ".numbers"):
        raise InputError(f"{name} is a kind of workbook that cannot be read; save it as .xlsx")
    text = read_text(source, MAX_BYTES, encoding)
    if _get_suffix(source) in JSON_SUFFIXES:
        return parse_records(text, name, transpose)
    return RawTable(parse_delimited(text, name))


def _get_suffix(path: str | os.PathLike[str]) -> str:
    return Path(path).suffix.lower()
