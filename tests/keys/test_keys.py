"""Identification keys: made, printed, followed and played."""

import io
import json
import re
from collections import namedtuple
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

import fewest

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
SEDGES = """sedge,height,stem,awn,awn colour
nana,5-20 cm,round,absent,n/a
media,(15-)30-50 cm,angled,present,red
rubra,30-60 cm,angled,present,green
elata,>70 cm,round,?,?
"""
SIZES = "name,size,colour\nA,1.5,red\nB,2.5,red\nC,3.5,blue\nD,4.5,green\n"
GAME_WORDS = re.compile(r"\b(guess(es)?|secrets?|candidates?|oracle)\b|\d{3}/\d", re.IGNORECASE)
LEAD = re.compile(r"^- (\d+)([a-z]+)\. (.*) … (?:go to (\d+)|\*\*(.*)\*\*)$", re.MULTILINE)


def save(text, name="t.csv"):
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def talk(run, monkeypatch):
    def converse(line, *typed):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{each}\n" for each in typed)))
        return run(line).out

    return converse


def test_a_key_has_lettered_leads_back_references_and_its_reading(run):
    save(SEDGES)
    printed = re.sub(r" \.+ ", " ... ", run("key t.csv").out)
    assert printed.startswith("A key to 4 things\n\nThis key takes at most 2 tests")
    assert "proved optimal" in printed
    assert "4 things and 4 tests. Measurements: height in cm.\n" in printed
    assert "unknown: '?' in 2 cells" in printed
    assert "not applying: 'n/a' in 1 cell" in printed
    assert "\n1a. stem round ... go to 2\n1b. stem angled ... go to 3\n" in printed
    assert "\n2a. height at most 50 cm ... nana\n" in printed
    assert "\n3a. (1b) awn colour red ... media\n" in printed


def test_a_saved_key_serves_every_command(run):
    save(SEDGES)
    run("key t.csv couplets=true -o k.json")
    assert run("verify k.json --json").json["valid"]
    for game in ("t.csv couplets=true", "k.json"):
        assert run(f"assist {game} --strategy k.json --json").json["guess"] == "stem"
    assert "Try couplets=true" in run("assist t.csv --strategy k.json", 2).err


def test_show_has_the_layout_of_key(run):
    save("name,a,b\nA,x,u\nB,y,u\nC,y,v\n")
    run("key t.csv -o k.json")
    steps = [run(line).out.split("\n\n")[2:] for line in ("key t.csv", "show k.json --format key")]
    assert steps[0] == steps[1] != []


def test_other_tests_that_split_alike_are_named(run):
    save("name,leaf,sap,height\nA,round,milky,1-2\nB,long,clear,3-4\n")
    printed = run("key t.csv").out
    assert "1a. leaf round; sap milky; height at most 2 ." in printed
    assert "1b. leaf long; sap clear; height more than 2 ." in printed


def test_an_ending_with_several_names_says_what_may_tell_them_apart(run):
    save("name,size,colour\nAlpha,s,brown/red\nBeta,s,brown/grey\nGamma,l,brown\n")
    printed = run("key t.csv --objective worst").out
    assert "Alpha or Beta" in printed
    assert "try colour: red means Alpha; grey means Beta." in printed
    assert printed.index("2 endings, of which 1 names several things") < printed.index("optimal")


def test_rows_that_differ_only_in_what_could_not_be_asked_draw_a_warning(run):
    save("name,size,wing\nA,s,red\nB,s,blue\nC,s,n/a\nD,l,red\n")
    assert "One ending holds A, B, C. They differ only in 'wing'" in run("key t.csv").out


def test_a_row_that_is_unknown_throughout_is_left_out(run):
    save("name,a,b\nA,x,u\nGhost,?,NA\nB,y,u\nC,y,v\n")
    made = run("key t.csv")
    assert "Leaving out 'Ghost'" in made.err
    assert "Ghost" not in made.out


