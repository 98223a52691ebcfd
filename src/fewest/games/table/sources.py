"""Rows of text from whatever holds a table: a file, a data frame or Python's own objects."""

import csv
import dataclasses
import io
import json
import math
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, time
from decimal import Decimal
from enum import Enum
from itertools import islice
from numbers import Rational, Real
from pathlib import Path
from typing import Any, NamedTuple

from fewest.games.table.rows import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_ROWS,
    MAX_TITLE_ROWS,
    RawRow,
    RawTable,
    Row,
    check_size,
    looks_like_a_thing,
    tidy_cell,
    tidy_rows,
)
from fewest.util.errors import InputError
from fewest.util.files import read_text
from fewest.util.wording import pluralize, quote

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
NEXUS_SUFFIXES = (".nex", ".nexus", ".nxs")
SDD_SUFFIXES = (".xml", ".sdd")
SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES, *NEXUS_SUFFIXES, *SDD_SUFFIXES)

SPACE = re.compile(r"\s*")
MISSING_TYPES = ("NoneType", "NAType", "NaTType")  # by name, so that pandas need not be imported

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)  # as Excel reads it
USUAL_SEPARATORS = "\t;,"
MAX_SAMPLE_LENGTH = 100_000
MAX_SAMPLE_ROWS = 50
NO_COLUMNS = (0, 0)  # the rating of a separator that splits no row


class Contents(NamedTuple):
    name: str  # for messages
    rows: list[Row]  # without empty rows and columns
    raw: RawTable


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def read_contents(
    source: Any, encoding: str | None, sheet: str | None = None, transpose: bool | None = False
) -> Contents:
    """`transpose` only settles which way round a JSON object of objects is."""
    is_plain = isinstance(source, Mapping | list | tuple)
    kind = "the table" if is_plain else "the data frame"
    name = repr(os.fspath(source)) if is_path(source) else kind
    suffix = Path(source).suffix.lower() if is_path(source) else None
    if suffix in WORKBOOK_SUFFIXES:
        from fewest.games.table.workbook import read_workbook  # slow to load

        raw = read_workbook(source, name, sheet)
    elif sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheet {quote(sheet)}")
    elif suffix is None:
        raw = RawTable(_tabulate(source, name)) if is_plain else _read_frame(source, name)
    elif suffix in JSON_SUFFIXES:
        raw = _read_json(read_text(source, MAX_BYTES, encoding), name, transpose)
    elif suffix in (".xlsb", ".numbers"):
        raise InputError(f"{name} is a kind of workbook that cannot be read; save it as .xlsx")
    else:
        raw = RawTable(_parse_delimited(read_text(source, MAX_BYTES, encoding), name))
    check_size(name, len(raw.rows), max((len(cells) for _, cells in raw.rows), default=0))
    rows = tidy_rows(raw.rows)
    if not rows:
        raise InputError(f"{name} is empty")
    if suffix is None and rows[0].number != raw.rows[0][0]:
        raise InputError(f"{name} has no titles for its columns")
    return Contents(name, rows, raw)


