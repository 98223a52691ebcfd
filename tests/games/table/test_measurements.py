"""Numbers and ranges in cells, the cuts that ask them, and the notations of the field."""

from decimal import Decimal
from pathlib import Path

import pytest

import fewest
from fewest.games.table.measurements import encode_span, parse_measurement
from fewest.games.table.questions import find_roundest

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
        ("[10-40]", "10..40", ""),
        ("(10-40) mm", "10..40", "mm"),
        ("(2)3–5(6) mm long", "2..6", "mm"),
        ("3-5 mm (rarely 7)", "3..7", "mm"),
        ("up to 30(-40) mm", "..40", "mm"),
        ("10–40+ cm", "10..", "cm"),
        ("10-many", "10..", ""),
        ("between 2 and 4 kg", "2..4", "kg"),
        ("1,250.5", "1250.5", ""),
        ("1.250,5", "1250.5", ""),
        ("500-1,500 m", "500..1500", "m"),
        ("2 500–3 000 m", "2500..3000", "m"),
        ("1/4-1/2 in", "0.25..0.5", "in"),
        ("½–1½ in", "0.5..1.5", "in"),
        ('1-1/2"', "1.5", '"'),
        ("0-1/2", "0..0.5", ""),
        ("5'6\"", "66", "in"),
        ("5 V ± 10%", "4.5..5.5", "V"),
        ("500 mV - 2 V", "0.5..2", "V"),
        ("-5 to -20 °C", "-20..-5", "°C"),
        ("3-5-lobed", "3..5", "lobed"),
        ("5 (3-8)", "3..8", ""),
        ("5.5 cm [3–8 cm]", "3..8", "cm"),
        ("(0,5]", ">0..5", ""),
        ("[0.5, 10) kg", "0.5..<10", "kg"),
        ("(1,5;2,5]", ">1.5..2.5", ""),
        ("(-inf, 3.0]", "..3.0", ""),
        ("3-8 €", "3..8", "€"),
        ("pH 4-6", "4..6", ""),
    ],
)
def test_ways_to_write_a_measurement(cell, span, unit):
    measurement = parse_measurement(cell)
    assert (encode_span(measurement.span), measurement.unit) == (span, unit)


@pytest.mark.parametrize(
    "cell", ["40-10", "2020-01-05", "tall", "3 cm - 4 kg", "1-", "1.2.3", "9 (3-8)", "(5,5]"]
)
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


def test_overlapping_ranges_are_a_measurement(run):
    save(RANGES)
    assert run("solve t.csv -o t.json --json").json["upper"] == 2
    key = fewest.load("t.json")
    assert key.identify({"height cm": 30, "flower": "red"}) == "Alpha"
    assert key.identify({"height cm": 30, "flower": "blue"}) == "Beta"


def read_column(title, cells):
    """Each cell as the table keeps it. Every row must also be identified as itself."""
    rows = [{"name": f"n{at}", title: cell, "z": "z"} for at, cell in enumerate(cells.split(" ; "))]
    game = fewest.read_table(rows)
    strategy = fewest.solve(game).strategy
    assert all(row["name"] in strategy.identify(row).split(" or ") for row in rows)
    kept = game.get_saved_parameters()["cells"]
    return " ; ".join(" x ".join("|".join(cell) or "?" for cell in row[:-1]) for row in kept)


