"""Numbers and ranges in cells, the cuts that ask them, and the notations of the field."""

from decimal import Decimal
from pathlib import Path

import pytest

import fewest
from fewest.games.table.scales import find_roundest
from fewest.games.table.spreadsheet.measurements import encode_span, parse_measurement

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
RANGES = "species,height cm,flower\nAlpha,10-40,red\nBeta,25-60,blue\nGamma,70-90,red\n"


def save(text, name="t.csv"):
    Path(name).write_text(text.replace(";", "\n"), encoding="utf-8")


@pytest.mark.parametrize(
    ("cell", "span", "unit"),
    [
        ("12", "12", ""),
        ("10-40", "10..40", ""),
        ("10–40 cm", "10..40", "cm"),
        ("10 to 40cm", "10..40", "cm"),
        ("(5-)15-30(-40)", "5..40", ""),
        ("(5–)15–30 mm", "5..30", "mm"),
        ("5 mm - 2 cm", "0.5..2", "cm"),
        ("-5--2", "-5..-2", ""),
        ("1,5-2,5", "1.5..2.5", ""),
        ("<3", "..<3", ""),
        ("≤ 3", "..3", ""),
        ("up to 3 m", "..3", "m"),
        (">3", ">3..", ""),
        ("3+", "3..", ""),
        ("3 or more", "3..", ""),
        ("5 ± 2", "3..7", ""),
        ("c. 4", "4", ""),
    ],
)
def test_ways_to_write_a_measurement(cell, span, unit):
    measurement = parse_measurement(cell)
    assert (encode_span(measurement.span), measurement.unit) == (span, unit)


@pytest.mark.parametrize("cell", ["40-10", "2020-01-05", "tall", "3 cm - 4 kg", "1-", "1.2.3"])
def test_what_is_no_measurement(cell):
    assert parse_measurement(cell) is None


@pytest.mark.parametrize(
    ("low", "high", "roundest"),
    [
        ("1.9", "4.2", "3"),
        ("40", "70", "50"),
        ("1.7", "1.8", "1.75"),
        ("-3", "8", "0"),
        ("99", "101", "100"),
        ("10", "20", "15"),
        ("0.001", "0.002", "0.0015"),
    ],
)
def test_a_cut_is_the_roundest_number_strictly_inside_its_gap(low, high, roundest):
    assert find_roundest(Decimal(low), Decimal(high)) == Decimal(roundest)


def test_overlapping_ranges_are_a_measurement_even_under_solve(run):
    save(RANGES)
    assert run("solve t.csv -o t.json --json").json["upper"] == 2
    key = fewest.load("t.json")
    assert key.identify({"height cm": 30, "flower": "red"}) == "Alpha"
    assert key.identify({"height cm": 30, "flower": "blue"}) == "Beta"


def test_touching_bins_stay_states_with_a_warning(run):
    save("name,age;A,0-10;B,10-20;C,20-30")
    solved = run("solve t.csv --json")
    assert (solved.json["upper"], solved.json["first"]) == (1, "age")
    assert "measure=" in solved.err
    assert run("solve t.csv measure=age --json").json["first"].startswith("age at most")


def test_numbers_are_cut_where_the_target_changes(run):
    save("kind,size;a,1.1;a,1.4;a,1.9;b,4.2;b,5.5;b,NA")
    assert "measure=" in run("solve t.csv target=kind").err
    assert run("key t.csv target=kind --json").json["first"] == "size at most 3"


def test_units_are_converted_and_open_ends_are_kept(run):
    save("name,length;A,<3 mm;B,3-8 mm;C,1-2 cm")
    run("key t.csv -o t.json")
    key = fewest.load("t.json")
    names = [key.identify({"length": each}) for each in (2.99, 3, "0.5 cm", "15 mm", "0.3 m")]
    assert names == ["A", "B", "B", "C", "C"]


def test_a_measurement_is_paid_for_once_on_a_path():
    records = [{"name": name, "mass": at + 0.5} for at, name in enumerate("ABCD")]
    game = fewest.read_table(records, measure="mass", costs={"mass": 5})
    result = fewest.solve(game)
    assert (result.upper, result.steps) == (5, 3)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1.5;2.5;3.5;4.5;5.5;tall", "row 7, column 'size': 'tall' is not a number or a range"),
        ('"1,250";"2,500"', "may be thousands or decimals"),
        ("1 cm;2 mm;3", "'3' has no unit"),
        ("1 cm;2 cm;3 kg", "'3 kg' cannot be converted to cm"),
    ],
)
def test_a_doubtful_measurement_is_refused(cells, message, refused):
    save("name,size;" + ";".join(f"r{at},{cell}" for at, cell in enumerate(cells.split(";"))))
    assert message in refused("solve t.csv name=name measure=size")


def test_a_test_is_asked_only_where_it_applies(run):
    save("name,wings,wing colour;A,yes,red;B,yes,blue;C,no,n/a")
    assert run("solve t.csv --json").json["upper"] == 1
    solved = run("solve t.csv inapplicable=n/a --json").json
    assert (solved["upper"], solved["first"]) == (2, "wings")
    said = run("solve t.csv inapplicable=n/a --first 'wing colour'", 2).err
    assert "does not apply to 'C'" in said


def test_a_dash_is_a_result_in_a_spreadsheet(run):
    save("name,oxidase;A,+;B,-")
    assert run("key t.csv --json").json["upper"] == 1


@pytest.mark.parametrize("cell", ["(0 1)", "{01}", "0&1", "0/1", "NA"])
def test_the_fields_ways_to_write_several_states(cell, run):
    save(f"taxon,a,b;A,0,0;B,1,0;C,{cell},1")
    assert run("key t.csv --json").json["upper"] == 2
    assert f"has '{cell}' as a state of its own" in run("solve t.csv").err


def test_a_column_of_marks_is_yes_or_no(run):
    save("name,hairy,tall;A,x,;B,,x;C,x,x;D,,")
    assert run("key t.csv --json").json["upper"] == 2
    assert "notation=field" in run("solve t.csv").err


def test_rows_with_one_name_are_one_target(run):
    save("species,sex,horn;Alpha,m,yes;Alpha,f,yes;Beta,m,no;Beta,f,no")
    made = run("key t.csv --json").json
    assert (made["upper"], made["first"]) == (1, "horn")


def test_the_names_may_be_in_any_column(run):
    save("leaf,flower,species;round,red,Alpha;round,blue,Beta;long,red,Gamma")
    made = run("key t.csv")
    assert "by the column 'species'" in made.err
    assert "at most 2 tests" in made.out
    assert "name=species" in run("solve t.csv").err


def test_a_small_tables_only_unrepeated_column_names_its_rows(run):
    save("leaf,flower,sedge;round,red,nana;round,blue,media;long,red,elata")
    assert run("key t.csv --json").json["upper"] == 2


def test_genotypes_keep_their_case(run):
    save("name,gene;A,AA;B,Aa;C,aa")
    assert run("solve t.csv --json").json["histogram"] == {"1": 3}
