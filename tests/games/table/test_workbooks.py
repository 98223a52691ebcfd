"""Workbooks, as far as the grid."""

import dataclasses
import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlwt
from odf import opendocument, style, table, text

from fewest import InputError
from fewest.games.table.spreadsheet.grid import read_grid

CSV = "name,legs,colour,size\nant,6,red,0.1\nbee,6,yellow,\ncat,4,red,30\ncow,,black,1.5"
TABLE = [line.split(",") for line in CSV.splitlines()]
FORMATS = ["xlsx", "xls", "ods"]
ERROR = "#DIV/0!"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(source, transpose=False, sheet=None):
    return read_grid(source, transpose, None, sheet)


def list_lines(grid):
    return [grid.header, *(row.cells for row in grid.rows)]


@dataclasses.dataclass
class Sheet:
    """Rows and columns count from 0. A merge is its top, left, bottom and right."""

    rows: list
    title: str = "Data"
    is_hidden: bool = False
    merges: tuple = ()
    hidden_columns: tuple = ()
    hidden_rows: tuple = ()
    far_cell: tuple | None = None

    def list_cells(self):
        cells = {(r, c): cell for r, row in enumerate(self.rows) for c, cell in enumerate(row)}
        if self.far_cell:
            cells[self.far_cell] = "far"
        return {place: cell for place, cell in cells.items() if cell != ""}