@pytest.mark.parametrize(
    ("title", "cells", "meaning"),
    [
        ("bore", "1/2 ; 3/4 ; 1 ; 1 1/2", "0.5 ; 0.75 ; 1 ; 1.5"),
        ("petals", "3/4 ; 4-6 ; 7 or 8 ; many ; none", "3..4 ; 4..6 ; 7..8 ; >10.. ; 0"),
        ("petals", "3/4 ; 3 ; 5", "3|4 ; 3 ; 5"),
        ("Höhe", "500-1.100 m ; 1.200-2.000 m ; 5 m", "500..1100 ; 1200..2000 ; 5"),
        ("altitude", "1,200-2,000 ; 2,500-2,700", "1200..2000 ; 2500..2700"),
        ("mass", "1,250 ; 12,5", "1.250 ; 12.5"),
        ("height (cm)", "10-40 ; 1 m ; 45-60?", "10..40 ; 100 ; ?"),
        ("height", "10-40 cm ; 20-60 cm ; 3-4 ft", "10..40 ; 20..60 ; 91.44..121.92"),
        ("load", "470 Ω ; 2.2 kΩ ; 100 ohms ; 10 Ω", "470 ; 2200 ; 100 ; 10"),
        ("spore", "(7-)8-10 x 4-5 µm ; 5×3 um ; 1-2 µm", "7..10 x 4..5 ; 5 x 3 ; 1..2 x ?"),
        ("drive", "4x4 ; 4x2", "4x4 ; 4x2"),
        ("score", "3-1 ; 2-0", "3-1 ; 2-0"),
        ("seen", "2020-01-05 ; 2021-03-04", "2020-01-05 ; 2021-03-04"),
        ("share", "80-89 ; 90-100 ; lt-80", "80-89 ; 90-100 ; lt-80"),
        ("out", "Dec–Feb ; (Apr-)May ; Sept.", "December|January|February ; April|May ; September"),
        ("out", "late May to 3 June ; Mar, Oct", "May|June ; March|October"),
        ("out", "Mar-Apr ; May ; after rain", "March|April ; May ; ?"),
        ("Blüte", "XII-II ; V", "XII|I|II ; V"),
        ("flowering", "12-2 ; 6", "12|1|2 ; 6"),
        ("look", "white ; white to pink ; blue, rarely white", "white ; white|pink ; blue|white"),
        ("look", "yes ; no ; yes? ; usually no", "yes ; no ; ? ; ?"),
        ("look", "red or orange ; orange or tan ; x", "red|orange ; orange|tan ; x"),
        ("look", "pale red ; tan ; pale red tan", "pale red ; tan ; pale red|tan"),
        ("look", "blue ; green ; blue-green ; dark blue", "blue ; green ; blue-green ; dark blue"),
        ("look", "round, toothed ; round, entire", "round, toothed ; round, entire"),
        ("age", "(0,5] ; (5,10] ; (10,20]", ">0..5 ; >5..10 ; >10..20"),
        ("open", "Fri-Mon ; Sun", "Friday|Saturday|Sunday|Monday ; Sunday"),
        ("look", "red ; blue ; Unknown ; not recorded ; n.d.", "red ; blue ; ? ; ? ; ?"),
        ("look", "red ; blue ; variable ; any", "red ; blue ; ? ; ?"),
        ("sex", "male ; female ; both", "male ; female ; ?"),
        ("light", "constant ; variable", "constant ; variable"),
        ("leaf", "with 3-5 lobes ; with 7-9 lobes", "with 3-5 lobes ; with 7-9 lobes"),
        ("size", "small ; medium ; small-large", "small ; medium ; small|medium|large"),
    ],
)
def test_columns_as_people_type_them(title, cells, meaning):
    assert read_column(title, cells) == meaning


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("10-40 ; 25-60 ; tall", "'tall' is not a number or a range"),
        ("10-40 cm ; 70-90 cm ; 30 cm or so", "'30 cm or so' is not"),
        ("10-40 (leaves) ; 25-60 (stems)", r"'10-40 \(leaves\)' is not"),
        ("leaves 3-8 cm ; leaves 5-10 cm ; leafless", "'leaves 3-8 cm' is not"),
        ("5-Feb ; 8-Mar", "'5-Feb' is a date"),
        ("08:00-12:00 ; 10:00-14:00", "'08:00-12:00' is not"),
        ("1-2 cm ; 2-3 cm ; 1-2 kg", "'1-2 kg' cannot be converted"),
        ("1,200-1,500 ; 2,500-2,700", "may be thousands or decimals"),
        ("800 ; 1.200 ; 2.500", "may be thousands or decimals"),
    ],
)
def test_what_looks_like_ranges_never_becomes_labels(cells, message):
    with pytest.raises(fewest.InputError, match=message):
        read_column("size", cells)


