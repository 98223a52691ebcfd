"""Reads a table made of Python's own objects: records, rows, or a mapping of columns."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from fewest.games.table.spreadsheet.limits import check_size
from fewest.games.table.spreadsheet.rows import RawRow, RawTable
from fewest.games.table.spreadsheet.tabulate import tabulate_columns, tabulate_records
from fewest.games.table.spreadsheet.values import convert_rows, is_series
from fewest.util.errors import InputError
from fewest.util.wording import quote


def read_objects(source: Mapping[Any, Any] | Sequence[Any], name: str) -> RawTable:
    if isinstance(source, Mapping):
        rows = _read_columns(source, name)
    else:
        rows = _read_items(source, name)
    return RawTable(convert_rows(rows, name))


def _read_columns(columns: Mapping[Any, Any], name: str) -> list[RawRow]:
    for title, column in columns.items():
        if not is_series(column) or isinstance(column, set | frozenset):
            raise InputError(
                f"{name}: the column {quote(title)} must be a list with a cell for each thing, "
                f"not {quote(column)}"
            )
    # A pandas Series would widen a float32, which its array does not.
    arrays = [getattr(column, "array", column) for column in columns.values()]
    return tabulate_columns(list(columns), arrays, name)


def _read_items(items: Sequence[Any], name: str) -> list[RawRow]:
    check_size(name, len(items), 1)
    items = list(map(_name_fields, items))
    if all(isinstance(item, Mapping) for item in items):
        return tabulate_records(items, name)
    for number, item in enumerate(items, 1):
        if not is_series(item) or isinstance(item, set | frozenset):
            raise InputError(
                f"{name} must be all records or all lists of cells, but item {number} is {quote(item)}"
            )
        check_size(name, len(items), len(item))
    return list(enumerate(items, 1))


def _name_fields(item: Any) -> Any:
    """A named tuple or a dataclass becomes a mapping."""
    if isinstance(item, tuple) and hasattr(item, "_asdict"):
        return item._asdict()
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    return item
