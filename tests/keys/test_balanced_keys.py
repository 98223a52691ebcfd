"""What `key` makes by default: short, honest at its endings, and to the author's wishes."""

import itertools
import re
from pathlib import Path
from random import Random

import pytest
from random_games import seeds
from random_tables import RandomTable
from test_keys import save

import fewest

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
LEAD = re.compile(
    r"^- (\d+)[a-z]+\. (?:\(.*?\) )?(.*) … (?:go to (\d+)|\*\*(.*)\*\*)$", re.MULTILINE
)
DELTA = {
    "chars": "*CHARACTER LIST\n#1. stem/ 1. round/ 2. square/\n#2. leaf <hairs>/ 1. hairy/ 2. bald/\n",
    "items": "*ITEM DESCRIPTIONS\n# Poa alba/ 1,1 2,1\n# Poa bruna/ 1,2 2,1\n# Zea cana/ 1,2 2,2\n",
}


def read_leads(key, folder):
    key.save(folder / "key.md")
    steps = {}
    for step, text, onward, ending in LEAD.findall((folder / "key.md").read_text()):
        steps.setdefault(step, []).append((text, onward, ending))
    return steps


def fits(phrase, specimen):
    """As a person would read it."""
    test, finding = re.fullmatch(r"(t\d):? (.*)", phrase).groups()
    value = specimen[test]
    cuts = {"at most (.*)": "<=", "under (.*)": "<", "more than (.*)": ">", "(.*) or more": ">="}
    for pattern, sign in cuts.items():
        if found := re.fullmatch(pattern, finding):
            return eval(f"{value} {sign} {found[1]}")
    return value in re.split(", | or ", finding)


def list_specimens(table, record):
    """Those that a row with no gaps describes."""
    choices = []
    for test in table.tests:
        cell = record[test]
        if test in table.measured:
            low, *_, high = map(int, cell.split("-") * 2)
            choices.append(range(low, high + 1))
        else:
            choices.append(cell.split("/"))
    return [dict(zip(table.tests, each, strict=True)) for each in itertools.product(*choices)]


@pytest.mark.parametrize("seed", seeds(25, 200, 1500))
def test_a_reader_of_the_printed_key_finds_every_specimen(seed, tmp_path):
    table = RandomTable(seed, rows=9)
    made = fewest.key(table.records, **table.list_parameters())
    steps = read_leads(made, tmp_path)
    assert (len(steps), fewest.verify(made.strategy).upper) == (made.steps, made.upper)
    assert made.lower <= table.find_optimum("worst")
    whole = [each for each in table.records if not {"?", "n/a"} & set(each.values())]
    for record in whole if steps else ():
        for specimen in list_specimens(table, record):
            step = "1"
            while step:
                [(text, step, ending)] = [
                    lead for lead in steps[step] if fits(lead[0].split("; ")[0], specimen)
                ]
                assert all(fits(phrase, specimen) for phrase in text.split("; "))
            named = ending.split(" or ") + re.findall(
                r"r\d", "".join(re.findall("Not excl.*", str(made)))
            )
            assert record["kind" if table.has_targets else "name"] in named


@pytest.mark.parametrize("seed", range(12))
def test_a_small_key_has_the_least_sum_of_tests_and_steps(seed):
    chance = Random(seed)
    rows = list({tuple(chance.choice("abc"[: 2 + t % 2]) for t in range(4)) for _ in range(9)})

    def find_least(some, price):
        splits = [{row[t] for row in some} for t in range(4)]
        rests = [
            sum(find_least([row for row in some if row[t] == state], price) for state in states)
            for t, states in enumerate(splits)
            if len(states) > 1
        ]
        return len(some) + price + min(rests) if rests else 0

    records = [{"name": "".join(row)} | {f"t{t}": row[t] for t in range(4)} for row in sorted(rows)]
    for price in (0, 1, 10):
        made = fewest.key(records, step_price=price)
        assert made.total + price * made.steps == find_least(rows, price)


def test_equal_parts_are_printed_once(run):
    save("name,a,b,c\nP,x/y,u,m\nQ,x/y,v,m\nR,x,u/v,n\nS,y,u/v,n\n")
    printed = run("key t.csv --first a --objective worst").out
    assert (printed.count(" b: u"), printed.count("(2")) == (1, 1)


