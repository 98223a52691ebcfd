"""Data frames, JSON and costs, as far as the grid."""

import dataclasses
import io
import json
from collections import namedtuple
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fewest import InputError
from fewest.games.table.costs import read_costs
from fewest.games.table.grid import Character, read_grid
from fewest.util.errors import FewestWarning

CSV = "name,legs,colour,size\nant,6,red,0.1\nbee,6,yellow,\ncat,4,red,30\ncow,,black,1.5"
TABLE = [line.split(",") for line in CSV.splitlines()]
HEADER = TABLE[0]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(source, transpose=None, sheet=None):
    return read_grid(source, transpose, None, sheet)


def list_lines(grid):
    return [grid.header, *(row.cells for row in grid.rows)]


def save(contents, name="t.csv"):
    Path(name).write_text(contents)
    return name


def read_frame():
    return pd.read_csv(io.StringIO(CSV))


@dataclasses.dataclass
class Beast:
    name: str
    legs: str
    colour: str
    size: str


@pytest.mark.parametrize(
    "make",
    [
        read_frame,
        lambda: read_frame().convert_dtypes(),
        lambda: read_frame().astype(object),
        lambda: read_frame().astype({"size": "float32", "legs": "Float32", "colour": "category"}),
        lambda: read_frame().set_index("name"),
        lambda: read_frame().set_index("name", drop=False),
        lambda: read_frame().set_index(["name", "legs"]),
        lambda: read_frame().set_axis([7, 2, 5, 3]),
        lambda: read_frame().convert_dtypes().to_dict("records"),
        lambda: read_frame().to_dict("list"),
        lambda: read_frame().astype({"size": "float32"}).to_dict("series"),
        lambda: pl.read_csv(CSV.encode()),
        lambda: pl.read_csv(CSV.encode()).cast({"size": pl.Float32}).lazy(),
        lambda: TABLE,
        lambda: [Beast(*row) for row in TABLE[1:]],
        lambda: list(map(namedtuple("Beast", HEADER)._make, TABLE[1:])),
    ],
)
def test_frames_and_records_read_as_their_csv(make):
    grid = read(make())
    assert (list_lines(grid), grid.notes, grid.characters) == (TABLE, [], {})


def test_the_cells_and_titles_of_a_frame():
    frame = pd.DataFrame(
        {
            ("leaf", "edge"): [["b", "a"], np.array([], dtype=str)],
            ("seen", ""): pd.to_datetime(["2020-01-02", None]),
            (3, 1.0): [True, pd.NA],
        },
        index=["ash", "Total"],
    )
    assert list_lines(read(frame)) == [
        ["", "leaf edge", "seen", "3 1"],
        ["ash", "a, b", "2020-01-02", "True"],
        ["Total", "(none)", "", ""],
    ]


def test_the_row_numbers_of_a_filtered_frame_are_no_column():
    assert read(read_frame().drop(columns="name").dropna()).header == HEADER[1:]


def test_a_frame_has_no_footnotes_or_totals():
    frame = read_frame()
    frame.loc[4], frame.loc[5] = ["Total", 16, "red", 31.6], ["Note: rare", None, None, None]
    assert read(frame).list_cells(0)[-2:] == ["Total", "Note: rare"]


def test_ordered_categories_declare_their_order():
    sizes, order = ["large", "small"], ["small", "medium", "large"]
    for frame in (
        pd.DataFrame({"size": pd.Categorical(sizes, order, ordered=True)}),
        pl.DataFrame({"size": pl.Series(sizes, dtype=pl.Enum(order))}),
    ):
        assert read(frame).characters == {"size": Character(tuple(order))}
    assert read(pl.DataFrame({"size": pl.Series(sizes, dtype=pl.Categorical)})).characters == {}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: 5, "a table must be a file, a data frame"),
        (lambda: pd.Series([1]), "not the Series"),
        (lambda: [], "the table is empty"),
        (lambda: pd.DataFrame(), "the data frame is empty"),
        (lambda: ["ant", "bee"], "item 1 is 'ant'"),
        (lambda: [["a", "b"], [1]], "row 2: it has 1 cells"),
        (lambda: {"a": [1, 2], "b": [1]}, "the column 'b' has 1 cell, and the column 'a' has 2"),
        (lambda: {"a": "xy"}, "the column 'a' must be a list"),
        (lambda: [{"a": {"b": 1}}], "row 1: a cell must be a value or a flat list"),
        (lambda: pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns have the title 'a'"),
        (lambda: pd.DataFrame({"a": range(10**6)}), "too large"),
        (lambda: pl.LazyFrame({"a": range(10**6)}), "too large"),
        (lambda: {"a": range(10**12)}, "too large"),
        (lambda: save(CSV, "t.xls"), "if it is text"),
    ],
)
def test_what_is_no_table_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        read(make())


