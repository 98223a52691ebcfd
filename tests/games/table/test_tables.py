import functools
import json
import math
import random
import shutil
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import openpyxl
import pytest
from building import output_of

import fewest
from fewest.model.problem import make_problem
from fewest.model.solver import find_optimum
from fewest.search.solvers import make_solver

TESTS = Path(__file__).parents[2]
INPUTS = TESTS / "inputs/tables"


def solve_by_definition(rows, targets, weights, costs, objective):
    """The definition, with weights carried along. A row is a list of sets of states."""

    @functools.cache
    def value(left, unasked):
        kept = [r for r, _ in left]
        pairs = [pair for pair in combinations(kept, 2) if targets[pair[0]] != targets[pair[1]]]
        groups = pairs if len(set(targets)) < len(targets) else [kept]
        if all(
            set.intersection(*(rows[r][t] for r in g)) for g in groups for t in range(len(costs))
        ):
            return 0
        return min(after(test, left, unasked - {test}) for test in unasked)

    def after(test, left, unasked):
        states = set.union(*(rows[r][test] for r, _ in left))
        parts = [
            tuple((r, w / len(rows[r][test])) for r, w in left if state in rows[r][test])
            for state in states
        ]
        rest = [value(part, unasked) for part in parts]
        if objective == "worst":
            return costs[test] + max(rest)
        return costs[test] * sum(w for _, w in left) + sum(rest)

    return value(tuple(enumerate(weights)), frozenset(range(len(costs))))


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_equal_the_definition(seed, tmp_path):
    chance = random.Random(seed)
    count, tests = chance.randint(2, 9), chance.randint(1, 5)
    sizes = [1] if seed % 2 else [1, 1, 1, 2]
    rows = [
        [set(chance.sample("abc", chance.choice(sizes))) for _ in range(tests)]
        for _ in range(count)
    ]
    targets = [chance.choice("xyz") if seed % 3 else row for row in range(count)]
    weights = [chance.choice(["1", "2", "0.25"]) for _ in range(count)]
    costs = [chance.choice(["1", "0.1", "3"]) for _ in range(tests)]
    lines = [["name", "kind", "often", *(f"t{test}" for test in range(tests))]]
    for at, row in enumerate(rows):
        lines.append(
            [f"r{at}", str(targets[at]), weights[at], *("/".join(sorted(cell)) for cell in row)]
        )
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, lines)))
    (tmp_path / "c.csv").write_text("\n".join(f"t{test},{cost}" for test, cost in enumerate(costs)))
    game = fewest.read_table(
        tmp_path / "t.csv", target="kind", weight="often", costs=tmp_path / "c.csv"
    )
    for objective in ("worst", "average"):
        result = fewest.solve(game, objective=objective, proof=tmp_path / "p.jsonl")
        result.strategy.save(tmp_path / "s.json")
        exact = [list(map(Fraction, numbers)) for numbers in (weights, costs)]
        assert result.upper == solve_by_definition(rows, targets, *exact, objective)
        checked = fewest.verify(tmp_path / "s.json", tmp_path / "p.jsonl")
        assert checked.lower == checked.upper == result.upper
        assert fewest.score(game, result).wrong == 0
        if objective == "average":
            assert fewest.score(game, result).total == result.total


ROWS = [
    ["name", "legs", "café", "size"],
    ["ant", "6", "yes", "0.5"],
    ["bee", "6", "no", "0.5"],
    ["cat", "4", "yes", "30"],
    ["cow", "4", "no", "1.5"],
]


def join_rows(separator, rows=ROWS):
    return "\n".join(separator.join(row) for row in rows)


def read_contents(path, **options):
    """Without what only describes the table."""
    contents = fewest.read_table(path, **options).get_saved_parameters()
    for key in ("title", "parameters"):
        contents["details"].pop(key, None)
    return contents


