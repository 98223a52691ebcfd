"""Turns Python's, NumPy's and pandas' values into cells that read as they do in a CSV file."""

import math
from collections.abc import Collection, Mapping
from datetime import datetime, time
from decimal import Decimal
from enum import Enum
from numbers import Rational, Real

from fewest.games.table.spreadsheet.rows import RawRow, tidy_cell
from fewest.util.errors import InputError

MISSING_TYPES = ("NoneType", "NAType", "NaTType")  # by name, so that pandas need not be imported


def convert_rows(rows: list[RawRow], name: str) -> list[RawRow]:
    """The first row holds the titles."""
    converted: list[RawRow] = [
        (number, list(map(convert_title, cells))) for number, cells in rows[:1]
    ]
    for number, cells in rows[1:]:
        where = f"{name}, row {number}"
        converted.append((number, [_convert_cell(cell, where) for cell in cells]))
    return converted


def convert_title(title: object) -> str:
    """The levels of a title such as ("leaf", "length") are joined."""
    levels = title if isinstance(title, tuple) else (title,)
    return tidy_cell(" ".join(tidy_cell(convert_value(level)) for level in levels))


def convert_value(value: object) -> object:
    if type(value) in (str, int):
        return value
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, Real) and not isinstance(value, Rational):
        number = float(str(value))  # a float32 is what it prints as
        return None if math.isnan(number) else number
    if _is_missing(value):
        return None
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value


def is_series(value: object) -> bool:
    """Whether it holds several values, as a list, a set, an array or a pandas Series does."""
    if isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0:
        return False
    return isinstance(value, Collection)


def _is_missing(value: object) -> bool:
    if isinstance(value, Decimal):
        return value.is_nan()
    kind = type(value).__name__
    return kind in MISSING_TYPES or (kind.endswith("64") and str(value) == "NaT")


def _convert_cell(cell: object, where: str) -> object:
    if type(cell) in (str, int):
        return cell
    if isinstance(cell, Collection) and is_series(cell):
        if not any(is_series(item) or isinstance(item, Mapping) for item in cell):
            return list(map(convert_value, cell))
    elif not isinstance(cell, Mapping):
        return convert_value(cell)
    raise InputError(f"{where}: a cell must be a value or a flat list of values")