def test_it_does_not_ask_on_to_separate_rows_of_one_target(run):
    save("name,a,b\nA,1,?\nA,2,?\nB,?,x\n")
    assert run("key t.csv --json").json["upper"] == 0


def test_couplets_have_two_leads_and_numbers_come_in_order(run):
    save("name,legs\nant,6\ncat,4\nspider,8\nhen,2\n")
    run("key t.csv -o wide.md")
    assert [lead[2] for lead in LEAD.findall(Path("wide.md").read_text())] == [
        f"Legs {n}" for n in "2468"
    ]
    run("key t.csv couplets=true -o narrow.md")
    leads = LEAD.findall(Path("narrow.md").read_text())
    assert [step + letter for step, letter, *_ in leads] == ["1a", "1b", "2a", "2b", "3a", "3b"]


def test_users_text_stays_text(run):
    name = "<script>alert(1)</script> *x* [a](http://b)"
    save(f"name,<b>t</b>\n{name},`y`\nB,z\n".replace("</", "<\\"))
    run("key t.csv -o k.html")
    run("key t.csv -o k.md")
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(Path("k.html").read_text())
    assert (tags.count("script"), tags.count("b")) == (2, 3)  # the page's own
    unescaped = re.sub(r"\\.", "", Path("k.md").read_text()).replace("**", "")
    assert not set("<>[]`*") & set(unescaped)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tower", "a key needs a DELTA folder or a table"),
        ("t.csv -o k.pdf", "saved as .docx, .html, .md, .txt or .json"),
        ("t.csv -o t.csv", "t.csv"),
        ("t.csv notation=field", "unknown parameter 'notation'"),
        ("t.csv measure=weight", "unknown column 'weight'"),
    ],
)
def test_refusals(words, message, refused):
    save(SEDGES)
    assert message in refused(f"key {words}")
    assert Path("t.csv").read_text() == SEDGES


def test_an_unfinished_key_does_not_replace_a_better_one(run, monkeypatch):
    save(SEDGES)
    run("key t.csv -o k.json")
    saved = Path("k.json").read_text()

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("fewest.search.anytime.Anytime.run", interrupt)
    assert "Kept the key" in run("key t.csv -o k.json", 130).err
    assert Path("k.json").read_text() == saved


def test_identify_follows_every_lead_that_may_hold():
    key = fewest.key(pd.read_csv(io.StringIO(SEDGES), keep_default_na=False)).strategy
    plant = {"height": 40, "stem": "Angled", "awn": "present", "awn colour": "green"}
    assert key.identify(plant) == key.identify(pd.Series(plant)) == "rubra"
    assert key.identify(plant | {"awn colour": None}) == "media or rubra"
    assert key.identify(plant | {"awn colour": float("nan")}) == "media or rubra"
    assert key.identify(namedtuple("Plant", "stem height")("round", "0.9 m")) == "elata"
    for record, message in [
        (plant | {"stem": "square"}, "'square' is not a state of 'stem'"),
        ({"stem": "round", "height": "tall"}, "'tall' is not a number"),
        ({"height": 3}, "no value for 'stem'"),
        (pd.DataFrame([plant]), "each test to one value"),
    ]:
        with pytest.raises(fewest.InputError, match=message):
            key.identify(record)
    with pytest.raises(fewest.InputError, match="only the strategy of a table"):
        fewest.solve(fewest.Tower(pieces=2)).strategy.identify({})


def test_assist_takes_a_number_and_uses_it_again(talk):
    save(SIZES)
    said = talk("assist t.csv ignore=colour", "3.4")
    assert "4 things: A, B, C, D" in said
    assert "By your measurement, size at most 4: yes." in said
    assert said.endswith("The answer is C.\n")


@pytest.mark.parametrize("skip", ["?", "skip"])
def test_assist_goes_on_without_a_test_and_undoes_that(skip, talk):
    save("name,dna,leaf,hair\nA,1,x,u\nB,2,x,v\nC,3,y,u\n")
    said = talk("assist t.csv", skip, "undo", skip, "x", "v")
    assert said.count("Try dna.") == said.count("Going on without dna.") == 2
    assert said.endswith("The answer is B.\n")


