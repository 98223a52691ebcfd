"""Workbooks, as far as the grid."""

import dataclasses
import datetime
import io
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from odf import opendocument, style, table, text

from fewest import InputError, read_table
from fewest.games.table.formatting import format_value
from fewest.games.table.grid import read_grid
from fewest.games.table.workbook import read_workbook

CSV = "name,legs,colour,size\nant,6,red,0.1\nbee,6,yellow,\ncat,4,red,30\ncow,,black,1.5"
TABLE = [line.split(",") for line in CSV.splitlines()]
FORMATS = ["xlsx", "xls", "ods"]
INPUTS = Path(__file__).parents[2] / "inputs/workbooks"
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
def test_the_first_visible_table_is_read(suffix):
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
    assert read("t.xls").rows[0].cells == ["True", "3.00", "1999-03-04", "09:30", "36:00"]


@pytest.mark.parametrize("path", ["t.xlsx", "t.ods"])
def test_the_workbooks_that_pandas_writes(path):
    text = CSV.replace("30", "30.5")
    pd.read_csv(io.StringIO(text), dtype={"legs": "Int64"}).set_index(["name", "legs"]).to_excel(
        path
    )
    assert "\n".join(map(",".join, list_lines(read(path)))) == text


def test_typed_cells_and_a_range_that_became_a_date():
    rows = [
        ["name", "wild", "share", "petals", "seen"],
        ["a", True, 0.25, "15-20", datetime.date(1999, 3, 4)],
        ["b", False, 3.0, datetime.date(2024, 2, 5), datetime.date(2001, 5, 6)],
    ]
    grid = read(save_book("xlsx", Sheet(rows)))
    assert grid.rows[1].cells == ["b", "False", "3", "2024-02-05", "2001-05-06"]
    with pytest.raises(InputError, match="row 3, column 'petals': '2024-02-05' is a date"):
        read_table("t.xlsx")
    assert read_table("t.xlsx", ignore="petals").things.tests == ["wild", "share", "seen"]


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


def test_a_workbook_may_not_inflate(monkeypatch):
    monkeypatch.setattr("fewest.games.table.rows.MAX_INFLATED_BYTES", 100_000)
    path = save_book("xlsx", Sheet(TABLE))
    rewrite_part(path, "xl/media/image1.png", lambda _: b" " * 200_000)
    assert list_lines(read(path)) == TABLE
    rewrite_part(path, "xl/worksheets/sheet1.xml", lambda xml: xml + b" " * 200_000)
    for path in ("t.xlsx", save_book("xls", Sheet([["x" * 30_000]] * 4))):
        with pytest.raises(InputError, match="inflates past"):
            read(path)


def test_a_merge_as_large_as_a_sheet_takes_no_memory():
    path = save_book("xlsx", Sheet(TABLE, merges=[(4, 3, 4, 4)]))
    rewrite_part(path, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b":E5", b":XFD1048576"))
    assert list_lines(read(path)) == TABLE


def test_a_formula_that_was_never_calculated_is_refused():
    with pytest.raises(InputError, match="the formula in B3 has no saved value"):
        read(save_book("xlsx", Sheet([*TABLE[:2], ["bee", "=B2", "red", "1"]])))


def test_styles_that_break_the_standard_do_not_matter():
    path = shutil.copy(INPUTS / "unitfmt.xlsx", "t.xlsx")
    rewrite_part(path, "xl/styles.xml", lambda xml: xml.replace(b"</fills>", b"<fill/></fills>"))
    assert read(path).list_cells(1) == ["30 cm", "2.5 m", "20 m"]


def test_east_asian_dates_are_no_serial_numbers():
    day = datetime.date(1999, 3, 4)
    assert format_value(day, '[$-411]ggge"年"m"月"d"日"') == "1999-03-04"
    path = save_book("xlsx", Sheet([["name", "seen"], ["ant", day], ["bee", day.replace(2001)]]))
    rewrite_part(
        path, "xl/styles.xml", lambda xml: xml.replace(b'xf numFmtId="164', b'xf numFmtId="31')
    )
    assert read(path).list_cells(1) == ["1999-03-04", "2001-03-04"]


