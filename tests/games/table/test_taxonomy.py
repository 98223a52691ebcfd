"""DELTA, NEXUS and SDD. Each small file describes the same three flies."""

import json
from pathlib import Path

import pytest
from commonnexus import Nexus

import fewest

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
INPUTS = Path(__file__).parents[2] / "inputs/taxonomy"
CASES = json.loads((INPUTS / "cases.json").read_text())
NOT_APPLICABLE = [""]
FLIES = {
    "Alpha one": {"wings": ["present"], "wing colour": ["red"]},
    "Beta": {"wings": ["present"], "wing colour": ["green", "blue"]},
    "Gamma": {"wings": ["absent"], "wing colour": NOT_APPLICABLE},
}
DELTA = {
    "specs": "*SHOW Flies - specifications\n*NUMBER OF CHARACTERS 4\n*CHARACTER TYPES 3,RN 4,TE\n"
    "*NUMBERS OF STATES 2,3\n*IMPLICIT VALUES 1,1\n*DEPENDENT CHARACTERS 1,2:2\n",
    "chars": "*CHARACTER LIST\n#1. wings <a <nested> note>/\n 1. present/\n 2. absent/\n"
    "#2. wing \\i{}colour\\i0{}/ 1. red/ 2. green/ 3. blue/\n#3. length/ mm/\n#4. notes/\n",
    "items": "*ITEM DESCRIPTIONS\n# \\i{}Alpha one\\i0{} <L.>/ 2,1<mostly> 3,(1-)2-4 4<text/ #>\n"
    "# Beta/ 1,1 2,2/3 3,U\n# Gamma/ 1,2 3,7.5\n",
}
NEXUS = """#NEXUS [a comment; with [another] inside]
BEGIN TAXA; DIMENSIONS NTAX=3; TAXLABELS Alpha_one 'Beta' Gamma; END;
begin characters;
  dimensions nchar=2;
  format symbols="012" missing=? gap=- {format};
  charstatelabels 1 wings / present absent, 2 'wing colour' / red green blue;
  matrix
{matrix}
  ;
end;
"""
SDD = """<?xml version="1.0"?>
<Datasets xmlns="http://rs.tdwg.org/UBIF/2006/"><Dataset xml:lang="en">
<Representation><Label>Flies</Label></Representation>
<Characters>
 <CategoricalCharacter id="c1">
  <Representation><Label xml:lang="fr">ailes</Label><Label xml:lang="en">wings</Label></Representation>
  <States>{wings}</States></CategoricalCharacter>
 <CategoricalCharacter id="c2"><Representation><Label>wing colour</Label></Representation>
  <States>{colours}</States></CategoricalCharacter>
 <QuantitativeCharacter id="c3"><Representation><Label>length</Label></Representation>
  <MeasurementUnit><Label role="Abbrev">mm</Label></MeasurementUnit></QuantitativeCharacter>
</Characters>
<CharacterTrees><CharacterTree id="t"><Nodes><CharNode>
 <DependencyRules><InapplicableIf><State ref="absent"/></InapplicableIf></DependencyRules>
 <Character ref="c2"/></CharNode></Nodes></CharacterTree></CharacterTrees>
<CodedDescriptions>
<CodedDescription><Representation><Label>&lt;i&gt;Alpha one&lt;/i&gt;</Label></Representation>
 <SummaryData><Categorical ref="c1"><State ref="present"/></Categorical>
 <Categorical ref="c2"><State ref="red"/></Categorical>
 <Quantitative ref="c3"><Measure type="Min" value="1"/><Measure type="Max" value="4"/></Quantitative>
</SummaryData></CodedDescription>
<CodedDescription><Representation><Label>Beta</Label></Representation>
 <SummaryData><Categorical ref="c1"><State ref="present"/></Categorical>
 <Categorical ref="c2"><State ref="green"/><State ref="blue"/></Categorical>
 <Quantitative ref="c3"><Status code="DataUnavailable"/></Quantitative>
</SummaryData></CodedDescription>
<CodedDescription><Representation><Label>Gamma</Label></Representation>
 <SummaryData><Categorical ref="c1"><State ref="absent"/></Categorical>
 <Quantitative ref="c3"><Measure type="Mean" value="7.5"/></Quantitative>
</SummaryData></CodedDescription>
</CodedDescriptions></Dataset></Datasets>
"""
STATE = '<StateDefinition id="{0}"><Representation><Label>{0}</Label></Representation></StateDefinition>'
SDD = SDD.format(
    wings="".join(map(STATE.format, ["present", "absent"])),
    colours="".join(map(STATE.format, ["red", "green", "blue"])),
)
PREFIX = "<MeasurementUnitPrefix>{}</MeasurementUnitPrefix>"
LENGTHS = {"Alpha one": ["1..4"], "Beta": [], "Gamma": ["7.5"]}
MEASURED_FLIES = {name: cells | {"length": LENGTHS[name]} for name, cells in FLIES.items()}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_cells(path):
    things = fewest.read_table(path).things
    rows = (dict(zip(things.tests, row, strict=True)) for row in things.cells)
    return dict(zip(things.names, rows, strict=True))