def test_skipping_the_only_useful_test_ends_with_the_names(talk):
    save("name,dna,leaf\nA,1,x\nB,2,x\n")
    assert talk("assist t.csv", "?").endswith("The answer is A or B.\n")


@pytest.mark.parametrize("table", [SEDGES, SIZES])
def test_every_command_speaks_of_things_and_tests(table, run):
    save(table)
    for line, status in [
        ("solve t.csv -o s.json --proof p.jsonl", 0),
        ("solve t.csv --objective average --top 2", 0),
        ("solve t.csv --objective losses --max-guesses 1", 0),
        ("solve t.csv --max-guesses 0", 1),
        ("solve t.csv --first nothing", 2),
        ("verify s.json p.jsonl", 0),
        ("show p.jsonl", 0),
        ("show s.json --format md", 0),
        ("score t.csv --strategy entropy", 0),
        ("distill t.csv", 0),
    ]:
        result = run(line, status)
        assert not GAME_WORDS.search(result.out + result.err), line


def test_costs_are_told_as_an_expectation(run):
    save("fault,rate,fuse,shaft\nA,0.003,y,y\nB,0.001,n,y\nC,0.001,n,n\n")
    save("fuse,1\nshaft,4.5\n", "c.csv")
    assert (
        "Expected cost 2.8," in run("solve t.csv weight=rate costs=c.csv --objective average").out
    )


def test_the_key_to_the_ants_can_be_followed_to_every_genus(data, run):
    found = run(f"key {data / 'keys/delta-ponerini'} -o ants.md --json").json
    text = Path("ants.md").read_text().replace("_", "")
    leads = LEAD.findall(text)
    steps = {step for step, *_ in leads}
    assert found["steps"] == len(steps) <= 36
    assert found["endings"] == sum(bool(ending) for *_, ending in leads)
    assert found["average"] <= 5.5
    assert max(len(phrase) for _, _, phrase, *_ in leads) < 300
    assert {onward for *_, onward, _ in leads if onward} == set(steps) - {"1"}
    assert all(int(onward) > int(step) for step, _, _, onward, _ in leads if onward)
    assert len({name for *_, ending in leads if ending for name in ending.split(" or ")}) == 32


def test_every_iris_and_penguin_is_identified(data):
    for name, target, ignore in (("iris", "target", ""), ("penguins", "species", "island,year")):
        frame = pd.read_csv(data / f"keys/{name}.csv")
        made = fewest.key(frame, objective="worst", target=target, ignore=ignore)
        assert made.lower == made.upper == 4
        for record in json.loads(frame.to_json(orient="records")):
            assert record[target] in made.strategy.identify(record).split(" or ")


def test_every_patient_is_identified_even_by_a_key_to_the_others(data):
    frame = pd.read_csv(data / "tables/heart.csv")
    made = fewest.key(frame[:60], target="diagnosis", ignore="restecg")
    answers = [made.strategy.identify(row) for row in frame.itertuples()]
    assert answers[:60] == list(map(str, frame.diagnosis[:60]))
    assert set(answers) <= {"True", "False", "True or False", "False or True"}


def test_either_of_two_words():
    rows = [{"name": "robin", "breast": "red or orange"}, {"name": "finch", "breast": "red"}]
    rows.append({"name": "wren", "breast": "brown"})
    assert fewest.key(rows).strategy.identify({"breast": "red"}) == "robin or finch"


def test_frequencies_and_a_unit_in_a_title(run):
    Path("t.csv").write_text("species,Length (cm),Frequency\nwren,9-10,70%\njay,34-35,30%\n")
    assert "'weight=Frequency'" in run("key t.csv").err
    strategy = fewest.key("t.csv", weight="Frequency").strategy
    assert strategy.identify({"Length (cm)": "95 mm"}) == "wren"
