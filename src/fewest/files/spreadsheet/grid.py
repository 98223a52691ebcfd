"""Reads a CSV, TSV, Excel or JSON file, as people save it, into a header and rows of text."""

import csv
import io
import json
import os
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from fewest.files.reading import read_text
from fewest.files.spreadsheet.limits import MAX_BYTES, check_size
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError
from fewest.util.wording import quote

FOOTNOTE = re.compile(r"(sources?|notes?)\b.*:|[*#©†]", re.IGNORECASE)
TOTALS = ("total", "totals", "total:", "sum", "grand total")
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


class Whole(str):
    """A cell that is one state, whatever signs it has in it."""


@dataclass
class Row:
    number: int  # as an editor shows it
    cells: list[str]


@dataclass
class Grid:
    name: str
    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    def fault(self, row: Row, column: int, cause: str) -> InputError:
        return InputError(
            f"{self.name}, row {row.number}, column {quote(self.header[column])}: {cause}"
        )


def read_rows(path: PathLike, encoding: str | None) -> list[Row]:
    """The rows and columns that are not empty."""
    name, suffix = repr(os.fspath(path)), Path(path).suffix.lower()
    if suffix == ".xlsx":
        raw = _spreadsheet(path, name)
    else:
        parse = _records if suffix == ".json" else _delimited
        raw = parse(read_text(path, MAX_BYTES, encoding), name)
    check_size(name, len(raw), max((len(row.cells) for row in raw), default=0))
    rows = [Row(row.number, list(map(_text, row.cells))) for row in raw]
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise InputError(f"{name} is empty")
    return without_empty_columns(rows)


def without_empty_columns(rows: list[Row]) -> list[Row]:
    used = sorted({at for row in rows for at, cell in enumerate(row.cells) if cell})
    return [Row(r.number, [r.cells[at] for at in used if at < len(r.cells)]) for r in rows]


def read_grid(path: PathLike, transpose: bool, encoding: str | None) -> Grid:
    name, rows, notes = repr(os.fspath(path)), read_rows(path, encoding), []
    start = _header_place(rows)
    if start:
        notes.append(f"Taking row {rows[start].number} as the header.")
    top, *below = without_empty_columns(rows[start:])
    header, body = top.cells, [row for row in below if row.cells != top.cells]
    while len(header) > 2 and len(body) > 1 and _is_footnote(body[-1], body[-2], len(header)):
        notes.append(
            f"Leaving out row {body[-1].number}, {quote(body.pop().cells[0])}, as a footnote."
        )
    if len(body) > 2 and not transpose and body[-1].cells[0].casefold() in TOTALS:
        notes.append(f"Leaving out row {body.pop().number} as a row of totals.")
    for row in body:
        if any(row.cells[len(header) :]) or len(row.cells) < len(header):
            raise InputError(
                f"{name}, row {row.number}: it has {len(row.cells)} cells, and the header has "
                f"{len(header)}; look for a stray or missing separator or quote"
            )
    if transpose:
        header, *turned = map(list, zip(header, *(row.cells for row in body), strict=False))
        body = [Row(number, cells) for number, cells in enumerate(turned, 2)]
    if not body:
        raise InputError(f"{name} has a header, but no rows")
    for at, title in enumerate(header):
        if at and not title:
            raise InputError(f"{name}: column {at + 1} has no title")
    for title, count in Counter(map(str.casefold, header)).items():
        if count > 1:
            raise InputError(f"{name}: two columns have the title {quote(title)}")
    return Grid(name, [str(title) for title in header], body, notes)


def _header_place(rows: list[Row]) -> int:
    """A title above the header fills a cell or two; the header fills all, bar perhaps its corner."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    width = max(width, 1 + any(len(row.cells) > 1 for row in rows))
    for at, row in enumerate(rows[:20]):
        filled = sum(map(bool, row.cells))
        if filled >= min(width, 2) and all(row.cells[1:width]) and len(row.cells) >= width:
            return at
        if filled > max(2, width // 2):
            return at
    return 0


def _is_footnote(row: Row, above: Row, width: int) -> bool:
    alone = not any(row.cells[1:])
    if alone and FOOTNOTE.match(row.cells[0]):
        return True
    return alone and (
        row.number > above.number + 1 or len(row.cells) < width or not any(above.cells[1:])
    )


def _text(cell: Any) -> str:
    if isinstance(cell, list):
        return Whole(
            ", ".join(sorted({_text(item) for item in cell}, key=str.casefold)) or "(none)"
        )
    if cell is None:
        return ""
    if isinstance(cell, float):
        cell = f"{cell:.15g}"  # all that a spreadsheet keeps
    text = str(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def _delimited(text: str, name: str) -> list[Row]:
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        separators, text = declared[1], text[declared.end() - 1 :]
    else:
        separators = "\t;,"
    separator = max(separators, key=lambda each: _regularity(text[:100_000], each))
    if separator == separators[0] and not _regularity(text[:100_000], separator)[0]:
        separator = "|" if _regularity(text[:100_000], "|")[0] else ","
    # Spaces between a closing quote and the separator are harmless; any other stray quote is not.
    text = re.sub(f'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                rows.append(Row(number, cells))
                check_size(name, len(rows), len(cells))
    except csv.Error as error:
        number = rows[-1].number + 1 if rows else 1
        raise InputError(
            f"{name}, row {number}: a quote is not closed properly ({error})"
        ) from None
    return rows


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows agree on a number of cells above one, and that number."""
    try:
        rows = islice(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 50)
        widths = Counter(len(row) for row in rows if len(row) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _spreadsheet(path: PathLike, name: str) -> list[Row]:
    from fewest.files.spreadsheet.workbook import workbook_rows

    return [Row(*row) for row in workbook_rows(path, name)]


def _records(text: str, name: str) -> list[Row]:
    """A list of objects or of rows, or an object whose keys name the things."""
    try:
        found = json.loads(text, parse_float=str, parse_int=str, parse_constant=lambda _: "")
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None
    if isinstance(found, dict) and found.get("format") == "fewest-strategy":
        raise InputError(f"{name} is a saved strategy, not a table: try `fewest show`")
    if isinstance(found, dict) and len(found) == 1 and isinstance(next(iter(found.values())), list):
        (found,) = found.values()
    if isinstance(found, dict):
        found = [{"name": k} | v if isinstance(v, dict) else [k, v] for k, v in found.items()]
    if isinstance(found, list) and all(isinstance(record, dict) for record in found):
        header = list(dict.fromkeys(key for record in found for key in record))
        check_size(name, len(found), len(header))
        rows = [Row(0, header), *(Row(n, list(map(r.get, header))) for n, r in enumerate(found, 1))]
    elif isinstance(found, list) and all(isinstance(record, list) for record in found):
        rows = [Row(number, record) for number, record in enumerate(found, 1)]
    else:
        raise InputError(f"{name} must hold a list of objects, one for each thing")
    for row in rows:
        items: list[Any] = [i for c in row.cells for i in (c if isinstance(c, list) else [c])]
        if any(isinstance(item, dict | list) for item in items):
            raise InputError(
                f"{name}, row {row.number}: a cell must be a value or a flat list of values"
            )
    return rows