def save_delta(name="", old="", new=""):
    Path("flies").mkdir()
    for each, text in DELTA.items():
        assert each != name or old in text
        Path("flies", each).write_text(text.replace(old, new) if each == name else text)
    return "flies"


def save(text, name):
    Path(name).write_text(text)
    return name


def save_nexus(matrix, form=""):
    return save(NEXUS.format(format=form, matrix=matrix.replace("|", "\n")), "flies.nex")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_rule_of_a_specification(case, run):
    """Each case gives its rule and the source of that rule."""
    path, right = INPUTS / case["file"], dict(case["right"])
    printed = run(f"key '{path}'").out
    assert [text for text in right.pop("has", []) if text not in printed] == []
    assert [text for text in right.pop("lacks", []) if text in printed] == []
    found = run(f"key '{path}' --objective worst --json").json
    assert {key: found[key] for key in right} == right


def test_delta(run):
    assert read_cells(save_delta()) == read_cells("flies/items") == MEASURED_FLIES
    made = run("key flies")
    assert made.out.startswith("Flies: a key to 3 things")
    assert "Leaving out 1 text character." in made.err


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("specs", "*DEPENDENT CHARACTERS 1,2:2", "*APPLICABLE CHARACTERS 1,1:2"),
        ("specs", "*DEPENDENT CHARACTERS", "*COMMENT x\n*DEP CHA"),
        ("items", "2,2/3", "2,2&3"),
        ("items", "\n", "\r\n"),
        ("items", "1,2 3", "1,2 2,- 3"),
        ("items", "3,U", ""),
    ],
)
def test_delta_as_others_write_it(name, old, new):
    assert read_cells(save_delta(name, old, new)) == MEASURED_FLIES


def add_directives(text):
    return save_delta("specs", "*IMPLICIT", f"{text}\n*IMPLICIT")


@pytest.mark.parametrize(
    ("directives", "names", "tests"),
    [
        ("*EXCLUDE ITEMS 2", ["Alpha one", "Gamma"], ["wings", "wing colour", "length"]),
        ("*INCLUDE ITEMS 2-3", ["Beta", "Gamma"], ["wings", "wing colour", "length"]),
        ("*STOP AFTER ITEM 2", ["Alpha one", "Beta"], ["wings", "wing colour", "length"]),
        ("*EXC CHA 1 4", list(FLIES), ["wing colour", "length"]),
        ("*INCLUDE CHARACTERS 1-2", list(FLIES), ["wings", "wing colour"]),
        (
            "*CHARACTER RELIABILITIES 1,7 *ITEM ABUNDANCES 1,2",
            list(FLIES),
            ["wings", "wing colour", "length"],
        ),
        ("*INPUT FILE Specs *COMMENT * end", list(FLIES), ["wings", "wing colour", "length"]),
    ],
)
def test_what_a_delta_data_set_includes(directives, names, tests):
    expected = {name: {test: MEASURED_FLIES[name][test] for test in tests} for name in names}
    assert read_cells(add_directives(directives)) == expected


