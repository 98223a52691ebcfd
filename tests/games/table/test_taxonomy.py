"""DELTA, NEXUS and SDD. Each small file describes the same three flies."""

from pathlib import Path

import pytest
from commonnexus import Nexus

import fewest

pytestmark = pytest.mark.filterwarnings("ignore::fewest.util.errors.FewestWarning")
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
        ("specs", "1,2:2", "1,2:7", "line 6: .*a character from 1 to 4"),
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
    ],
)
def test_nexus(matrix, form):
    assert read_cells(save_nexus(matrix, form)) == FLIES


def test_continuous_characters_in_nexus():
    block = "dimensions ntax=3 nchar=1; format datatype=continuous; charlabels length;"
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
        ("CodedDescriptions", "Other", "no Dataset with CodedDescriptions"),
    ],
)
def test_faults_in_sdd(old, new, message):
    with pytest.raises(fewest.InputError, match=message):
        fewest.read_table(save(SDD.replace(old, new), "flies.xml"))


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