def test_a_key_goes_on_while_a_test_helps_some_specimens(run):
    save("fault,probe\nno fault,pass\na,pass/fail\n")
    printed = re.sub(r" \.+ ", " ... ", run("key t.csv").out)
    assert "1a. probe: pass ... no fault or a\n1b. probe: fail ... a\n" in printed
    run("key t.csv -o k.json")
    assert run("verify k.json --json").json["upper"] == 1
    assert fewest.load("k.json").identify({"probe": "fail"}) == "a"
    assert run("assist t.csv --strategy k.json --json").json["guess"] == "probe"
    assert run("assist t.csv --strategy k.json --move probe=fail --json").json["answer"] == "a"
    assert run("score t.csv --strategy k.json --json").json["wrong"] == 0


def test_a_sample_without_measurements_spoils_nothing(data, run):
    printed = run(f"key {data / 'keys/penguins.csv'} target=species").out
    assert "none names several things" in printed
    assert "year" not in printed.partition("\n1a.")[2]


def test_no_lead_offers_a_state_that_was_excluded(tmp_path):
    for seed in range(20):
        chance = Random(seed)
        cells = ["/".join(sorted(chance.sample("abcdef", chance.randint(1, 3)))) for _ in range(8)]
        records = [{"name": f"r{at}", "t0": cell} for at, cell in enumerate(cells)]
        steps = read_leads(fewest.key(records, couplets=True), tmp_path)
        allowed = {"1": set("abcdef")}
        for step, leads in steps.items():
            for text, onward, _ in leads:
                states = set(re.split(", | or ", text.removeprefix("t0: ")))
                assert states <= allowed[step]
                allowed.setdefault(onward, set()).update(states)


def test_a_table_too_vague_to_finish_still_has_a_key(run, monkeypatch):
    monkeypatch.setattr("fewest.keys.search.MIN_STEPS", 10)
    monkeypatch.setattr("fewest.keys.search.STEPS_PER_ROW", 0)
    table = Path(__file__).parents[1] / "inputs/patchy-30x40.csv"
    found = run(f"key {table} -o k.json --json --time-limit 2").json
    assert (found["upper"], found["optimal"], found["steps"]) == (None, False, 10)
    assert "stops short" in run("show k.json --format key").out
    checked = run("verify k.json --json").json
    assert (checked["valid"], checked["upper"]) == (True, None)
    Path("k.json").write_text(Path("k.json").read_text().replace('"unfinished": true,', ""))
    assert "the game not over" in run("verify k.json", 1).err


def test_there_is_a_key_with_no_time_at_all(data, run):
    assert (
        run(f"key {data / 'keys/soybean.csv'} target=class --time-limit 0 --json").json["steps"] > 9
    )


@pytest.mark.parametrize(
    ("directive", "first"),
    [
        ("", "stem"),
        ("*CHARACTER RELIABILITIES 1,0 2,10", "leaf"),
        ("*CHARACTER RELIABILITIES 1,8", "stem"),
        ("*ITEM ABUNDANCES 3,7", "leaf"),
    ],
)
@pytest.mark.parametrize("objective", ["", "--objective worst"])
def test_reliabilities_and_abundances(directive, first, objective, run):
    for name, text in (DELTA | {"specs": f"*NUMBER OF CHARACTERS 2\n{directive}\n"}).items():
        save(text, name)
    found = run(f"key specs {objective} --json").json
    assert (found["first"], found["upper"]) == (first, 2)


def test_ratings(data):
    ratings = fewest.read_table(data / "keys/genetta.sdd.xml").things.details.reliabilities
    assert sorted(ratings.values()) == [5] * 44 + [10]


@pytest.mark.parametrize(
    ("only", "kept"),
    [
        ("Poa", "ab"),
        ("'poa alba,Zea cana'", "ac"),
        ("region:north", "abd"),
        ("region:South", "bcd"),
        ("'height:25 cm'", "bc"),
        ("'family:Grass,Ilex dura' ignore=family", "abcd"),
    ],
)
def test_only(only, kept, run):
    rows = [
        "Poa alba,north,5-9 cm,grass",
        "Poa bruna,north/south,20-30 cm,grass",
        "Zea cana,south,22-90 cm,grass",
    ]
    save("\n".join(["name,region,height,family", *rows, "Ilex dura,?,100-300 cm,holly"]))
    found = run(f"diagnose t.csv only={only} --json").json["diagnoses"]
    assert "".join(each["thing"].split()[1][0] for each in found) == kept


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("only=Z", "unknown thing 'Z'"),
        ("only=a:z", "unknown state 'z'"),
        ("only=c:x", "unknown column 'c'"),
        ("--step-price -1", "price of a step"),
        ("--step-price 1e9", "1,000 at most"),
        ("--step-price 1 --objective size", "--step-price cannot"),
    ],
)
def test_refusals(words, message, run):
    save("name,a\nA,x\nB,y\n")
    assert message in run(f"key t.csv {words}", 2).err