@pytest.mark.parametrize(
    "saved",
    [
        join_rows("\t").encode("utf-16"),
        (join_rows(",") + "\nSource: Smith 1999,,,").encode(),
        join_rows(";").replace("\n", "\r\n").encode("cp1252"),
        ("sep=;\n" + join_rows(";")).encode("utf-8-sig"),
        ("My animals\n\n" + join_rows(" , ") + "\n,,,\n\nSource: me\n").encode(),
        ("My animals,,,,\n" + join_rows(",", [["", *row] for row in ROWS])).encode(),
        join_rows(",").replace("bee,6,no", '"bee",6.0,no').replace("4,yes", "4, YES").encode(),
        join_rows(";").replace("bee;6;no;0.5", "bee;6;no;0,5").encode(),
    ],
)
def test_files_as_people_save_them(saved, tmp_path):
    (tmp_path / "plain.csv").write_text(join_rows(","))
    (tmp_path / "saved.csv").write_bytes(saved)
    assert read_contents(tmp_path / "saved.csv") == read_contents(tmp_path / "plain.csv")


def test_other_formats(tmp_path):
    (tmp_path / "plain.csv").write_text(join_rows(","))
    (tmp_path / "turned.tsv").write_text(join_rows("\t", zip(*ROWS, strict=True)))
    (tmp_path / "t.json").write_text(
        json.dumps([dict(zip(ROWS[0], r, strict=True)) for r in ROWS[1:]])
    )
    book = openpyxl.Workbook()
    for row in [["A title"], [], *ROWS]:
        book.active.append([float(cell) if cell[0].isdigit() else cell for cell in row])
    book.save(tmp_path / "t.xlsx")
    plain = read_contents(tmp_path / "plain.csv")
    assert read_contents(tmp_path / "t.xlsx") == read_contents(tmp_path / "t.json") == plain
    assert read_contents(tmp_path / "turned.tsv", transpose=True) == plain


@pytest.mark.parametrize(
    ("cell", "states"),
    [
        ("a/b", ["a", "b"]),
        ("a | n/a", ["a", ""]),
        ("None", ["None"]),
        ("1/2", ["1/2"]),
        ("3/4/2020", ["3/4/2020"]),
        ("2 | 3", ["2", "3"]),
        ("30 km/h", ["30 km/h"]),
        (["b", "a/c"], ["a/c, b"]),
        ("?", []),
        (None, []),
        ("NA", []),
        ("Na", ["Na"]),
    ],
)
def test_what_a_cell_means(cell, states, tmp_path):
    records = [
        {"name": str(at), "test": value, "b": 1} for at, value in enumerate([cell, "x", "y"])
    ]
    (tmp_path / "t.json").write_text(json.dumps(records))
    assert read_contents(tmp_path / "t.json")["cells"][0][0] == states


def test_it_says_what_it_did(run):
    Path("t.csv").write_text(
        "beast,legs,mass\nant,6,1\nbee,6,1\n" + "".join(f"m{i},4,{i}\n" for i in range(20))
    )
    solved = run("solve t.csv -o t.json")
    assert "by the column 'beast'" in solved.err
    assert "The table has 22 things and 2 tests. Measurements: mass." in solved.err
    assert "  ant, bee" in solved.out
    assert "ant or bee" in run("show t.json --format key").out
    assert "in 'mass' counts as a state" in run("solve t.csv measure=legs").err
    assert run("assist t.csv --move legs=6 --json").json["answer"] == "ant or bee"


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("name,a\nx,1\ny,2,3\nz,1", "", "row 3: it has 3 cells"),
        ("name,a,a\nx,1,2", "", "two columns"),
        ("name,a", "", "no rows"),
        ("name;a\nx;1,000\ny;1", "", "row 2, column 'a': '1,000' may be thousands"),
        ("", "", "is empty"),
        ('name,a\nx,"1\ny,2', "", "row 2: a quote"),
        ("name,a\nx,1", "target=b", "unknown column 'b'"),
        ("name,a\nx,1", "ignore=a", "no column left"),
        ("name,a,w\nx,1,many", "weight=w", "row 2, column 'w': 'many'"),
        ("name;a;w\nx;1;1,234", "weight=w", "thousands or decimals"),
        ("name,a,w\nx,1,\ny,2,3", "target=w", "cannot be blank"),
        ("name,a,b\nx,1,2", "costs=c.csv", "no cost for 'b'"),
        ("name,a\nx,1", "blank=zero", "blank"),
        ("name,a\nx,1", "-o t.csv", "cannot write"),
        pytest.param("name,a\n" + "x,1\n" * 101_000, "", "too large", id="too large"),
    ],
)
def test_what_is_unclear_is_refused(text, words, message, run):
    Path("t.csv").write_text(text)
    Path("c.csv").write_text("test,cost\na,1")
    assert message in run(f"solve t.csv {words}", 2).err


