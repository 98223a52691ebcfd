"""Reads an Excel workbook. A cell merged down a column counts in each of its rows."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from fewest.files.reading import read_bytes
from fewest.files.spreadsheet.limits import MAX_BYTES, MAX_INFLATED_BYTES, check_size
from fewest.util.arguments import PathLike
from fewest.util.errors import InputError


def workbook_rows(path: PathLike, name: str) -> list[tuple[int, list[Any]]]:
    """The first sheet with anything on it. Formulas give their saved values, and are never run."""
    data = io.BytesIO(read_bytes(path, MAX_BYTES))
    try:
        with zipfile.ZipFile(data) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_INFLATED_BYTES:
                raise InputError(
                    f"{name} is too large: it inflates past {MAX_INFLATED_BYTES:,} bytes"
                )
            for member in archive.namelist():
                if member.startswith("xl/worksheets/"):
                    _check_extent(name, archive.read(member))
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        for title in book.sheet_names:
            sheet = book.get_sheet_by_name(title)
            if cells := sheet.to_python(skip_empty_area=False):
                for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in cells[top + 1 : bottom + 1] if column < len(cells[0]) else ():
                        row[column] = cells[top][column]
                return list(enumerate(cells, 1))
    except (
        zipfile.BadZipFile,
        zlib.error,
        CalamineError,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise InputError(f"{name} is not an Excel workbook that can be read ({error})") from None
    return []


def _check_extent(name: str, sheet: bytes) -> None:
    """A sheet is read as a full rectangle, so one far cell would take all the memory."""
    if unsaved := re.search(
        rb'r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>', sheet
    ):
        cell = unsaved[1].decode()
        raise InputError(
            f"{name}: the formula in {cell} has no saved value; open the file and save it"
        )
    rows = columns = 0
    for cell in re.finditer(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>/]*>', sheet):
        column = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(cell[1])))
        check_size(name, rows := max(rows, int(cell[2])), columns := max(columns, column))