@pytest.mark.parametrize(
    ("directive", "alpha", "gamma"),
    [
        ("*USE NORMAL VALUES 3", "2..4", "7.5"),
        ("*ABSOLUTE ERROR 3,.5", "1..4", "7.0..8.0"),
        ("*PERCENT ERROR 3,50", "1..4", "5..11.25"),
    ],
)
def test_directives_that_change_numbers(directive, alpha, gamma):
    lengths = [cells["length"] for cells in read_cells(add_directives(directive)).values()]
    assert lengths == [[alpha], [], [gamma]]


def test_an_included_file_is_not_overwritten(refused):
    save("*COMMENT mine", f"{add_directives('*INPUT FILE more.txt')}/more.txt")
    refused("key flies -o flies/more.txt")
    assert Path("flies/more.txt").read_text() == "*COMMENT mine"


def test_nothing_is_read_after_the_end():
    assert list(read_cells(save_delta("items", "# Gamma", "*END\n# Gamma"))) == [
        "Alpha one",
        "Beta",
    ]


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("*KEY STATES 2,1/2-3", "KEY STATES would change the data"),
        ("*USE MEA VAL", "USE MEAN VALUES would change the data"),
        ("*EXCLUDE TAXA 2", "'.EXCLUDE TAXA 2' is not a DELTA directive"),
        ("*INPUT FILE ../other", "'../other' in INPUT FILE: the data set's own folder has no such"),
        ("*PERCENT ERROR 3,some", "expected a number"),
    ],
)
def test_a_directive_that_is_not_obeyed_is_refused(directive, message):
    save("*COMMENT beside the folder", "other")
    with pytest.raises(fewest.InputError, match=f"specs', line 5: .*{message}"):
        fewest.read_table(add_directives(directive))


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        (r"10\super{}\endash{}3\nosupersub{} m", "10⁻³ m"),
        (r"5 mm{\super 2} or so", "5 mm² or so"),
        (r"2\super{}k\nosupersub{}", "2^k"),
        (r"on the 2\up6 nd\up0  leaf", "on the 2nd leaf"),
    ],
)
def test_superscripts_in_delta(marked, shown):
    assert read_cells(save_delta("chars", "red", marked))["Alpha one"]["wing colour"] == [shown]


def test_a_variant_with_no_name_of_its_own_is_its_main_taxon():
    folder = save_delta("items", "# Beta/", "#+ <young>/ 3,9\n#+ Alpha one <old>/ 3,12\n# Beta/")
    assert fewest.read_table(folder).things.names == [*["Alpha one"] * 3, "Beta", "Gamma"]


def test_a_variant_item_takes_what_it_leaves_unsaid_from_its_main_one():
    cells = read_cells(save_delta("items", "# Beta/", "#+ Alpha two/ 3,9\n# Beta/"))
    assert cells["Alpha two"] == FLIES["Alpha one"] | {"length": ["9"]}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("items", "2,2/3", "2,4", "line 3: '2,4' of 'Beta': expected a state from 1 to 3"),
        ("items", "3,7.5", "9,1", "line 4: .*numbered from 1 to 4"),
        ("items", "3,7.5", "3,7..5", "line 4: .*expected a number"),
        ("items", "1,1 2", "1,1 1,2 2", "line 3: .*given twice"),
        ("items", "<mostly>", "<mostly", "line 2: "),
        ("chars", "green/", "green", "line 5: .*has 2 states, but should have 3"),
        ("specs", "CHARACTERS 4", "CHARACTERS 5", "line 2: .*the character list has 4"),
        ("specs", "1,2:2", "1,2:7", "line 6: .*numbers from 1 to 4"),
    ],
)
def test_faults_in_delta(name, old, new, message):
    with pytest.raises(fewest.InputError, match=f"{name}', {message}"):
        fewest.read_table(save_delta(name, old, new))


