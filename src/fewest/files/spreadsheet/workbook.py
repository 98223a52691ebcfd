"""Reads an Excel workbook. A cell merged down a column counts in each of its rows."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from fewest.files.reading import read_bytes
from fewest.files.spreadsheet.limits import MAX_BYTES, MAX_INFLATED_BYTES, check_size
from fewest.files.spreadsheet.rows import RawRow
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError

DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, CalamineError, NotImplementedError, RuntimeError)
# These two search a sheet's XML.
FORMULA_WITHOUT_VALUE = re.compile(
    rb'r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>'
)
CELL_ADDRESS = re.compile(rb'<(?:\w+:)?c [^>]*?r="(?P<column>[A-Z]+)(?P<row>\d+)"[^>/]*>')


def read_workbook(path: PathLike, name: str) -> list[RawRow]:
    """The first sheet with anything on it. Formulas give their saved values, and are never run."""
    data = read_bytes(path, MAX_BYTES)
    try:
        _check_archive(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in book.sheet_names:
            rows = _read_sheet(book.get_sheet_by_name(title))
            if rows:
                return list(enumerate(rows, 1))
    except DAMAGE_ERRORS as error:
        raise InputError(f"{name} is not an Excel workbook that can be read ({error})") from None
    return []


def _read_sheet(sheet: CalamineSheet) -> list[list[Any]]:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row):
                row[column] = rows[top][column]
    return rows


def _check_archive(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_INFLATED_BYTES:
            raise InputError(f"{name} is too large: it inflates past {MAX_INFLATED_BYTES:,} bytes")
        for member in archive.namelist():
            if member.startswith("xl/worksheets/"):
                xml = archive.read(member)
                _check_formulas(name, xml)
                _check_extent(name, xml)


def _check_formulas(name: str, xml: bytes) -> None:
    unsaved = FORMULA_WITHOUT_VALUE.search(xml)
    if unsaved:
        address = unsaved[1].decode()
        raise InputError(
            f"{name}: the formula in {address} has no saved value; open the file and save it"
        )


def _check_extent(name: str, xml: bytes) -> None:
    """A sheet is read as a full rectangle, so one far cell would take all the memory."""
    rows = columns = 0
    for address in CELL_ADDRESS.finditer(xml):
        rows = max(rows, int(address["row"]))
        columns = max(columns, _decode_column(address["column"]))
        check_size(name, rows, columns)


def _decode_column(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