def test_strict_open_xml():
    def make_strict(xml):
        return re.sub(
            rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006",
            rb"purl.oclc.org/ooxml/\1",
            xml,
        )

    path = save_book("xlsx", Sheet(TABLE, hidden_columns=[3]))
    for part in ("workbook.xml", "_rels/workbook.xml.rels", "styles.xml", "worksheets/sheet1.xml"):
        rewrite_part(path, f"xl/{part}", make_strict)
    assert list_lines(read(path)) == [row[:3] for row in TABLE]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    "notes",
    [
        Sheet([["Exported from a database"], ["on a Monday"], ["by hand"]], "First"),
        Sheet([["author", "Lee"], ["year", "2017"], ["place", "Kew"]], "First"),
        Sheet(
            [["column", "meaning", "unit"], ["legs", "count", "-"], ["size", "length", "m"]],
            "Read me",
        ),
    ],
)
def test_a_sheet_of_notes_is_passed_over(suffix, notes):
    path = save_book(
        suffix, notes, Sheet(TABLE), Sheet([*TABLE, ["eel", "0", "grey", "1"]], "More")
    )
    assert list_lines(read(path)) == TABLE
    assert list_lines(read(path, sheet=notes.title)) == notes.rows


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_of_one_test_is_preferred_to_its_legend(suffix):
    narrow = [row[:2] for row in TABLE[:4]]
    assert list_lines(read(save_book(suffix, Sheet(narrow), Sheet(TABLE, "Legend")))) == narrow


# A value, its number format, and its reading. The files shown.* hold these rows, and then the
# text 10² cm, as LibreOffice saved them. In the .ods file the shown text is LibreOffice's own.
SHOWN = [
    (0.25, "0%", "25%"),
    (0.1256, "0.0 %", "12.6 %"),
    (25, '0"%"', "25%"),
    (30, '0" cm"', "30 cm"),
    (30, r"0\ \m\m", "30 mm"),
    (2.5, 'General" m"', "2.5 m"),
    (2.45, '0.0" m"', "2.5 m"),
    (2.5, "0", "3"),
    (0.5, "#.##", "0.5"),
    (7, "000", "007"),
    (1234, r"00\-00", "12-34"),
    (1250, "#,##0", "1250"),
    (1250.5, "#,##0.00", "1250.50"),
    (1234567, "#,##0", "1234567"),
    (1250, "[$-407]#,##0", "1250"),
    (1.25, "[$-407]#,##0.000", "1.250"),
    (1250.5, "[$-40C]#,##0.0", "1250.5"),
    (2500, '0.0," km"', "2.5 km"),
    (2_500_000, '#,##0," t"', "2500 t"),
    (500, '[>=1000]0.0," km";0" m"', "500 m"),
    (1500, '[>=1000]0.0," km";0" m"', "1.5 km"),
    (12345, "0.00E+00", "12300"),
    (0.000012, "0.0E+00", "0.000012"),
    (1.25, "# ?/?", "1.25"),
    (0.26, '# ?/8" in"', "0.25 in"),
    (-5, "0.0", "-5.0"),
    (-0.25, "0.00", "-0.25"),
    (-5, '0" °C"', "-5 °C"),
    (-5, '0" (dry)"', "-5 (dry)"),
    (-1234, "#,##0_);[Red](#,##0)", "-1234"),
    (-5, "0;[Red]0", "-5"),
    (0, '0;-0;"-"', "0"),
    (0, "0;-0;;@", "0"),
    (12.5, '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)', "12.50"),
    (0, '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)', "0"),
    (12.5, '"$"#,##0.00', "$12.50"),
    (1, '"yes";;"no"', "yes"),
    (0, '"yes";;"no"', "no"),
    (3, '"<"0', "<3"),
    ("10-40", '0" cm";-0" cm";0" cm";@" cm"', "10-40 cm"),
    ("red", '0" cm"', "red"),
    (7, "@", "7"),
    (datetime.date(1999, 3, 4), "m/d/yy", "1999-03-04"),
    (datetime.date(1999, 3, 4), "dddd, d mmmm yyyy", "1999-03-04"),
    (datetime.date(2024, 5, 1), "mmm", "May"),
    (datetime.date(2024, 6, 1), "mmmm", "June"),
    (datetime.date(2024, 2, 5), "m-d", "2-5"),
    (datetime.date(2024, 2, 5), "d-mmm", "5-Feb"),
    (datetime.date(2024, 2, 5), "yyyy", "2024"),
    (datetime.datetime(2024, 2, 5, 9, 30), "yyyy-mm-dd hh:mm", "2024-02-05 09:30:00"),
    (datetime.time(14, 5), "h:mm AM/PM", "2:05 PM"),
    (datetime.time(0, 1, 30), "mm:ss", "01:30"),
    (datetime.timedelta(hours=36), "[h]:mm", "36:00"),
    (datetime.timedelta(hours=2), '[mm]" min"', "120 min"),
]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_cell_means_what_the_sheet_shows(suffix):
    rows = read_workbook(INPUTS / f"shown.{suffix}", "shown", None).rows
    assert [cells[0] for _, cells in rows] == [*(text for _, _, text in SHOWN), "10² cm"]


