"""Reads a table in JSON: a list of objects or of rows, or an object whose keys name the things."""

import json
from typing import Any

from fewest.files.spreadsheet.limits import check_size
from fewest.files.spreadsheet.rows import RawRow
from fewest.util.errors import InputError


def parse_records(text: str, name: str) -> list[RawRow]:
    try:
        records = json.loads(text, parse_float=str, parse_int=str, parse_constant=lambda _: "")
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None
    if isinstance(records, dict):
        records = _list_records(records, name)
    rows = _make_rows(records, name)
    for number, cells in rows:
        if not all(map(_is_flat, cells)):
            raise InputError(
                f"{name}, row {number}: a cell must be a value or a flat list of values"
            )
    return rows


def _list_records(document: dict[str, Any], name: str) -> list[Any]:
    if document.get("format") == "fewest-strategy":
        raise InputError(f"{name} is a saved strategy, not a table: try `fewest show`")
    values = list(document.values())
    if len(values) == 1 and isinstance(values[0], list):  # as in {"animals": [...]}
        return values[0]
    return [
        {"name": key} | value if isinstance(value, dict) else [key, value]
        for key, value in document.items()
    ]


def _make_rows(records: Any, name: str) -> list[RawRow]:
    if isinstance(records, list) and all(isinstance(record, dict) for record in records):
        header = list(dict.fromkeys(key for record in records for key in record))
        check_size(name, len(records), len(header))
        body = [[record.get(key) for key in header] for record in records]
        return list(enumerate([header, *body]))
    if isinstance(records, list) and all(isinstance(record, list) for record in records):
        return list(enumerate(records, 1))
    raise InputError(f"{name} must hold a list of objects, one for each thing")


def _is_flat(cell: object) -> bool:
    if isinstance(cell, list):
        return not any(isinstance(item, dict | list) for item in cell)
    return not isinstance(cell, dict)