def test_real_files(data, run):
    for name in ("biscuits.csv", "guess-who.json", "pleiochiton.csv"):
        value = run(f"solve {data}/tables/{name} -o s.json --proof p.gz --json").json["upper"]
        assert run("verify s.json p.gz --json").json["lower"] == value != math.inf


def test_totals_and_costs_in_either_order(tmp_path):
    (tmp_path / "t.csv").write_text(join_rows(",") + "\nTotal,20,,32.5")
    (tmp_path / "c.csv").write_text("Prices\ncost;test\n1,5;Legs\n2;café\n€0,25;size")
    found = read_contents(tmp_path / "t.csv", costs=tmp_path / "c.csv")
    assert (len(found["names"]), found["costs"]) == (4, ["1.5", 2, "0.25"])


def test_merged_cells_and_formulas(tmp_path):
    book = openpyxl.Workbook()
    for row in [["name", "family"], ["a", "x"], ["b", None], ["c", "y"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "t.xlsx")
    assert read_contents(tmp_path / "t.xlsx")["cells"] == [[["x"]], [["x"]], [["y"]]]
    book.active["B4"] = "=1+1"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(fewest.InputError, match="B4 has no saved value"):
        read_contents(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("No.,Species,size\n1,Robin,s\n2,Wren,s\n3,Crow,l\n", None),
        ("name,a,b\n" + "".join(f"n{at},t{at},x\n" for at in range(9)), "'ignore=a'"),
        ("name,colour\nA,red\nB,brown\nC,black or white\n", None),
    ],
)
def test_a_column_that_may_not_mean_what_it_says(text, warning, run):
    Path("t.csv").write_text(text)
    said = run("solve t.csv").err
    if warning is None:
        assert "Warning" not in said
    else:
        assert warning in said


def test_rows_that_overlap_in_every_test_are_named(run):
    Path("t.csv").write_text("name,size,colour\nRobin,s,a/b\nDunnock,s,a/c\nWren,s,d\nCrow,l,a\n")
    assert run("solve t.csv").out.endswith("of a pair:\n  Robin, Dunnock\n")


def test_the_first_strategy_minds_costs(tmp_path):
    (tmp_path / "t.csv").write_text("name,dear,a,b\nA,1,y,y\nB,2,y,n\nC,3,n,y\nD,4/5,n,n\n")
    (tmp_path / "c.csv").write_text("dear,9\na,1\nb,1\n")
    problem = make_problem(fewest.read_table(tmp_path / "t.csv", costs=tmp_path / "c.csv"))
    assert find_optimum(make_solver(problem).with_beam(1)) == 2


@pytest.mark.parametrize("command", ["solve", "key"])
@pytest.mark.parametrize(
    ("name", "things", "worst"),
    [
        *((name, 3, 2) for name in ("inapplicable", "na", "brackets", "thousands-ranges", "by")),
        *((name, 3, 2) for name in ("months", "minmax", "spaces", "long")),
        ("thousands-commas", 6, 3),
        ("dash-row", 6, 3),
    ],
)
def test_every_command_reads_a_table_alike(command, name, things, worst, run):
    solved = run(f"{command} {INPUTS / name}.csv --json")
    assert (solved.json["secrets"], solved.json["upper"]) == (things, worst)
    assert f"The table has {things} things" in solved.err


@pytest.mark.parametrize(
    ("name", "record", "answer"),
    [
        ("brackets", {"Length": 30, "Spots": None}, "Alpha or Beta"),
        ("thousands-ranges", {"altitude": "1300 m", "stem": None}, "A or B"),
        ("by", {"leaf size": "30 x 4 mm", "petals": "white"}, "Alpha"),
        ("months", {"flowering": "may", "petals": None}, "Alpha or Beta"),
        ("minmax", {"leaf_length": 30, "petals": "white"}, "Alpha"),
        ("minmax", {"leaf_length_min": 28, "leaf_length_max": 32, "petals": "white"}, "Alpha"),
        ("spaces", {"petals": "pink", "stem": "hairy"}, "Alpha"),
        ("long", {"petals": "yellow", "stem": "hairy"}, "Beta"),
    ],
)
def test_a_specimen_is_keyed_to_its_thing(name, record, answer):
    assert fewest.key(INPUTS / f"{name}.csv").strategy.identify(record) == answer