def test_a_folder_without_the_files_of_delta():
    Path(save_delta(), "specs").unlink()
    with pytest.raises(fewest.InputError, match="it lacks specs"):
        fewest.read_table("flies")


@pytest.mark.parametrize(
    ("matrix", "form"),
    [
        ("Alpha_one 00|Beta 0(12)|Gamma 1-", ""),
        ("'Alpha one' 0 0 Beta 0 {1 2} Gamma 1 [wingless] -", ""),
        ("Alpha_one 0|0|Beta|0(1,2)|Gamma 1-", ""),
        ("Alpha_one 0|Beta 0|Gamma 1||Alpha_one 0|Beta (12)|Gamma -", "interleave"),
        ("Alpha_one 00|Beta .A|Gamma 1-", 'matchchar=. equate="A=(12)"'),
        ("00|0(1~2)|1-", "nolabels"),
        ("wings 001|wing_colour 0(12)-", "transpose"),
        ("Alpha_one\xa000|Beta\xa00(12)|Gamma\xa01-", ""),
        ("1 00|2 0(12)|3 1-", ""),
        ("alpha_ONE 00|'Beta'0{1 2}|Gamma 1[x]-", "interleave=no labels=left items=(states)"),
        ("Alpha_one 00|Beta 0E|Gamma 1e", 'equate="E={1 2} e=-"'),
        ("0|0|1||0|(12)|-", "nolabels interleave"),
        ("2 0(12)-|1 0.1", "transpose"),
        ("wing_colour 0(12)|wings 0.|wing_colour -|wings 1", "transpose interleave"),
    ],
)
def test_nexus(matrix, form):
    assert read_cells(save_nexus(matrix, form)) == FLIES


def rewrite_nexus(old, new):
    text = Path(save_nexus("Alpha_one 00|Beta 0(12)|Gamma 1-")).read_text()
    assert old in text
    return save(text.replace(old, new), "flies.nex")


@pytest.mark.parametrize(
    ("commands", "tests"),
    [
        ("eliminate 2-.;", ["wings"]),
        (r"eliminate 1 - .\2;", ["wing colour"]),
        ("end; begin assumptions; exset * mine = 'wing colour';", ["wings"]),
        ("end; begin assumptions; exset unused = 1;", ["wings", "wing colour"]),
        ("end; begin assumptions; exset *mine (vector) = 10;", ["wing colour"]),
        ("end; begin sets; charset hue = 2; end; begin assumptions; exset * x = hue;", ["wings"]),
        ("title Body; end; begin assumptions; exset * x (characters = body) = 2;", ["wings"]),
    ],
)
def test_the_characters_that_nexus_excludes(commands, tests):
    expected = {name: {test: cells[test] for test in tests} for name, cells in FLIES.items()}
    assert read_cells(rewrite_nexus("  ;\n", f"; {commands}")) == expected