def test_only_a_workbook_has_sheets():
    with pytest.raises(InputError, match="not a workbook, so it has no sheet 'Data'"):
        read(save(CSV), sheet="Data")


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records", "lines"])
@pytest.mark.parametrize("index", [[0, 1, 2, 3], [5, 0, 2, 9]])
@pytest.mark.parametrize("first", ["name", "beast"])
def test_the_layouts_that_pandas_writes(orient, index, first):
    rows = [[first, *HEADER[1:]], *TABLE[1:]]
    frame = pd.DataFrame(rows[1:], index, rows[0])
    options = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
    assert list_lines(read(save(frame.to_json(**options), "t.json"))) == rows


def test_an_object_of_objects_says_how_it_was_read():
    frame = pd.DataFrame(TABLE[1:], columns=HEADER).set_index("name")
    assert list_lines(read(save(frame.to_json(orient="index"), "t.json"))) == TABLE
    path = save(frame.to_json(), "t.json")
    with pytest.raises(
        InputError, match="transpose=true if each outer key, such as 'legs', is a test"
    ):
        read(path)
    assert list_lines(read(path, transpose=True)) == TABLE
    unclear = save('{"ant": {"a": "y", "b": "y"}, "bee": {"a": "n", "b": "n"}}', "t.json")
    assert read(unclear, transpose=False).list_cells(0) == ["ant", "bee"]
    numbered = save('{"ant": {"1": "y", "2": "n"}, "bee": {"1": "n", "2": "y"}}', "t.json")
    assert list_lines(read(numbered)) == [["name", "1", "2"], ["ant", "y", "n"], ["bee", "n", "y"]]


def test_transpose_does_not_turn_the_columns_of_pandas_twice():
    frame = pd.DataFrame({"beast": ["ant", "cow"], "legs": [6, 4]})
    assert read(save(frame.to_json(), "t.json"), transpose=True).header[1:] == ["beast", "legs"]


def test_json_lists_as_columns_and_as_rows():
    frame = pd.DataFrame(TABLE[1:], columns=HEADER)
    assert list_lines(read(save(json.dumps(frame.to_dict("list")), "t.json"))) == TABLE
    assert list_lines(read(save(json.dumps(TABLE), "t.json"))) == TABLE
    untitled = read(save(frame.to_json(orient="values"), "t.json"))
    assert list_lines(untitled) == [[f"column {number}" for number in "1234"], *TABLE[1:]]


FAULTS = [["fault", "T1", "T2"], ["Fuse", "1", "0"], ["Relay", "0", "1"], ["Motor", "1", "1"]]


def join_rows(rows):
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize("label", ["Cost", "Time (min)"])
@pytest.mark.parametrize("at", [1, 4])
@pytest.mark.parametrize("transpose", [False, True])
def test_a_row_of_costs_is_set_aside(label, at, transpose):
    rows = [*FAULTS[:at], [label, "1", "20"], *FAULTS[at:]]
    grid = read(save(join_rows(zip(*rows, strict=True) if transpose else rows)), transpose)
    assert (list_lines(grid), grid.cost_row.cells) == (FAULTS, [label, "1", "20"])


@pytest.mark.parametrize(
    ("contents", "warning"),
    [
        (
            "name,age,height\nJones,30,170\nSmith,41,182\nPrice,52,165",
            "'Price', is read as a thing",
        ),
        ("ant,red,small\nbee,red,big\ncow,black,small", "looks like a thing"),
    ],
)
def test_what_may_be_a_mistake_is_read_with_a_warning(contents, warning):
    grid = read(save(contents))
    assert list_lines(grid) == [line.split(",") for line in contents.splitlines()]
    assert warning in grid.notes[0]


