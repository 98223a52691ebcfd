"""Reads one sheet of an Excel or OpenDocument workbook, as its user sees it.

Formulas give their saved values, and are never run. Rows and columns count from 0.
"""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse, tostring

import xlrd
from openpyxl.cell.rich_text import CellRichText
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape

from fewest.games.table.formatting import (
    clarify_number,
    format_value,
    make_superscript,
)
from fewest.games.table.rows import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_TITLE_ROWS,
    CoveredCell,
    ErrorCell,
    RawTable,
    check_inflated_size,
    check_size,
    find_header,
    tidy_cell,
    tidy_rows,
)
from fewest.util.arguments import PathLike
from fewest.util.deadline import watch_items
from fewest.util.errors import FewestError, InputError
from fewest.util.files import read_bytes
from fewest.util.wording import join_names, quote, shorten, unknown_name_error

ZIP_SIGNATURE = b"PK"
OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # of an .xls file, and of an .xlsx file with a password
ENCRYPTED_PART = "EncryptedPackage".encode("utf-16-le")
PASSWORD = "it has a password; save a copy without one"
NOTES_TITLE = re.compile(
    r"\W*(read ?_?me|about|costs?|cover|contents|info(rmation)?|instructions|introduction|"
    r"legend|metadata|notes)\W*",
    re.IGNORECASE,
)
FULL_WIDTH = 3  # a sheet with fewer columns may be a list of notes

LAST_ROW = 2**20
LAST_DAY = 2_958_465  # 31 December 9999, as Excel counts
UNREAD_PARTS = (
    "docProps/",
    "xl/chartsheets/",
    "xl/drawings/",
    "xl/externalLinks/",
    "xl/pivotCache/",
)
SHORT_DATE, EAST_ASIAN_DATES = 14, (*range(27, 32), 36, *range(50, 59))  # built-in number formats
STRICT_NAMES = {  # openpyxl knows only the usual names, not those of Strict Open XML
    b"purl.oclc.org/ooxml/spreadsheetml/": b"schemas.openxmlformats.org/spreadsheetml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
}
EXCEL = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
LIBREOFFICE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
ERROR_TEXT = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")
DATE_FIELD = re.compile(r"\d+|[^\W\d_]{3,}")


class _DamageError(Exception):
    """The file breaks the rules of its format."""


@dataclass
class _Sheet:
    name: str  # of the file, quoted
    cells: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    height: int = 0
    width: int = 0
    text_length: int = 0
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[tuple[range, range]] = field(default_factory=list)  # their rows and columns
    unsaved_formulas: list[tuple[int, int]] = field(default_factory=list)

    def add(self, row: int, column: int, text: str, *, is_error: bool = False) -> None:
        if row >= self.height or column >= self.width:
            self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)
            where = f"{self.name}, with a cell at {_format_address(row, column)},"
            check_size(where, self.height, self.width)
        self.text_length += len(text)  # a file may store a long text once, and show it everywhere
        check_inflated_size(self.name, self.text_length)
        cell = ErrorCell(text, _format_address(row, column)) if is_error else tidy_cell(text)
        if cell:
            self.cells[row][column] = cell


class _Tab(NamedTuple):
    title: str
    is_visible: bool
    read: Callable[[], _Sheet]