def test_number_formats_as_excel_writes_them():
    """LibreOffice rewrites them as it saves."""
    assert [format_value(value, code) for value, code, _ in SHOWN] == [text for *_, text in SHOWN]


@given(
    st.floats(allow_nan=False, allow_infinity=False),
    st.text('0#?.,/% ;"\\Ee+-@[]<=1_*x', max_size=12),
)
def test_no_number_format_is_a_crash(value, code):
    assert format_value(value, code)


@pytest.mark.parametrize(
    ("name", "test", "cells"),
    [
        ("percent-mixed", "clay", [["0..10"], ["25"], ["8..15"], ["60"]]),
        ("unitfmt", "height", [["0.3"], ["2.5"], ["20"]]),
        (
            "later-sheet",
            "stem",
            [["round"], ["angled"], ["angled"], ["round"], ["angled"], ["angled"]],
        ),
    ],
)
def test_workbooks_as_people_keep_them(name, test, cells):
    things = read_table(INPUTS / f"{name}.xlsx").things
    assert [row[things.tests.index(test)] for row in things.cells] == cells


def save_formatted(rows, code):
    book = openpyxl.load_workbook(save_book("xlsx", Sheet(rows)))
    for cells in book.active.iter_rows():
        for cell in cells:
            cell.number_format = code
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.mark.parametrize("code", ["#,##0.00 [$€-407]", "[$CHF] 0.00", '"pH "0.00', '0.00" min"'])
def test_a_formatted_number_is_still_a_measurement_or_a_weight(code):
    rows = [["name", "size", "share"], ["ant", 12.25, 1], ["bee", 1300.75, 2000], ["cow", 7.25, 3]]
    things = read_table(save_formatted(rows, code), weight="share").things
    assert (list(things.details.units), things.weights) == (["size"], [1, 2000, 3])
    assert things.cells == [[["12.25"]], [["1300.75"]], [["7.25"]]]


@pytest.mark.parametrize("code", ["#,##0.00 [$€-407]", "[$CHF] 0.00", '0" min"'])
def test_a_formatted_number_is_still_a_cost(code):
    rows = [["name", "wings", "horns"], ["ant", "no", "no"], ["bee", "yes", "no"], ["Cost", 2, 30]]
    assert read_table(save_formatted(rows, code)).things.costs == [2, 30]


def test_weights_in_several_units_are_refused():
    rows = [["name", "wings", "time"], ["ant", "no", "5 min"], ["bee", "yes", "1 h"]]
    with pytest.raises(InputError, match="'5 min' must be a number"):
        read_table(save_book("xlsx", Sheet(rows)), weight="time")