def test_a_hyphen_or_an_apostrophe_does_not_split_a_label():
    cells = read_cells(rewrite_nexus("red green", "red-brown hooker's_green"))
    assert cells["Beta"]["wing colour"] == ["hooker's green", "blue"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gap=-", "statesformat=count", "'STATESFORMAT=count' in FORMAT is not supported"),
        ("gap=-", "tokens", "'TOKENS' in FORMAT is not supported"),
        ("gap=-", "datatype=continuous items=(average variance)", "'ITEMS=average variance'"),
        ("gap=-", 'equate="E=(17)"', "EQUATE has '.17.'"),
        ("red green", "red/brown green", "line 6: '/' in CHARSTATELABELS: put a label"),
        ("'wing colour'", "wing colour", "line 6: 'colour' in CHARSTATELABELS: put a label"),
        ("Gamma 1-", "Gama 1-", "line 10: 'Gama' in MATRIX: TAXLABELS has no such taxon"),
        ("  matrix", "eliminate 3; matrix", "'3' in ELIMINATE: there is no such character"),
        ("  matrix", "link taxa=bees; matrix", "no earlier TAXA block has the TITLE 'bees'"),
    ],
)
def test_what_nexus_does_not_obey_it_refuses(old, new, message):
    with pytest.raises(fewest.InputError, match=message):
        fewest.read_table(rewrite_nexus(old, new))


@pytest.mark.parametrize("items", ["", "items=(min max)"])
def test_continuous_characters_in_nexus(items):
    block = f"dimensions ntax=3 nchar=1; format datatype=continuous {items}; charlabels length;"
    matrix = "matrix\nAlpha_one (1 4)\nBeta ?\nGamma 7.5\n;"
    text = Path(save_nexus("Alpha_one 00|Beta 0(12)|Gamma 1-")).read_text()
    assert (
        read_cells(save(f"{text}begin characters; {block} {matrix} end;", "f.nex"))
        == MEASURED_FLIES
    )


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ("Alpha_one 00|Beta 07|Gamma 1-", "line 9: entry 2 of 'Beta' is '7'"),
        ("Alpha_one 00|Beta 0|Gamma 1-", "line 9: 'Beta' has 1 entry, but DIMENSIONS promises 2"),
        ("Alpha_one 000|Beta 01|Gamma 1-", "line 8: 'Alpha one' has 3 entries"),
        ("Alpha_one 00|Beta 01 [oops|Gamma 1-", "line 9: the comment .* never ends"),
    ],
)
def test_faults_in_nexus(matrix, message):
    with pytest.raises(fewest.InputError, match=message):
        fewest.read_table(save_nexus(matrix))


def test_a_taxon_without_a_row_is_named(run):
    assert "Leaving out 'Gamma'" in run(f"key {save_nexus('Alpha_one 00|Beta 01')}").err


def test_a_nexus_file_that_promises_too_much_is_refused_at_once():
    with pytest.raises(fewest.InputError, match="too large"):
        fewest.read_table(save("#NEXUS begin data; dimensions ntax=9 nchar=999999999;", "f.nex"))


def test_sdd(run):
    assert read_cells(save(SDD, "flies.xml")) == MEASURED_FLIES
    assert run("key flies.xml").out.startswith("Flies: a key to 3 things")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<State ref="red"/>', '<State ref="pink"/>', "line 19: no state has the id 'pink'"),
        ('<State ref="red"/>', '<State ref="absent"/>', "line 19: .* is another character's"),
        ('value="7.5"', 'value="7,5"', "line 29: the value '7,5' is not a number"),
        ("</Characters>", "", "line 31: it is not well-formed XML"),
        ("?>", '?><!DOCTYPE x [<!ENTITY e SYSTEM "secret.txt">]>', "line 1: it has a DOCTYPE"),
        ('type="Mean"', 'type="Average"', "line 29: 'Average' is not a type of measure"),
        ('"7.5"/>', '"7.5"/><Measure type="CV" value="9"/>', "line 29: .*CV.* give no range"),
        (
            '"7.5"/>',
            '"7.5"/><MeasurementUnitPrefix>kilo</MeasurementUnitPrefix>',
            "needs a Default",
        ),
        ("</Characters>", '<xi:include href="more.xml"/></Characters>', "line 12: xi:include"),
        ("CodedDescriptions", "Other", "no Dataset with CodedDescriptions"),
    ],
)
def test_faults_in_sdd(old, new, message):
    with pytest.raises(fewest.InputError, match=message):
        fewest.read_table(save(SDD.replace(old, new), "flies.xml"))