def read_workbook(path: PathLike, name: str, wanted: str | None) -> RawTable:
    """The sheet with this title, or else the first visible one that holds a table."""
    data = read_bytes(path, MAX_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl lists what it would not save
            tabs = _open_book(name, data)
            tab, sheet = _choose_sheet(name, tabs, wanted)
            table = _lay_out(sheet)
    except FewestError:
        raise
    except Exception as error:  # the parsers fail in many ways
        raise InputError(f"{name} is not a workbook that can be read: {_explain(error)}") from None
    others = [
        quote(each.title) if each.is_visible else f"{quote(each.title)} (hidden)"
        for each in tabs
        if each is not tab
    ]
    if others:
        note = f"Reading the sheet {quote(tab.title)}; sheet=NAME chooses another"
        table.notes.insert(0, f"{note}: {join_names(others)}.")
    return table


def _explain(error: Exception) -> str:
    if isinstance(error, _DamageError):
        return str(error)
    if "encrypted" in str(error):
        return PASSWORD
    detail = shorten(" ".join(str(error.__cause__ or error).split()), 100)
    return f"it is damaged ({detail or type(error).__name__}); open it and save it again"


def _open_book(name: str, data: bytes) -> list[_Tab]:
    """By its contents, since workbooks are often renamed."""
    if data.startswith(OFFICE_SIGNATURE):
        if ENCRYPTED_PART in data:
            raise _DamageError(PASSWORD)
        return _open_xls(name, data)
    if not data.startswith(ZIP_SIGNATURE):
        raise _DamageError("if it is text or a web page, open it and save it as .csv or .xlsx")
    parts = _unzip(name, data)
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise _DamageError(PASSWORD)
    if "content.xml" in parts:
        return _OdsBook(name, parts["content.xml"]).tabs
    if "xl/workbook.xml" in parts:
        return _open_xlsx(name, parts)
    raise _DamageError("open it and save it as .xlsx")


def _unzip(name: str, data: bytes) -> dict[str, bytes]:
    """The XML in a workbook, which is checked here so that no library need be trusted to."""
    parts = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [
            each
            for each in archive.infolist()
            if each.filename.endswith((".xml", ".rels"))
            and not each.filename.startswith(UNREAD_PARTS)
        ]
        check_inflated_size(name, sum(member.file_size for member in members))
        for member in members:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _DamageError("its compression is not that of a workbook")
            with archive.open(member) as file:
                xml = file.read(member.file_size)  # the stated size may be a lie
            if b"<!ENTITY" in xml.replace(b"\0", b""):
                raise _DamageError("its XML has a DOCTYPE that defines entities")
            parts[member.filename.replace("\\", "/")] = xml
    return parts


def _choose_sheet(name: str, tabs: list[_Tab], wanted: str | None) -> tuple[_Tab, _Sheet]:
    if wanted is None:
        choices = [tab for tab in tabs if tab.is_visible]
    else:
        title = tidy_cell(wanted).casefold()
        choices = [tab for tab in tabs if tidy_cell(tab.title).casefold() == title]
        if not choices:
            raise unknown_name_error("sheet", wanted, (tab.title for tab in tabs))
    best, best_rank = None, (False, 0)
    for tab in choices:
        sheet = tab.read()
        rank = _rank_sheet(tab.title, sheet)
        if rank > best_rank:
            best, best_rank = (tab, sheet), rank
        if rank == (True, FULL_WIDTH):
            break
    if best:
        return best
    if wanted is not None:
        raise InputError(f"{name}: the sheet {quote(wanted)} is empty")
    hidden = join_names(quote(tab.title) for tab in tabs if not tab.is_visible)
    if hidden:
        raise InputError(
            f"{name} has nothing on a visible sheet; sheet=NAME reads a hidden one: {hidden}"
        )
    raise InputError(f"{name} is empty")


def _rank_sheet(title: str, sheet: _Sheet) -> tuple[bool, int]:
    """Whether it may be the table, and how many columns a header and two things fill."""
    widths = sorted(map(len, sheet.cells.values()), reverse=True)
    if len(widths) < 3:
        return False, 1 if widths or sheet.unsaved_formulas else 0
    return widths[2] > 1 and not NOTES_TITLE.fullmatch(title), min(widths[2], FULL_WIDTH)


def _lay_out(sheet: _Sheet) -> RawTable:
    """With merged cells spread, and without hidden columns. A filter hides rows, so those stay."""
    hidden = _list_within(sheet.hidden_columns, sheet.width)
    for row, column in sheet.unsaved_formulas:
        if not any(column in run for run in sheet.hidden_columns):
            raise InputError(
                f"{sheet.name}: the formula in {_format_address(row, column)} has no saved value; "
                "open the file and save it"
            )
    titles = _find_hidden_titles(sheet, hidden)
    _spread_merges(sheet, hidden)
    shown = [column for column in range(sheet.width) if column not in hidden]
    rows = {row: [sheet.cells[row].get(at, "") for at in shown] for row in sorted(sheet.cells)}
    rows = {row: cells for row, cells in rows.items() if any(cells)}
    notes = []
    if titles:
        names = (f"{quote(title)} ({get_column_letter(at + 1)})" for at, title in titles.items())
        notes.append(f"Leaving out the hidden columns: {join_names(names)}.")
    kept = sorted(_list_within(sheet.hidden_rows, sheet.height) & rows.keys())
    if kept:
        numbers = join_names(str(row + 1) for row in kept)
        notes.append(f"Reading the rows that are hidden or filtered out too: {numbers}.")
    return RawTable(
        [(row + 1, cells) for row, cells in rows.items()], notes, hidden=[*titles.values()]
    )


def _list_within(runs: list[range], count: int) -> set[int]:
    found: set[int] = set()
    done = 0
    for run in sorted(runs, key=lambda run: run.start):
        found.update(range(max(run.start, done), min(run.stop, count)))
        done = max(done, run.stop)
    return found


def _find_hidden_titles(sheet: _Sheet, hidden: set[int]) -> dict[int, str]:
    """Of the hidden columns with anything in them."""
    used = sorted(hidden & set().union(*sheet.cells.values()))
    if not used:
        return {}
    top = tidy_rows(
        (row, [sheet.cells[row].get(at) for at in range(sheet.width)])
        for row in sorted(sheet.cells)[: 5 * MAX_TITLE_ROWS]
    )
    titles = sheet.cells[top[find_header(top)].number]
    return {at: str(titles.get(at, "")) for at in used}


def _spread_merges(sheet: _Sheet, hidden: set[int]) -> None:
    area = 0
    for rows, columns in sheet.merges:
        value = sheet.cells.get(rows.start, {}).get(columns.start, "")
        rows = range(rows.start, min(rows.stop, sheet.height))
        columns = range(columns.start, min(columns.stop, sheet.width))
        area += len(rows) * len(columns)
        if area > MAX_CELLS:
            raise _DamageError("its merged cells overlap")
        shown = [column for column in columns if column not in hidden]
        spread = dict.fromkeys(shown[1:], CoveredCell(value)) | dict.fromkeys(shown[:1], value)
        for row in rows if shown else ():
            sheet.cells[row].update(spread)


def _format_address(row: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{row + 1}"


# .xls


def _open_xls(name: str, data: bytes) -> list[_Tab]:
    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,  # so that one far cell takes little memory
    )
    tabs = []
    for index, title in enumerate(book.sheet_names()):
        is_visible = book.sheet_by_index(index).visibility == 0
        tabs.append(_Tab(title, is_visible, partial(_read_xls, name, book, index)))
        book.unload_sheet(index)
    return tabs


def _read_xls(name: str, book: Any, index: int) -> _Sheet:
    page, sheet = book.sheet_by_index(index), _Sheet(name)
    for row in range(page.nrows):
        for column, cell in enumerate(page.row(row)):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                sheet.add(row, column, xlrd.error_text_from_code[cell.value], is_error=True)
            elif cell.value != "":
                runs = page.rich_text_runlist_map.get((row, column), [])
                sheet.add(row, column, _format_xls_cell(book, cell, runs))
    sheet.merges = [(range(*each[:2]), range(*each[2:])) for each in page.merged_cells]
    sheet.hidden_rows = [range(at, at + 1) for at, row in page.rowinfo_map.items() if row.hidden]
    sheet.hidden_columns = [
        range(at, at + 1) for at, each in page.colinfo_map.items() if each.hidden
    ]
    book.unload_sheet(index)
    return sheet


def _format_xls_cell(book: Any, cell: Any, runs: list[tuple[int, int]]) -> str:
    """Truth values, dates and times are all stored as numbers. A run is an offset and a font."""
    value = cell.value
    code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    is_duration = cell.ctype == xlrd.XL_CELL_NUMBER and is_timedelta_format(code)
    is_date = cell.ctype == xlrd.XL_CELL_DATE or is_duration
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif is_date and 0 <= value <= LAST_DAY:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        value = from_excel(value, epoch, timedelta=is_timedelta_format(code))
    elif runs:
        text, value = value, ""
        for start, font in reversed(runs):
            is_raised = book.font_list[font].escapement == 1
            text, run = text[:start], text[start:]
            value = (make_superscript(run) if is_raised else run) + value
        value = text + value
    return format_value(value, code)


# .xlsx


def _open_xlsx(name: str, parts: dict[str, bytes]) -> list[_Tab]:
    # Some programs list this part, and then misspell it or leave it out.
    parts.setdefault("xl/sharedStrings.xml", parts.get("xl/SharedStrings.xml", b"<sst/>"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in parts:
            for strict, usual in STRICT_NAMES.items():
                parts[path] = parts[path].replace(strict, usual)
            is_styles = path == "xl/styles.xml"
            archive.writestr(path, _keep_number_formats(parts[path]) if is_styles else parts[path])
    reader = ExcelReader(packed, read_only=True, data_only=True, keep_links=False, rich_text=True)
    reader.read()
    paths = {each.name: relation.target for each, relation in reader.parser.find_sheets()}
    tabs = []
    for page in reader.wb.worksheets:
        read = partial(_read_xlsx, name, page, parts[paths[page.title]])
        tabs.append(_Tab(page.title, page.sheet_state == "visible", read))
    return tabs


def _keep_number_formats(styles: bytes) -> bytes:
    """openpyxl refuses the fonts and fills that many programs write, and they mean nothing here."""
    root = fromstring(styles)
    root[:] = [each for each in root if each.tag in (EXCEL + "numFmts", EXCEL + "cellXfs")]
    for style in root.iter(EXCEL + "xf"):
        number = int(style.get("numFmtId", 0))
        style.clear()
        style.set("numFmtId", str(SHORT_DATE if number in EAST_ASIAN_DATES else number))
    return tostring(root)


def _read_xlsx(name: str, page: Any, xml: bytes) -> _Sheet:
    sheet = _Sheet(name)
    page.reset_dimensions()  # many programs state them wrongly
    for row, cells in enumerate(watch_items(page.iter_rows(), f"reading {sheet.name}")):
        if row >= LAST_ROW:
            raise _DamageError(f"it has more than {LAST_ROW:,} rows")
        for column, cell in enumerate(cells):
            if cell.value is not None:
                sheet.add(row, column, _format_xlsx_cell(cell), is_error=cell.data_type == "e")
    _add_xlsx_layout(xml, sheet)
    return sheet


def _format_xlsx_cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, CellRichText):
        value = "".join(map(_format_xlsx_run, value))
    return str(unescape(format_value(value, cell.number_format)))


def _format_xlsx_run(run: Any) -> str:
    is_raised = not isinstance(run, str) and run.font.vertAlign == "superscript"
    return make_superscript(run.text) if is_raised else str(run)


def _add_xlsx_layout(xml: bytes, sheet: _Sheet) -> None:
    """openpyxl gives these only by loading every sheet whole, however large."""
    row = -1
    for _, element in iterparse(io.BytesIO(xml)):
        tag, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
        if tag == "mergeCell":
            left, top, right, bottom = range_boundaries(element.get("ref"))
            sheet.merges.append((range(top - 1, bottom), range(left - 1, right)))
        elif tag == "col" and is_hidden:
            sheet.hidden_columns.append(
                range(int(element.attrib["min"]) - 1, int(element.attrib["max"]))
            )
        elif tag == "row":
            row = int(element.get("r", row + 2)) - 1
            if is_hidden:
                sheet.hidden_rows.append(range(row, row + 1))
            sheet.unsaved_formulas += ((row, column) for column in _find_unsaved_formulas(element))
            element.clear()


def _find_unsaved_formulas(row: Element) -> Iterator[int]:
    for at, cell in enumerate(row):
        has_value = cell.findtext(EXCEL + "v") or cell.get("t") in ("str", "inlineStr")
        if not has_value and cell.find(EXCEL + "f") is not None:
            yield range_boundaries(cell.get("r"))[0] - 1 if cell.get("r") else at


# .ods


class _Run(NamedTuple):
    """Equal cells, which an OpenDocument file stores once."""

    rows: range
    columns: range
    text: str
    is_error: bool = False


class _OdsBook:
    """Its cells come with the text that they show, which no library for values passes on."""

    def __init__(self, name: str, xml: bytes) -> None:
        self.tabs: list[_Tab] = []
        self._hidden_styles: set[str | None] = set()
        self._raised_styles: set[str | None] = set()
        events = iterparse(io.BytesIO(xml), ("start", "end"))
        for event, element in events:
            if event == "end":
                self._add_style(element)
            elif element.tag == TABLE + "table" and element.get(TABLE + "name"):
                is_visible = element.get(TABLE + "style-name") not in self._hidden_styles
                sheet = _Sheet(name)
                read = partial(_expand_runs, sheet, self._read_table(element, events, sheet))
                self.tabs.append(_Tab(element.attrib[TABLE + "name"], is_visible, read))

    def _add_style(self, element: Element) -> None:
        options = {key.rpartition("}")[2]: value for each in element for key, value in each.items()}
        if options.get("display-factor") and options.get("decimal-places") == "3":
            raise _DamageError("its 1.250 might be scaled, or mean 1250; save it as .xlsx")
        if options.get("display") == "false":
            self._hidden_styles.add(element.get(STYLE + "name"))
        if not options.get("text-position", "0").startswith(("0", "sub", "-")):
            self._raised_styles.add(element.get(STYLE + "name"))

    def _read_table(
        self, table: Element, events: Iterator[tuple[str, Element]], sheet: _Sheet
    ) -> list[_Run]:
        """Gives the sheet its layout. Its cells wait as runs, since it may be too large to read."""
        runs: list[_Run] = []
        rows = columns = range(0)
        depth = 0  # a picture may hold a table of its own
        for event, element in events:
            if element is table:
                break
            if element.tag == TABLE + "table":
                depth += 1 if event == "start" else -1
            if event == "start" or depth > 0:
                continue
            is_hidden = element.get(TABLE + "visibility", "visible") != "visible"
            if element.tag == TABLE + "table-column":
                columns = _advance(columns, element, "columns-repeated")
                if is_hidden:
                    sheet.hidden_columns.append(columns)
            elif element.tag == TABLE + "table-row":
                rows = _advance(rows, element, "rows-repeated")
                if is_hidden:
                    sheet.hidden_rows.append(rows)
                runs += self._read_row(element, rows, sheet)
                element.clear()
        return runs

    def _read_row(self, row: Element, rows: range, sheet: _Sheet) -> Iterator[_Run]:
        columns = range(0)
        for cell in row:
            columns = _advance(columns, cell, "columns-repeated")
            merged_rows = _advance(range(rows.start), cell, "rows-spanned")
            merged_columns = _advance(range(columns.start), cell, "columns-spanned")
            if len(merged_rows) * len(merged_columns) > 1:
                sheet.merges.append((merged_rows, merged_columns))
            paragraphs = cell.findall(TEXT + "p")
            shown = " ".join(map(self._read_text, paragraphs)).strip()
            has_formula = TABLE + "formula" in cell.attrib
            has_failed = has_formula and ERROR_TEXT.fullmatch(shown)
            if has_failed or cell.get(LIBREOFFICE + "value-type") == "error":
                yield _Run(rows, columns, shown or "#ERROR", is_error=True)
            elif paragraphs or OFFICE + "value-type" in cell.attrib:
                yield _Run(rows, columns, _format_ods_cell(cell, shown))
            elif has_formula:
                sheet.unsaved_formulas.append((rows.start, columns.start))

    def _read_text(self, element: Element) -> str:
        """Without the pictures and comments that are anchored in it."""
        if element.tag in (TEXT + "s", TEXT + "tab", TEXT + "line-break"):
            return " "
        if not element.tag.startswith(TEXT):
            return ""
        inner = "".join(self._read_text(child) + (child.tail or "") for child in element)
        text = (element.text or "") + inner
        is_raised = element.get(TEXT + "style-name", "") in self._raised_styles
        return make_superscript(text) if is_raised else text


def _format_ods_cell(cell: Element, shown: str) -> str:
    kind = cell.get(OFFICE + "value-type", "string")
    if kind in ("float", "percentage", "currency"):
        value = float(cell.attrib[OFFICE + "value"])
        if shown:
            return clarify_number(shown, value)
        return format_value(value, "General%" if kind == "percentage" else "General")
    stored = cell.get(f"{OFFICE}{kind}-value", "")
    if kind == "boolean":
        return stored.capitalize()
    if kind == "date" and len(DATE_FIELD.findall(shown)) not in (1, 2):
        return stored.removesuffix("T00:00:00").replace("T", " ")
    return shown or stored


def _expand_runs(sheet: _Sheet, runs: list[_Run]) -> _Sheet:
    for rows, columns, text, is_error in (run for run in runs if run.text):
        sheet.add(rows[-1], columns[-1], "")  # to refuse a large run at once
        for row, column in product(rows, columns):
            sheet.add(row, column, text, is_error=is_error)
    return sheet


def _advance(run: range, element: Element, kind: str) -> range:
    """The rows or columns of an element that follows this run."""
    count = int(element.get(f"{TABLE}number-{kind}", 1))
    if not 0 < count < 2**31:
        raise _DamageError(f"number-{kind} is out of range")
    return range(run.stop, run.stop + count)