@pytest.mark.parametrize(
    ("low", "high", "test"),
    [
        ("Min. length (mm)", "Max. length (mm)", "length (mm)"),
        ("LengthMin", "LengthMax", "Length"),
        ("length (min)", "length (max)", "length"),
        ("volts from", "volts to", "volts"),
        ("Lower limit", "Upper limit", "Lower limit to Upper limit"),
    ],
)
def test_two_columns_that_are_one_range(low, high, test):
    rows = [["name", low, high], ["A", 1, 4], ["B", 3, None], ["C", "NA", 2]]
    for title in (test, low):
        contents = fewest.read_table(rows, costs={title: 2}).get_saved_parameters()
        assert (contents["tests"], contents["costs"]) == ([test], [2])
        assert contents["cells"] == [[["1..4"]], [["3.."]], [["..2"]]]
    assert len(fewest.read_table(rows, measure="none").guesses(((1 << 3) - 1, 0))) == 2


def test_the_two_ends_may_have_different_units():
    rows = [["name", "min height (cm)", "max height (m)"], ["A", 10, 1], ["B", 150, 2]]
    strategy = fewest.key(rows).strategy
    assert [strategy.identify({"height (cm)": each}) for each in ("90 cm", "160 cm")] == ["A", "B"]


def test_measure_none_keeps_ranges_as_states(run):
    save("name,age;A,0-15;B,10-20;C,20-30")
    assert run("solve t.csv --json").json["first"].startswith("age at most")
    assert run("solve t.csv measure=none --json").json["first"] == "age"


def test_numbers_are_cut_where_the_target_changes(run):
    save("kind,size;a,1.1;a,1.4;a,1.9;b,4.2;b,5.5;b,NA")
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
    assert run("solve t.csv inapplicable=none --json").json["upper"] == 1
    solved = run("solve t.csv --json").json
    assert (solved["upper"], solved["first"]) == (2, "wings")
    said = run("solve t.csv --first 'wing colour'", 2).err
    assert "does not apply to 'C'" in said


def test_a_dash_is_a_result_in_a_spreadsheet(run):
    save("name,oxidase;A,+;B,-")
    assert run("key t.csv --json").json["upper"] == 1


@pytest.mark.parametrize("cell", ["(0 1)", "{01}", "0&1", "0/1", "NA"])
def test_the_fields_ways_to_write_several_states(cell, run):
    save(f"taxon,a,b;A,0,0;B,1,0;C,{cell},1")
    assert run("key t.csv --json").json["upper"] == 2
    assert f"'{cell}' in 1 cell" in run("solve t.csv").err


def test_a_column_of_marks_is_yes_or_no(run):
    save("name,hairy,tall;A,x,;B,,x;C,x,x;D,,")
    assert run("key t.csv --json").json["upper"] == 2
    assert "Taken as no: a blank in 4 cells" in run("solve t.csv").err


def test_rows_with_one_name_are_one_target(run):
    save("species,sex,horn;Alpha,m,yes;Alpha,f,yes;Beta,m,no;Beta,f,no")
    made = run("key t.csv --json").json
    assert (made["upper"], made["first"]) == (1, "horn")


def test_the_names_may_be_in_any_column(run):
    save("leaf,flower,species;round,red,Alpha;round,blue,Beta;long,red,Gamma")
    made = run("key t.csv")
    assert "by the column 'species'" in made.err
    assert "at most 2 tests" in made.out


def test_a_small_tables_only_unrepeated_column_names_its_rows(run):
    save("leaf,flower,sedge;round,red,nana;round,blue,media;long,red,elata")
    assert run("key t.csv --json").json["upper"] == 2


def test_genotypes_keep_their_case(run):
    save("name,gene;A,AA;B,Aa;C,aa")
    assert run("solve t.csv --json").json["histogram"] == {"1": 3}


@pytest.mark.parametrize("mark", ["n/a", "N/A", "n.a.", "Not applicable", "inapplicable"])
def test_a_wingless_fly_is_not_asked_its_wing_colour(mark, run):
    save(f"fly,wings,colour;A,no,{mark};B,yes,red;C,yes,blue")
    assert run("solve t.csv --json").json["first"] == "wings"


def test_a_dash_among_states_is_reported(run):
    save("fly,wings,colour,test;A,no,-,+;B,yes,red,-;C,yes,blue,-")
    assert "Taken as a state: '-' in 1 cell. If it does not apply" in run("solve t.csv").err
    assert run("solve t.csv inapplicable=- ignore=test --json").json["first"] == "wings"
