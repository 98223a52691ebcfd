"""Reads the sheets of an OpenDocument spreadsheet, which are all in one XML file."""

import re
from itertools import product

from fewest.games.table.spreadsheet.workbooks.archive import (
    Archive,
    Attributes,
    Scanner,
    load_values,
)
from fewest.games.table.spreadsheet.workbooks.sheet import PASSWORD, DamageError, Sheet, SheetName

CONTENT = "content.xml"
MANIFEST = "META-INF/manifest.xml"
CELL_TAGS = ("table-cell", "covered-table-cell")
VALUES = frozenset(f"office:{kind}value" for kind in ("", "string-", "date-", "time-", "boolean-"))
ERROR_TEXT = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")


class OdsBook:
    def __init__(self, name: str, archive: Archive) -> None:
        self._name = name
        self._parts = {path: archive.read(path) for path in ("mimetype", MANIFEST, CONTENT)}
        if b"encryption-data" in self._parts[MANIFEST]:
            raise DamageError(PASSWORD)
        contents = _ContentsScanner()
        contents.scan(self._parts[CONTENT])
        self.sheets, self._starts, self._end = contents.sheets, contents.starts, contents.end_at

    def read_sheet(self, index: int) -> Sheet:
        xml, starts = self._parts[CONTENT], [*self._starts, self._end]
        xml = xml[: starts[0]] + xml[starts[index] : starts[index + 1]] + xml[self._end :]
        sheet = Sheet(self._name)
        _SheetScanner(sheet).scan(xml)
        load_values(sheet, self._parts | {CONTENT: xml}, 0)
        return sheet


class _ContentsScanner(Scanner):
    """Finds the sheets, and the bytes at which they start."""

    def __init__(self) -> None:
        self.sheets: list[SheetName] = []
        self.starts: list[int] = []
        self.end_at = 0
        self._style = ""
        self._hidden_styles: set[str] = set()

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "style":
            self._style = attributes.get("style:name", "")
        elif tag == "table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)
        elif tag == "table" and "table:name" in attributes:
            is_visible = attributes.get("table:style-name") not in self._hidden_styles
            self.sheets.append(SheetName(attributes["table:name"], is_visible))
            self.starts.append(self.parser.CurrentByteIndex)

    def end(self, tag: str) -> None:
        if tag == "spreadsheet":
            self.end_at = self.parser.CurrentByteIndex


class _SheetScanner(Scanner):
    """One element may stand for a run of equal rows or cells."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._rows = self._columns = self._declared_columns = range(0)
        self._cell: Attributes = {}
        self._text = ""
        self._has_paragraph = False  # a formula that gives "" has an empty one

    def start(self, tag: str, attributes: Attributes) -> None:
        is_hidden = attributes.get("table:visibility", "visible") != "visible"
        if tag in CELL_TAGS:
            self._columns = _advance(self._columns, attributes, "columns")
            self._cell, self._text, self._has_paragraph = attributes, "", False
        elif tag == "p":
            self._has_paragraph = True
        elif tag == "table-row":
            self._rows, self._columns = _advance(self._rows, attributes, "rows"), range(0)
            if is_hidden:
                self._sheet.hidden_rows.append(self._rows)
        elif tag == "table-column":
            self._declared_columns = _advance(self._declared_columns, attributes, "columns")
            if is_hidden:
                self._sheet.hidden_columns.append(self._declared_columns)
        elif tag == "s":  # a run of spaces
            self._add_to_each_cell(_read_count(attributes, "text:c"))

    def add_text(self, text: str) -> None:
        self._text += text

    def end(self, tag: str) -> None:
        if tag not in CELL_TAGS:
            return
        cell, sheet = self._cell, self._sheet
        has_value = cell.get("office:value-type") == "string" or not VALUES.isdisjoint(cell)
        if not (has_value or "table:formula" in cell):
            return
        sheet.add_cell(self._rows[-1], self._columns[-1])
        stored = cell.get("office:string-value", "") + cell.get("table:formula", "")
        self._add_to_each_cell(len(self._text) + len(stored))
        self._add_merge()
        places, text = product(self._rows, self._columns), self._text.strip()
        is_failed_formula = "table:formula" in cell and ERROR_TEXT.fullmatch(text)
        if is_failed_formula or cell.get("calcext:value-type") == "error":
            sheet.errors.update(dict.fromkeys(places, text or "#ERROR"))
        elif not has_value and not self._has_paragraph:
            sheet.unsaved_formulas.update(places)

    def _add_merge(self) -> None:
        height = _read_count(self._cell, "table:number-rows-spanned")
        width = _read_count(self._cell, "table:number-columns-spanned")
        if height * width > 1:
            top, left = self._rows[0], self._columns[0]
            self._sheet.merges.append(((top, left), (top + height - 1, left + width - 1)))

    def _add_to_each_cell(self, length: int) -> None:
        self._sheet.add_text(length * len(self._rows) * len(self._columns))


def _advance(run: range, attributes: Attributes, kind: str) -> range:
    return range(run.stop, run.stop + _read_count(attributes, f"table:number-{kind}-repeated"))


def _read_count(attributes: Attributes, key: str) -> int:
    count = int(attributes.get(key, 1))
    if not 0 < count < 2**31:
        raise DamageError(f"{key} is out of range")
    return count