def save_xlsx(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for sheet in sheets:
        page = book.create_sheet(sheet.title)
        page.sheet_state = "hidden" if sheet.is_hidden else "visible"
        for (row, column), cell in sheet.list_cells().items():
            page.cell(row + 1, column + 1, cell)
        for top, left, bottom, right in sheet.merges:
            page.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
        for column in sheet.hidden_columns:
            page.column_dimensions["ABCDEF"[column]].hidden = True
        for row in sheet.hidden_rows:
            page.row_dimensions[row + 1].hidden = True
    book.save(path)


def save_xls(path, sheets):
    book = xlwt.Workbook()
    for sheet in sheets:
        page = book.add_sheet(sheet.title, cell_overwrite_ok=True)
        page.visibility = int(sheet.is_hidden)
        for top, left, bottom, right in sheet.merges:
            page.merge(top, bottom, left, right)
        for (row, column), cell in sheet.list_cells().items():
            if cell == ERROR:
                page.row(row).set_cell_error(column, cell)
            else:
                page.write(row, column, cell)
        for column in sheet.hidden_columns:
            page.col(column).hidden = True
        for row in sheet.hidden_rows:
            page.row(row).hidden = True
    book.save(path)


def make_ods_cell(value, **options):
    if value == "":
        return table.TableCell(**options)
    formula = {"formula": "of:=1/0"} if value == ERROR else {}
    cell = table.TableCell(valuetype="string", **formula, **options)
    cell.addElement(text.P(text=value))
    return cell


def add_ods_row(page, cells, **options):
    row = table.TableRow(**options)
    for cell in cells:
        row.addElement(cell)
    page.addElement(row)


def save_ods(path, sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    hidden = style.Style(name="hidden", family="table")
    hidden.addElement(style.TableProperties(display="false"))
    book.automaticstyles.addElement(hidden)
    for sheet in sheets:
        page = table.Table(name=sheet.title, **({"stylename": hidden} if sheet.is_hidden else {}))
        for column in range(6):
            visibility = "collapse" if column in sheet.hidden_columns else "visible"
            page.addElement(table.TableColumn(visibility=visibility))
        spans = {
            (top, left): {
                "numberrowsspanned": bottom - top + 1,
                "numbercolumnsspanned": right - left + 1,
            }
            for top, left, bottom, right in sheet.merges
        }
        for r, row in enumerate(sheet.rows):
            cells = [make_ods_cell(cell, **spans.get((r, c), {})) for c, cell in enumerate(row)]
            add_ods_row(page, cells, visibility="filter" if r in sheet.hidden_rows else "visible")
        filler = make_ods_cell("far" if sheet.far_cell else "", numbercolumnsrepeated=16_000)
        add_ods_row(page, [filler], numberrowsrepeated=1_000_000)
        book.spreadsheet.addElement(page)
    book.save(path)


def save_book(suffix, *sheets):
    {"xlsx": save_xlsx, "xlsm": save_xlsx, "xls": save_xls, "ods": save_ods}[suffix](
        f"t.{suffix}", sheets
    )
    return f"t.{suffix}"


def rewrite_part(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts.get(part))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


@pytest.mark.parametrize("suffix", [*FORMATS, "xlsm"])
def test_the_first_visible_sheet_with_anything_on_it_is_read(suffix):
    lists = Sheet([["colours"], ["red"]], "Lists", is_hidden=True)
    about = Sheet([["field", "value"], ["version", "two"]], "Über")
    path = save_book(suffix, lists, Sheet([], "Blank"), Sheet(TABLE), about)
    grid = read(path)
    assert list_lines(grid) == TABLE
    assert grid.notes == [
        "Reading the sheet 'Data'; sheet=NAME chooses another: 'Lists' (hidden), 'Blank', 'Über'."
    ]
    assert list_lines(read(path, sheet="über")) == about.rows
    assert list_lines(read(path, sheet="Lists")) == lists.rows
    with pytest.raises(InputError, match="unknown sheet 'Dta'; did you mean 'Data'"):
        read(path, sheet="Dta")
    with pytest.raises(InputError, match="the sheet 'Blank' is empty"):
        read(path, sheet="Blank")


@pytest.mark.parametrize("suffix", FORMATS)
def test_only_the_sheet_that_is_read_must_be_small(suffix):
    path = save_book(suffix, Sheet(TABLE), Sheet(TABLE, "Big", far_cell=(65_000, 250)))
    assert list_lines(read(path)) == TABLE
    with pytest.raises(InputError, match=r"with a cell at [A-Z]+\d+, is too large"):
        read(path, sheet="Big")


@pytest.mark.parametrize("suffix", FORMATS)
def test_merged_cells_fill_the_body_but_not_titles_headings_or_footnotes(suffix):
    rows = [
        ["Beasts", "", "", ""],
        ["name", "spring", "summer", "autumn"],
        ["Insects", "", "", ""],
        ["ant", "yes", "", "no"],
        ["bee", "", "", "yes"],
        ["cow", "no", "", ""],
        ["Source: a farm", "", "", ""],
    ]
    merges = [(0, 0, 0, 3), (2, 0, 2, 3), (3, 1, 4, 2), (5, 1, 5, 3), (6, 0, 6, 3)]
    grid = read(save_book(suffix, Sheet(rows, merges=merges)))
    assert grid.title == "Beasts"
    assert list_lines(grid) == [
        rows[1],
        ["ant", "yes", "yes", "no"],
        ["bee", "yes", "yes", "yes"],
        ["cow", "no", "no", "no"],
    ]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("corner", [("name", ""), ("", "name")])
def test_group_headings_join_the_titles_below_them(suffix, corner):
    rows = [
        [corner[0], "leaf", "", "fruit", ""],
        [corner[1], "shape", "colour", "shape", "colour"],
        ["ash", "long", "green", "flat", "brown"],
        ["yew", "thin", "green", "round", "red"],
    ]
    grid = read(save_book(suffix, Sheet(rows, merges=[(0, 1, 0, 2), (0, 3, 0, 4)])))
    titles = ["name", "leaf shape", "leaf colour", "fruit shape", "fruit colour"]
    assert list_lines(grid) == [titles, *rows[2:]]


def test_one_title_over_two_columns_is_refused_unless_they_are_merged_throughout():
    rows = [["name", "size", "leaf", ""], ["ash", "s", "long", ""], ["yew", "l", "thin", ""]]
    path = save_book("xlsx", Sheet(rows, merges=[(row, 2, row, 3) for row in range(3)]))
    assert list_lines(read(path)) == [row[:3] for row in rows]
    rows[1][3] = "green"
    with pytest.raises(InputError, match="the title 'leaf' is merged across"):
        read(save_book("xlsx", Sheet(rows, merges=[(0, 2, 0, 3)])))


@pytest.mark.parametrize("suffix", FORMATS)
def test_hidden_columns_are_left_out_and_hidden_rows_are_not(suffix):
    grid = read(save_book(suffix, Sheet(TABLE, hidden_columns=[2, 5], hidden_rows=[3])))
    assert list_lines(grid) == [[*row[:2], row[3]] for row in TABLE]
    assert grid.notes == [
        "Leaving out the hidden columns: 'colour' (C).",
        "Reading the rows that are hidden or filtered out too: 4.",
    ]
    with pytest.raises(InputError, match="the column 'Colour' is hidden"):
        grid.find_column("Colour")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_failed_formula_is_refused_in_a_column_that_is_used(suffix):
    rows = [[], *TABLE[:2], ["bee", "6", ERROR, "1"]]
    grid = read(save_book(suffix, Sheet(rows)))
    assert grid.list_cells(1) == ["6", "6"]
    with pytest.raises(InputError, match="C4 holds the error '#DIV/0!'"):
        grid.list_cells(2)


def test_the_types_of_an_xls_file():
    book = xlwt.Workbook()
    page = book.add_sheet("Data")
    cells = {
        "0": True,
        "0.00": 3.0,
        "yyyy-mm-dd": datetime.date(1999, 3, 4),
        "hh:mm": datetime.time(9, 30),
        "[h]:mm": 1.5,
    }
    for column, (form, value) in enumerate(cells.items()):
        page.write(0, column, form)
        page.write(1, column, value, xlwt.easyxf(num_format_str=form))
    book.save("t.xls")
    assert read("t.xls").rows[0].cells == ["True", "3", "1999-03-04", "09:30:00", "1 day, 12:00:00"]


@pytest.mark.parametrize("path", ["t.xlsx", "t.ods"])
def test_the_workbooks_that_pandas_writes(path):
    pd.read_csv(io.StringIO(CSV)).set_index(["name", "legs"]).to_excel(path)
    assert list_lines(read(path)) == TABLE


def test_typed_cells_and_a_range_that_became_a_date():
    rows = [
        ["name", "wild", "share", "petals", "seen"],
        ["a", True, 0.25, "15-20", datetime.date(1999, 3, 4)],
        ["b", False, 3.0, datetime.date(2024, 2, 5), datetime.date(2001, 5, 6)],
    ]
    grid = read(save_book("xlsx", Sheet(rows)))
    assert grid.rows[1].cells == ["b", "False", "3", "2024-02-05", "2001-05-06"]
    (note,) = grid.notes
    assert note.startswith("Warning: in row 3, column 'petals', '2024-02-05' is a date.")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_workbook_that_is_cut_short_is_refused(suffix):
    path = Path(save_book(suffix, Sheet(TABLE)))
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match="is not a workbook that can be read"):
        read(path)


def test_xml_with_entities_is_refused():
    path = save_book("xlsx", Sheet(TABLE))
    rewrite_part(
        path, "xl/worksheets/sheet1.xml", lambda xml: b'<!DOCTYPE x [<!ENTITY a "b">]>' + xml
    )
    with pytest.raises(InputError, match="DOCTYPE"):
        read(path)


def test_only_the_parts_that_are_read_may_not_inflate(monkeypatch):
    monkeypatch.setattr("fewest.games.table.spreadsheet.limits.MAX_INFLATED_BYTES", 100_000)
    long_texts = Sheet([["x" * 30_000]] * 4, "Long")
    path = save_book("xlsx", Sheet(TABLE), Sheet(TABLE, "Padded"), long_texts)
    rewrite_part(path, "xl/worksheets/sheet2.xml", lambda xml: xml + b" " * 200_000)
    assert list_lines(read(path)) == TABLE
    for sheet in ("Padded", "Long"):
        with pytest.raises(InputError, match="inflates past"):
            read(path, sheet=sheet)