def _parse_delimited(text: str, name: str) -> list[RawRow]:
    separators = USUAL_SEPARATORS
    declared = SEPARATOR_LINE.match(text)
    if declared:
        separators, text = declared[1], text[declared.end() :]
    separator = _choose_separator(text[:MAX_SAMPLE_LENGTH], separators)
    # Spaces between a closing quote and the separator are harmless; any other stray quote is not.
    text = re.sub(f'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[RawRow] = []
    last_number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                rows.append((number, cells))
                last_number = number
                check_size(name, len(rows), len(cells))
    except csv.Error as error:
        raise InputError(
            f"{name}, row {last_number + 1}: a quote is not closed properly ({error})"
        ) from None
    return rows


def _choose_separator(sample: str, separators: str) -> str:
    """A bar also stands between the states of a cell, so it is the last resort."""
    best = max(separators, key=lambda separator: _rate_separator(sample, separator))
    if _rate_separator(sample, best) != NO_COLUMNS:
        return best
    return "," if _rate_separator(sample, "|") == NO_COLUMNS else "|"


def _rate_separator(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first rows agree on a number of cells above one, and that number."""
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    try:
        widths = Counter(len(row) for row in islice(reader, MAX_SAMPLE_ROWS) if len(row) > 1)
    except csv.Error:
        return NO_COLUMNS
    return max(((count, width) for width, count in widths.items()), default=NO_COLUMNS)


def _read_json(text: str, name: str, transpose: bool | None) -> RawTable:
    """Records, rows or columns, in any of the layouts that pandas writes."""
    match _parse_json(text, name):
        case {"columns": list(titles), "data": [list(), *_] as rows, **rest}:  # orient="split"
            return RawTable(_add_index(_tabulate([titles, *rows], name), rest.get("index"), name))
        case {"schema": dict(schema), "data": [dict(), *_] as records}:  # orient="table"
            rows = _tabulate(records, name)
            if schema.get("primaryKey") != ["index"]:
                return RawTable(rows)
            index = [cells[0] for _, cells in rows[1:]]
            return RawTable(_add_index([(n, cells[1:]) for n, cells in rows], index, name))
        case dict(objects) if objects and all(isinstance(each, dict) for each in objects.values()):
            return _read_nested(objects, name, transpose)
        case dict(single) if len(single) == 1 and isinstance(next(iter(single.values())), list):
            return _read_json_list(next(iter(single.values())), name)  # as in {"animals": [...]}
        case dict(columns) if any(isinstance(each, list | dict) for each in columns.values()):
            note = f"Reading each list, such as {quote(next(iter(columns)))}, as a column."
            return RawTable(_tabulate(columns, name), [note])
        case dict(pairs):  # as costs are
            return RawTable(list(enumerate(pairs.items(), 1)))
        case list(items):
            return _read_json_list(items, name)
    raise InputError(f"{name} must hold a list of objects, one for each thing")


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


def _read_json_list(items: list[Any], name: str) -> RawTable:
    rows = _tabulate(items, name)
    if not items or not isinstance(items[0], list):
        return RawTable(rows)
    if not looks_like_a_thing(items[0], [cells for cells in items[1:] if cells != items[0]]):
        return RawTable(rows, ["Taking the titles from the file's first list."])
    titles = [f"column {number}" for number in range(1, len(items[0]) + 1)]
    note = "The first list looks like a thing and not like titles, so the columns are numbered."
    return RawTable([(0, titles), *rows], [note])


def _read_nested(objects: dict[str, dict[str, Any]], name: str, transpose: bool | None) -> RawTable:
    """People put the things outside, and pandas the tests. The grid turns the latter round."""
    rows = _tabulate(list(objects.values()), name)
    inner, *lines = (cells for _, cells in rows)
    example = f"each outer key, such as {quote(next(iter(objects)))},"
    if not transpose and _are_row_numbers(inner):
        columns = _tabulate(dict(zip(objects, lines, strict=True)), name)
        return RawTable(columns, [f"Reading {example} as a test, as pandas writes a table."])
    if not transpose and _are_row_numbers(objects):
        return RawTable(rows)
    # States repeat down a test more than along a thing.
    along, down = (
        sum(len(set(map(str, cells))) for cells in each)
        for each in (lines, zip(*lines, strict=True))
    )
    if transpose is None and along < down:
        raise InputError(
            f"{name}: give transpose=true if {example} is a test, as pandas writes a table, "
            "or transpose=false if it is a thing"
        )
    corner = "" if transpose and "name" in map(str.casefold, objects) else "name"
    records = [{corner: key} | cells for key, cells in objects.items()]
    note = f"Reading {example} as a thing. If they are the tests, give transpose=true."
    return RawTable(_tabulate(records, name), [note] if transpose is None else [])


def _are_row_numbers(labels: Collection[object]) -> bool:
    """pandas counts from 0. Other numbers may be names."""
    return "0" in labels and all(str(label).isdigit() for label in labels)


def _add_index(rows: list[RawRow], index: object, name: str) -> list[RawRow]:
    if index is None:
        return rows
    if not isinstance(index, list) or len(index) != len(rows) - 1:
        raise InputError(f"{name}: 'index' must be a list with a name for each row of 'data'")
    if _are_row_numbers(index):
        return rows
    labelled = zip(rows, ["", *index], strict=True)
    return [(number, [label, *cells]) for (number, cells), label in labelled]


def _read_frame(source: Any, name: str) -> RawTable:
    """Of any library that narwhals knows, such as pandas, polars or PyArrow."""
    import narwhals as nw

    titles = None
    if nw.dependencies.is_pandas_like_dataframe(source):
        check_size(name, *source.shape)
        titles, source = _flatten_pandas(source)
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        width = max(1, len(frame.collect_schema()))
        check_size(name, 0, width)
        frame = frame.head(min(MAX_ROWS + MAX_TITLE_ROWS, MAX_CELLS // width) + 1).collect()
    if not isinstance(frame, nw.DataFrame):
        raise InputError(
            "a table must be a file, a data frame, a list of records or of rows, or a mapping of "
            f"columns, not the {type(source).__name__} {quote(source)}"
        )
    check_size(name, *frame.shape)
    titles = titles or list(map(convert_title, frame.columns))
    columns, orders = [], {}
    for title, column in zip(titles, frame.iter_columns(), strict=True):
        is_short = column.dtype == nw.Float32  # a Python float would show more digits
        columns.append(list(column.to_numpy().astype("float32")) if is_short else column.to_list())
        if isinstance(column.dtype, nw.Enum):  # as narwhals sees an ordered categorical too
            orders[title] = tuple(map(convert_title, column.dtype.categories))
    return RawTable(_convert_rows([titles, *zip(*columns, strict=True)], 0, name), orders=orders)


def _flatten_pandas(frame: Any) -> tuple[list[str], Any]:
    """The titles, and the frame with its index as columns. narwhals needs plain, unique labels."""
    titles = list(map(convert_title, frame.columns))
    frame = frame.set_axis([f"column {at}" for at in range(len(titles))], axis="columns")
    if frame.index.name is None and frame.index.dtype.kind in "iu":  # it only numbers the rows
        return titles, frame.reset_index(drop=True)
    first, *others = map(convert_title, frame.index.names)
    levels = [first, *(title or f"index {number}" for number, title in enumerate(others, 2))]
    if levels == titles[: len(levels)] and first:  # as set_index(..., drop=False) leaves it
        return titles, frame.reset_index(drop=True)
    return levels + titles, frame.reset_index(names=[f"level {at}" for at in range(len(levels))])


def _tabulate(source: Mapping[Any, Any] | Sequence[Any], name: str) -> list[RawRow]:
    """A mapping of columns, or a list of records or of rows, as rows under a row of titles."""
    if isinstance(source, Mapping):
        columns = _list_columns(source, name)
        return _convert_rows([list(source), *zip(*columns, strict=True)], 0, name)
    check_size(name, len(source), 1)
    items = list(map(_name_fields, source))
    if all(isinstance(item, Mapping) for item in items):
        titles = list(dict.fromkeys(key for record in items for key in record))
        check_size(name, len(items), len(titles))
        return _convert_rows([titles, *(list(map(each.get, titles)) for each in items)], 0, name)
    for number, item in enumerate(items, 1):
        if not _is_series(item) or isinstance(item, set | frozenset):
            raise InputError(
                f"{name} must be all records or all lists of cells, but item {number} is {quote(item)}"
            )
        check_size(name, len(items), len(item))
    return _convert_rows(items, 1, name)


def _list_columns(columns: Mapping[Any, Any], name: str) -> list[Any]:
    first = next(iter(columns), None)
    for title, column in columns.items():
        if not _is_series(column) or isinstance(column, set | frozenset):
            raise InputError(
                f"{name}: the column {quote(title)} must be a list with a cell for each thing, "
                f"not {quote(column)}"
            )
        check_size(name, len(column), len(columns))
        if len(column) != len(columns[first]):
            raise InputError(
                f"{name}: the column {quote(title)} has {pluralize(len(column), 'cell')}, "
                f"and the column {quote(first)} has {len(columns[first]):,}"
            )
    # A pandas Series would widen a float32, which its array does not.
    return [getattr(column, "array", column) for column in columns.values()]


def _name_fields(item: Any) -> Any:
    """A named tuple or a dataclass becomes a mapping."""
    if isinstance(item, tuple) and hasattr(item, "_asdict"):
        return item._asdict()
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    return item


def _convert_rows(lines: list[Any], first_number: int, name: str) -> list[RawRow]:
    """Python's, NumPy's and pandas' values become cells that read as they do in a CSV file."""
    rows: list[RawRow] = [(first_number, list(map(convert_title, lines[0])))]
    for number, cells in enumerate(lines[1:], first_number + 1):
        rows.append((number, [_convert_cell(cell, name, number) for cell in cells]))
    return rows


def _convert_cell(cell: object, name: str, number: int) -> object:
    if type(cell) in (str, int):
        return cell
    if isinstance(cell, Collection) and _is_series(cell):
        if not any(_is_series(item) or isinstance(item, Mapping) for item in cell):
            return list(map(convert_value, cell))
    elif not isinstance(cell, Mapping):
        return convert_value(cell)
    raise InputError(f"{name}, row {number}: a cell must be a value or a flat list of values")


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


def _is_series(value: object) -> bool:
    """Whether it holds several values, as a list, a set, an array or a pandas Series does."""
    if isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0:
        return False
    return isinstance(value, Collection)


def _is_missing(value: object) -> bool:
    if isinstance(value, Decimal):
        return value.is_nan()
    kind = type(value).__name__
    return kind in MISSING_TYPES or (kind.endswith("64") and str(value) == "NaT")