@pytest.mark.parametrize("command", ["solve", "key"])
def test_it_says_which_marks_it_took_as_unknown_and_how_to_keep_them(command, run):
    path = INPUTS / "north-america.csv"
    made = run(f"{command} {path}")
    assert (
        "unknown: 'NA' in 1 cell. If such a word is a state, give unknown=?" in made.out + made.err
    )
    assert run(f"{command} {path} unknown=? --json").json["histogram"] == {"1": 3}


def test_marks_of_ones_own(run):
    Path("t.csv").write_text("name,a,b\nA,x,ND\nB,x,u\nC,y,--\nD,x,n/a\n")
    cells = read_contents("t.csv", unknown="nd", inapplicable="--")["cells"]
    assert [row[1] for row in cells] == [[], ["u"], [""], ["n/a"]]


def test_lists_take_names_with_commas(run):
    Path("t.csv").write_text('name,"leaf, upper",leaf,"a,b",c\nA,1,1,1,1\nB,2,2,2,2\n')
    Path("list.txt").write_text("leaf, upper\n\na,b\n")
    for ignore in ("leaf, upper,a,b", '"leaf, upper","a,b"', "@list.txt", ["leaf, upper", "a,b"]):
        assert read_contents("t.csv", ignore=ignore)["tests"] == ["leaf", "c"]
    assert "list.txt" in run("solve t.csv ignore=@list.txt -o list.txt", 2).err


def test_a_row_for_each_thing_and_test():
    lines = [
        "source,species,family,trait,value,unit",
        "a,Alpha,F,height,10-20,cm",
        "b,Alpha,F,petals,white,",
        "c,Alpha,F,petals,pink,",
        "a,Beta,G,height,1,m",
        "a,Gamma,G,petals,pink,",
    ]
    contents = fewest.read_table([line.split(",") for line in lines]).get_saved_parameters()
    assert contents["tests"] == ["family", "height", "petals"]
    assert [row[1:] for row in contents["cells"]] == [
        [["10..20"], ["white", "pink"]],
        [["100"], []],
        [[], ["pink"]],
    ]


def test_an_earlier_reading_is_resumed_by_the_steps_that_its_refusal_gives(run):
    for name in ("flies.csv", "flies-v4.ckpt"):
        shutil.copy(TESTS / "saved" / name, name)
    said = run("solve flies.csv --checkpoint flies-v4.ckpt", 2).err
    words = "measure=none inapplicable=none 'unknown=?'"
    assert f"Try {words}. Or, to use the table that it carries, name the saved file" in said
    for game in ("flies-v4.ckpt", f"flies.csv {words}"):
        shutil.copy(TESTS / "saved/flies-v4.ckpt", ".")
        assert run(f"solve {game} --checkpoint flies-v4.ckpt --json").json["upper"] == 2


@pytest.mark.parametrize("objective", ["worst", "average"])
@pytest.mark.parametrize("seed", range(12))
def test_the_first_test_is_asked_in_its_best_way(seed, objective):
    chance = random.Random(seed)
    rows = [
        {"name": f"n{at}", "Size (cm)": at + 0.5, "chin": "abcd"[at % 4], "x": chance.choice("uvw")}
        for at in range(9)
    ]
    game = fewest.read_table(rows, couplets=True)
    cuts = [f"Size (cm) at most {cut}" for cut in range(1, 9)]
    groups = [f"chin is {states}" for states in ("a", "b", "c", "d", "a | b", "a | c", "a | d")]
    for name, ways in (("size", cuts), ("Chin", groups)):
        values = {way: fewest.solve(game, objective=objective, first=way).upper for way in ways}
        result = fewest.solve(game, objective=objective, first=name)
        assert result.upper == values[result.first] == min(values.values())
    with pytest.raises(fewest.InputError, match="did you mean 'chin'"):
        fewest.solve(game, first="chni")


def test_another_game_loads_nothing_of_tables_or_keys():
    program = "import sys, fewest.cli; fewest.cli.run(['solve', 'tower']); print(*sys.modules)"
    loaded = output_of(sys.executable, "-c", program).split()
    assert "fewest.games.tower" in loaded
    assert not [name for name in loaded if name.startswith(("fewest.games.table", "fewest.keys"))]