FAULTS = "fault,a,b,c,d\nP,x,x,x,x\nQ,x,y,x,y\nR,y,x,y,x\nS,y,y,y,y\n"


def test_a_row_of_units_leaves_the_setups_in_force(run, refused):
    save("fault,a,b\np,x,x\nq,x,y\nr,y,x\n", "t.csv")
    costs = "test,cost,setup,setup cost\n,min,,{}\na,1,oven,10\nb,2,oven,\n"
    save(costs.format("min"), "c.csv")
    assert run("solve t.csv costs=c.csv --json").json["upper"] == 13
    save(costs.format("hours"), "c.csv")
    assert "same unit" in refused("solve t.csv costs=c.csv")


def test_a_setup_is_paid_once_on_a_path(run):
    save(FAULTS)
    save("test,Setup,Setup cost,cost\na,oven,10,1\nb,Oven,,2\nc,,,8\nd,-,0,8\n", "c.csv")
    made = run("key t.csv costs=c.csv -o k.json --json")
    assert (made.json["upper"], "Warning" in made.err) == (13, False)
    assert run("verify k.json --json").json["upper"] == 13
    assert run("assist t.csv costs=c.csv --move a=x --json").json["upper"] == 2
    assert run("assist t.csv costs=c.csv --move a=x --move d=? --json").json["upper"] == 2
    assert run("diagnose t.csv costs=c.csv --json").json["diagnoses"][0]["tests"] == ["a", "b"]


@pytest.mark.parametrize(
    ("costs", "status", "words"),
    [
        ("test,cost,minutes\na,1,5\nb,1,5\nc,1,5\nd,1,5", 0, "no use is made of 'minutes'"),
        ("test,cost,group\na,1,A\nb,1,A\nc,1,\nd,1,", 0, "no use is made of 'group'"),
        ("test,cost (s),setup,setup cost (min)\na,1,A,3\nb,1,A,\nc,1,,\nd,1,,", 2, "the same unit"),
        ("test,cost,setup,setup cost\na,1,A,3\nb,1,B,1\nc,1,A+B,4\nd,1,,", 2, "several setups"),
        ("test,cost,setup\na,1,A\nb,1,A\nc,1,\nd,1,", 2, "one column 'setup cost'"),
        (
            "test,cost,setup,setup cost\na,1,A,3\nb,1,A,4\nc,1,,\nd,1,,",
            2,
            "row 3: the setup cost is '4'",
        ),
        ("test,cost,setup,setup cost\na,1,A,\nb,1,A,\nc,1,,\nd,1,,", 2, "has no cost"),
        ("test,cost,setup,setup cost\na,1,,3\nb,1,,\nc,1,,\nd,1,,", 2, "names no setup"),
    ],
)
def test_no_column_of_the_costs_is_silently_ignored(costs, status, words, run):
    save(FAULTS)
    save(costs, "c.csv")
    assert words in run("key t.csv costs=c.csv", status).err


@pytest.mark.parametrize("seed", seeds(20, 200))
def test_diagnoses_agree_with_brute_force(seed, tmp_path):
    table = RandomTable(seed, rows=9, tests=6)
    table = table.share_setups(seed, tmp_path) if seed % 3 == 0 else table
    table.couplets = False
    names = [each["kind" if table.has_targets else "name"] for each in table.records]
    parted = {test: set() for test in table.tests}
    for test, _, leads in table.list_questions():
        pairs = itertools.permutations(range(len(names)), 2)
        parted[test] |= {pair for pair in pairs if not any(set(pair) <= lead for lead in leads)}
    for found in fewest.diagnose(table.records, **table.list_parameters()):
        pairs = {
            (a, b)
            for a, b in itertools.permutations(range(len(names)), 2)
            if names[a] == found.thing != names[b]
        }
        wanted = pairs & set().union(*parted.values())
        choices = (each for size in range(7) for each in itertools.combinations(table.tests, size))
        enough = [each for each in choices if wanted <= set().union(*map(parted.get, each))]
        assert found.optimal
        assert tuple(found.tests) in enough
        assert table.price(found.tests) == min(map(table.price, enough))
        assert set(found.like) == {names[other] for _, other in pairs - wanted}


def test_a_diagnosis_says_if_its_ranges_overlap_another_thing(run):
    save("species,a,b\nx,1.5,1.5\nx,3.5,3.5\ny,1.5,3.5\ny,3.5,1.5\nz,9.5,9.5\n")
    assert [each.overlaps for each in fewest.diagnose("t.csv")] == [["y"], ["x"], []]
    assert "y can fit these too" in run("diagnose t.csv --thing X").out
