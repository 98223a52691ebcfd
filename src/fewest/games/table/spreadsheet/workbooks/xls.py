"""Reads the sheets of an .xls file."""

import io
from datetime import datetime, timedelta

import xlrd  # type: ignore[import-untyped]

from fewest.games.table.spreadsheet.values import convert_value
from fewest.games.table.spreadsheet.workbooks.sheet import Sheet, SheetName

LAST_DAY = 2_958_465  # 31 December 9999, as Excel counts
DURATIONS = ("[h", "[m]", "[mm]", "[s")  # formats such as [h]:mm


class XlsBook:
    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,  # for merged cells and hidden columns
            on_demand=True,
            ragged_rows=True,  # so that one far cell takes little memory
        )
        states = self._book._sheet_visibility  # noqa: SLF001, as the public way loads every sheet
        self.sheets = [
            SheetName(title, is_visible=state == 0)
            for title, state in zip(self._book.sheet_names(), states, strict=True)
        ]

    def read_sheet(self, index: int) -> Sheet:
        page, sheet = self._book.sheet_by_index(index), Sheet(self._name)
        for row in range(page.nrows):
            sheet.values.append([])
            for column, cell in enumerate(page.row(row)):
                if cell.value != "":
                    sheet.add_cell(row, column)
                    sheet.add_text(len(str(cell.value)))
                    sheet.values[row] += [""] * (column - len(sheet.values[row]))
                    sheet.values[row].append(self._convert(cell))
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    sheet.errors[row, column] = xlrd.error_text_from_code[cell.value]
        del sheet.values[sheet.height :]  # rows that have only formatting
        sheet.merges = [
            ((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in page.merged_cells
        ]
        sheet.hidden_rows = [
            range(at, at + 1) for at, row in page.rowinfo_map.items() if row.hidden
        ]
        sheet.hidden_columns = [
            range(at, at + 1) for at, column in page.colinfo_map.items() if column.hidden
        ]
        return sheet

    def _convert(self, cell: xlrd.sheet.Cell) -> object:
        """Truth values, dates and times are all stored as numbers."""
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value <= LAST_DAY:
            style = self._book.format_map[self._book.xf_list[cell.xf_index].format_key]
            if style.format_str.lower().startswith(DURATIONS):
                return timedelta(seconds=round(cell.value * 86_400, 3))
            moment: datetime = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            return moment.time() if cell.value < 1 else convert_value(moment)
        return cell.value