def test_a_failed_formula_is_refused_in_a_csv_file_too():
    grid = read(save("name,a,b\nA,2,1\nB,#N/A,#DIV/0!"))
    assert grid.list_cells(1) == ["2", "#N/A"]  # which is unknown
    with pytest.raises(InputError, match="row 3, column 'b': '#DIV/0!' is an error"):
        grid.list_cells(2)


@pytest.mark.parametrize("units", [",,,cm", ",-,,(cm)", "units,,,[cm]"])
def test_a_row_of_units_joins_the_titles(units):
    grid = read(save(join_rows([HEADER, [units], *TABLE[1:]])))
    assert list_lines(grid) == [[*HEADER[:3], "size (cm)"], *TABLE[1:]]


@pytest.mark.parametrize("row", [",,m,", ",NA,,NA", "eel,,,m", ",(0 1),,"])
def test_a_thing_is_not_taken_for_units(row):
    assert len(read(save(join_rows([HEADER, [row], *TABLE[1:]]))).rows) == 5


def test_fullwidth_numbers_are_plain_and_names_keep_their_spelling():
    grid = read(save("name,legs,size,code\n１号,１２,１．５,１\nＢ２,12,２－３,２"))
    assert list_lines(grid)[1:] == [["１号", "12", "1.5", "１"], ["Ｂ２", "12", "2-3", "２"]]


def read_two_costs(source):
    return read_costs(source, None, ["name", "volts", "fuse"], [["volts"], ["fuse"]])[0]


@pytest.mark.parametrize(
    "contents",
    [
        "test,description,cost\nvolts,meter,0.1\nfuse,2 screws,3",
        "test,remark,minutes\nvolts,meter,0.1\nfuse,cover off,3",
        "test,minutes,cost\nvolts,7,0.1\nfuse,8,3\nTotal,15,3.1",
        "name,fee,remark\nfuse,3\nvolts,０．１,slow",
        "volts,fuse\n0.1,3",
    ],
)
def test_the_column_of_costs_is_found(contents):
    assert read_two_costs(save(contents)) == [Fraction(1, 10), 3]


@pytest.mark.parametrize(
    "contents",
    [
        "volts,meter,0.1\nfuse,cover off,3",
        "no,test,minutes,accuracy\n1,volts,0.1,99\n2,fuse,3,95",
        "test,fee,time\nvolts,0.1,2.5\nfuse,3,4.5",
    ],
)
def test_a_doubtful_column_of_costs_is_read_with_a_warning(contents):
    with pytest.warns(FewestWarning, match="the cost of 'volts' is read as '0.1'"):
        assert read_two_costs(save(contents)) == [Fraction(1, 10), 3]


def test_a_title_may_be_given_without_its_unit():
    grid = read(save("name,Size (cm),mass [g],mass [oz]\nant,1,2,3"))
    assert grid.find_column("size") == 1
    with pytest.raises(InputError, match="unknown column 'mass'"):
        grid.find_column("mass")
    for costs in ({"size": 2}, save("size,2", "c.csv")):
        assert read_costs(costs, None, grid.header, [["Size (cm)"]])[0] == [2]


@pytest.mark.parametrize(
    "costs",
    [{"Fuse": 3, "volts": 0.1}, pd.Series({"volts": 0.1, "fuse": 3}, dtype="float32")],
)
def test_costs_as_a_mapping_are_exact(costs):
    assert read_two_costs(costs) == [Fraction(1, 10), 3]


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ("test,cost\nvolts,tbd\nfuse,3", "row 2: 'tbd' must be a number"),
        ("no,test,cost\n1,volts,tbd\n2,fuse,tbd", "row 2: 'tbd' must be a number"),
        ("test,cost\nvolts,\nfuse,3", "row 2: the test 'volts' must have exactly one cost"),
        ("test,cost\nvolts,1\nVolts,2", "row 3: the test 'Volts' must have exactly one cost"),
        ("test,cost\nvolts,1,5\nfuse,3,5", "row 2: the test 'volts' must have exactly one cost"),
        ({"volts": 1}, "no cost for 'fuse'"),
        ({"volts": 1, "fuses": 2}, "did you mean 'fuse'"),
        ({"volts": 1, "fuse": float("nan")}, "the cost of 'fuse' is 'nan'"),
        ([1, 2], "costs must be a file, or a mapping"),
    ],
)
def test_unclear_costs_are_refused(costs, message):
    with pytest.raises(InputError, match=message):
        read_two_costs(save(costs) if isinstance(costs, str) else costs)
