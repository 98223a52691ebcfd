"""Reads a table in JSON: records, rows or columns, in any of the layouts that pandas writes."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from fewest.games.table.spreadsheet.header import looks_like_a_thing
from fewest.games.table.spreadsheet.orientation import are_columns, are_row_numbers, holds_names
from fewest.games.table.spreadsheet.rows import RawRow, RawTable
from fewest.games.table.spreadsheet.tabulate import tabulate_columns, tabulate_records
from fewest.util.errors import InputError
from fewest.util.wording import quote

SPACE = re.compile(r"\s*")


def parse_records(text: str, name: str, transpose: bool | None) -> RawTable:
    document = _parse_json(text, name)
    if isinstance(document, dict):
        table = _read_object(document, name, transpose)
    else:
        table = _read_list(document, name)
    for number, cells in table.rows:
        if not all(map(_is_flat, cells)):
            raise InputError(
                f"{name}, row {number}: a cell must be a value or a flat list of values"
            )
    return table


def _parse_json(text: str, name: str) -> Any:
    """Several values, as in JSON Lines, make a list. Numbers keep their spelling."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: "")
    values: list[Any] = []
    text, end = text.rstrip(), 0
    try:
        while end < len(text) or not values:
            space = SPACE.match(text, end)
            value, end = decoder.raw_decode(text, space.end() if space else end)
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None
    return values[0] if len(values) == 1 else values


def _read_list(items: Any, name: str) -> RawTable:
    if _is_list_of(dict, items):
        return RawTable(tabulate_records(items, name))
    if not _is_list_of(list, items):
        raise InputError(f"{name} must hold a list of objects, one for each thing")
    if looks_like_a_thing(items[0], [cells for cells in items[1:] if cells != items[0]]):
        titles = [f"column {number}" for number in range(1, len(items[0]) + 1)]
        note = "The first list looks like a thing and not like titles, so the columns are numbered."
        return RawTable(list(enumerate([titles, *items])), [note])
    return RawTable(list(enumerate(items, 1)), ["Taking the titles from the file's first list."])


def _read_object(document: dict[str, Any], name: str, transpose: bool | None) -> RawTable:
    if document.get("format") == "fewest-strategy":
        raise InputError(
            f"{name} is a saved strategy, not a table: give it to `fewest show`, "
            "or name its table and give it with --strategy"
        )
    values, data = list(document.values()), document.get("data")
    if isinstance(document.get("columns"), list) and _is_list_of(list, data):
        return RawTable(_read_split(document, name))
    if isinstance(document.get("schema"), dict) and _is_list_of(dict, data):
        return RawTable(_read_with_schema(document, name))
    if len(values) == 1 and isinstance(values[0], list):  # as in {"animals": [...]}
        return _read_list(values[0], name)
    if values and _is_list_of(dict, values):
        return _read_objects(document, name, transpose)
    if values and _is_list_of(list, values):
        note = f"Reading each list, such as {quote(next(iter(document)))}, as a column."
        return RawTable(tabulate_columns(list(document), values, name), [note])
    if any(isinstance(value, dict) for value in values):
        raise InputError(f"{name} must hold a list of objects, one for each thing")
    return RawTable(list(enumerate(document.items(), 1)))


def _read_split(document: dict[str, Any], name: str) -> list[RawRow]:
    """The layout that pandas calls split: titles, rows and perhaps an index."""
    rows: list[RawRow] = list(enumerate([document["columns"], *document["data"]]))
    if "index" not in document:
        return rows
    index = document["index"]
    if not isinstance(index, list) or len(index) != len(rows) - 1:
        raise InputError(f"{name}: 'index' must be a list with a name for each row of 'data'")
    return _add_index(rows, index)


def _read_with_schema(document: dict[str, Any], name: str) -> list[RawRow]:
    """The layout that pandas calls table. An index without a name is the column 'index'."""
    records = document["data"]
    if document["schema"].get("primaryKey") != ["index"]:
        return tabulate_records(records, name)
    index = [record.pop("index", None) for record in records]
    return _add_index(tabulate_records(records, name), index)


def _read_objects(
    objects: dict[str, dict[str, Any]], name: str, transpose: bool | None
) -> RawTable:
    """An object of objects. With `transpose`, the outer keys always end up as the tests."""
    example = f"each outer key, such as {quote(next(iter(objects)))},"
    rows = tabulate_records(list(objects.values()), name)
    inner, *lines = (cells for _, cells in rows)
    if not transpose and are_columns(list(objects), inner, lines):
        rows = _add_index(tabulate_columns(list(objects), lines, name), inner)
        return RawTable(rows, [f"Reading {example} as a test, as pandas writes a table."])
    are_numbered = "0" in objects and are_row_numbers(objects)
    has_names = "name" not in inner and holds_names(_list_first_cells(rows))
    if are_numbered and has_names and not transpose:
        return RawTable(rows)
    has_own_names = transpose and "name" in map(str.casefold, objects)
    corner = "" if has_own_names else "name"
    rows = tabulate_records([{corner: key} | values for key, values in objects.items()], name)
    if transpose or are_numbered:
        return RawTable(rows)
    note = f"Reading {example} as a thing. If they are the tests, give transpose=true."
    return RawTable(rows, [note])


def _add_index(rows: list[RawRow], index: Sequence[object]) -> list[RawRow]:
    """As the first column, unless it only numbers the rows."""
    if _count_from_zero(index) or (are_row_numbers(index) and holds_names(_list_first_cells(rows))):
        return rows
    labelled = zip(rows, ["", *index], strict=True)
    return [(number, [label, *cells]) for (number, cells), label in labelled]


def _list_first_cells(rows: list[RawRow]) -> list[object]:
    return [cells[0] for _, cells in rows[1:] if cells]


def _count_from_zero(labels: Iterable[object]) -> bool:
    return all(label == str(number) for number, label in enumerate(labels))


def _is_list_of(kind: type, items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, kind) for item in items)


def _is_flat(cell: object) -> bool:
    if isinstance(cell, list):
        return not any(isinstance(item, dict | list) for item in cell)
    return not isinstance(cell, dict)
