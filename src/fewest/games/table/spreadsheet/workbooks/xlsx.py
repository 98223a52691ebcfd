"""Reads the sheets of an .xlsx or .xlsm file."""

import posixpath
import re
from functools import cache

from fewest.games.table.spreadsheet.workbooks.archive import (
    Archive,
    Attributes,
    Scanner,
    find_elements,
    load_values,
)
from fewest.games.table.spreadsheet.workbooks.sheet import DamageError, Sheet, SheetName

WORKBOOK = "xl/workbook.xml"
RELATIONS = "xl/_rels/workbook.xml.rels"
STRINGS = "xl/sharedStrings.xml"
OPTIONAL_PARTS = ("[Content_Types].xml", "_rels/.rels", "xl/styles.xml", STRINGS)
ADDRESS = re.compile(r"([A-Za-z]{1,7})([0-9]{1,10})")
TRUE = ("1", "true")


class XlsxBook:
    def __init__(self, name: str, archive: Archive) -> None:
        self._name, self._archive = name, archive
        paths = [path for path in OPTIONAL_PARTS if path.lower() in archive.members]
        self._parts = {path: archive.read(path) for path in (WORKBOOK, RELATIONS, *paths)}
        relations = find_elements(self._parts[RELATIONS], "Relationship")
        targets = {relation["Id"]: relation["Target"] for relation in relations}
        sheets = find_elements(self._parts[WORKBOOK], "sheet")
        self._targets = [targets.get(sheet.get("id", ""), "") for sheet in sheets]
        self.sheets = [
            SheetName(sheet["name"], sheet.get("state", "visible") == "visible") for sheet in sheets
        ]
        self._strings = _StringScanner()
        if STRINGS in self._parts:
            self._strings.scan(self._parts[STRINGS])

    def read_sheet(self, index: int) -> Sheet:
        target = self._targets[index].removeprefix("xl/")
        path = posixpath.join("xl", target).removeprefix("/")
        xml = self._archive.read(path)
        sheet = Sheet(self._name)
        _SheetScanner(sheet, self._strings.lengths).scan(xml)
        load_values(sheet, self._parts | {path: xml}, index)
        return sheet


class _StringScanner(Scanner):
    def __init__(self) -> None:
        self.lengths: list[int] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "si":
            self.lengths.append(0)

    def add_text(self, text: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(text)


class _SheetScanner(Scanner):
    def __init__(self, sheet: Sheet, string_lengths: list[int]) -> None:
        self._sheet, self._string_lengths = sheet, string_lengths
        self._row = self._column = -1
        self._type = self._tag = self._value = ""
        self._has_formula = False

    def start(self, tag: str, attributes: Attributes) -> None:
        self._tag = tag
        if tag == "c":
            self._start_cell(attributes)
        elif tag == "f":
            self._has_formula = True
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in TRUE:
                self._sheet.hidden_rows.append(range(self._row, self._row + 1))
        elif tag == "col" and attributes.get("hidden") in TRUE:
            columns = range(int(attributes["min"]) - 1, int(attributes["max"]))
            self._sheet.hidden_columns.append(columns)

    def add_text(self, text: str) -> None:
        if self._tag in ("v", "t"):
            self._value += text

    def end(self, tag: str) -> None:
        self._tag = ""
        if tag == "c" and (self._value or self._has_formula or self._type in ("str", "inlineStr")):
            self._end_cell()

    def _start_cell(self, attributes: Attributes) -> None:
        self._type, self._value, self._has_formula = attributes.get("t", "n"), "", False
        if "r" not in attributes:
            self._column += 1
            return
        address = ADDRESS.fullmatch(attributes["r"])
        if address is None:
            raise DamageError("a cell has no proper address")
        self._row, self._column = int(address[2]) - 1, _decode_column(address[1])

    def _end_cell(self) -> None:
        place = self._row, self._column
        self._sheet.add_cell(*place)
        if not self._value:
            if self._has_formula and self._type != "str":
                self._sheet.unsaved_formulas.add(place)
        elif self._type == "s":
            self._sheet.add_text(self._string_lengths[int(self._value)])
        elif self._type == "e":
            self._sheet.errors[place] = self._value


@cache
def _decode_column(letters: str) -> int:
    """A is 0, Z is 25 and AA is 26."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