def read_sdd_with(*changes):
    text = SDD
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return read_cells(save(text, "flies.xml"))


@pytest.mark.parametrize(
    ("measures", "length"),
    [
        ('<Measure type="SD" value="1"/><Measure type="N" value="40"/>', "5.5..9.5"),
        ('<Measure type="Var" value="0.25"/>', "6.5..8.5"),
        ('<PMeasure type="MinOC" par="3" value="5"/><Measure type="Max" value="1E1"/>', "5..10"),
        ('<Status code="ToBeChecked"/>', "7.5"),
    ],
)
def test_measures_in_sdd(measures, length):
    assert read_sdd_with(('"7.5"/>', f'"7.5"/>{measures}'))["Gamma"]["length"] == [length]


def test_a_prefix_is_squared_with_its_unit():
    cells = read_sdd_with(
        (
            "mm</Label></MeasurementUnit>",
            "m²</Label></MeasurementUnit><Default>{}</Default>".format(PREFIX.format("milli")),
        ),
        ('"7.5"/>', '"7.5"/>' + PREFIX.format("centi")),
    )
    assert cells["Gamma"]["length"] == ["750"]


def test_a_circular_range_is_not_turned_inside_out():
    circle = '<Assumptions><CircularDataRange lower="1" upper="12"/></Assumptions>'
    cells = read_sdd_with(
        ("<MeasurementUnit>", f"{circle}<MeasurementUnit>"), ('value="1"', 'value="11"')
    )
    assert cells["Alpha one"]["length"] == []


def test_a_state_that_is_never_seen():
    never = (
        '<Modifier id="never"><ModifierClass>Frequency</ModifierClass>'
        '<ProportionRange lowerestimate="0" upperestimate="0"/></Modifier>'
    )
    cells = read_sdd_with(
        ("<Characters>", f"<DescriptiveConcepts>{never}</DescriptiveConcepts><Characters>"),
        ('<State ref="red"/>', '<State ref="red"><Modifier ref="never"/></State>'),
    )
    assert cells["Alpha one"]["wing colour"] == ["green", "blue"]


def test_mappings_score_a_character_from_another():
    mapping = '<Mapping><From lower="{}" upper="{}"/><ToState ref="{}"/></Mapping>'
    mappings = mapping.format(0, 3, "small") + mapping.format(3, 9, "large")
    states = STATE.format("small") + STATE.format("large")
    cells = read_sdd_with(
        ("<MeasurementUnit>", f"<Mappings>{mappings}</Mappings><MeasurementUnit>"),
        (
            "</Characters>",
            f'<CategoricalCharacter id="c4"><States>{states}</States></CategoricalCharacter></Characters>',
        ),
    )
    assert [each["character 4"] for each in cells.values()] == [["small", "large"], [], ["large"]]


def test_a_real_nexus_matrix_reads_as_another_library_reads_it(data):
    path = data / "keys/Wortley2006.nex"
    theirs, things = Nexus.from_file(path).characters.get_matrix(), fewest.read_table(path).things
    assert things.names == [name.replace("_", " ") for name in theirs]
    for ours, cells in zip(things.cells, theirs.values(), strict=True):
        for our_cell, cell in zip(ours, cells.values(), strict=True):
            is_gap = cell is not None and not set(cell) <= set("0123456789")
            assert (our_cell == NOT_APPLICABLE) == is_gap
            assert is_gap or len(our_cell) == len(cell or ())


@pytest.mark.parametrize(
    ("name", "rows"), [("delta-sample", 14), ("delta-ponerini", 32), ("genetta.sdd.xml", 19)]
)
def test_real_data_sets_get_proved_keys(name, rows, data, tmp_path):
    result = fewest.solve(fewest.read_table(data / "keys" / name))
    assert (result.secrets, result.optimal) == (rows, True)
    assert fewest.verify(result.strategy).valid
