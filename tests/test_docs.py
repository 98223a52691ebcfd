"""The manual's examples run, and its links, paths and listings are true.

In a `console` block, each `$` line is run, and the lines under it must appear in its output, in
order; `...` stands for anything. A `python` block is run as a script, `pycon` as a doctest.
"""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fewest

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "CONTRIBUTING.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]
BLOCK = re.compile(r"^```(console|python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ELLIPSIS = re.compile(r"(?<!\.)\.{3}(?!\.)")  # a longer row of dots stands for itself


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, run):
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", "examples")
    names = {"__name__": "manual"}
    for kind, block in BLOCK.findall(page.read_text()):
        if kind == "python":
            if saved := re.match(r"# (\w+\.py)\n", block):
                Path(saved[1]).write_text(block)
            exec(block, names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE):
                program, *words = shlex.split(command, comments=True)
                assert program == "fewest"
                pieces = [re.escape(piece.strip()) for piece in ELLIPSIS.split(shown)]
                assert re.search(".*".join(pieces), run(shlex.join(words)).out, re.DOTALL), command


def test_every_public_name_is_documented():
    reference = read_page("commands.md")
    for name in fewest.__all__:
        assert getattr(fewest, name).__doc__
        assert f"`{name}" in reference


def test_every_option_is_documented(run):
    manual = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^  (\w+)  ", run("--help").out.split("Commands:")[1], re.MULTILINE)
    assert "solve" in commands
    for command in commands:
        assert f"| `{command}" in read_page("commands.md")
        options = set(re.findall(r"--\w[\w-]*", run(f"{command} --help").out))
        assert [option for option in options if option not in manual] == []


@pytest.mark.parametrize(
    ("game", "page"),
    [
        (fewest.read_table, "tables.md"),
        (fewest.Wordle, "wordle.md"),
        (fewest.Mastermind, "commands.md"),
        (fewest.BullsAndCows, "commands.md"),
    ],
)
def test_every_parameter_is_documented(game, page):
    names = set(inspect.signature(game).parameters) - {"path"}
    assert [name for name in names if not re.search(rf"`{name}`|\b{name}=", read_page(page))] == []


def read_page(name):
    (page,) = (ROOT / "docs").rglob(name)
    return page.read_text()


def read_listing(name, language):
    return re.search(rf"^```{language}\n(.*?)^```", read_page(name), re.MULTILINE | re.DOTALL)[1]


def read_row(text, title):
    """The other cells of the table row whose first cell is `title`."""
    return re.search(rf"^\| {re.escape(title)} \| (.*) \|$", text, re.MULTILINE)[1].split(" | ")


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in list_anchors(target)


@pytest.mark.parametrize("name", ["architecture.md", "proofs.md"])
def test_source_paths_exist(name):
    paths = re.findall(r"`([\w/]+(?:/|\.pyi?|\.[ch]pp))`", read_page(name))
    folders = [ROOT, ROOT / "src/fewest", ROOT / "src/fewest/search/cluster"]
    assert paths
    assert [path for path in paths if not any((each / path).exists() for each in folders)] == []


def test_the_code_names_only_pages_that_exist():
    sources = [
        path for folder in ("src", "cpp", "benchmarks") for path in (ROOT / folder).rglob("*")
    ]
    text = "".join(path.read_text() for path in sources if path.suffix in (".py", ".hpp", ".cpp"))
    pages = set(re.findall(r"docs/[\w/-]+\.md", text))
    assert pages
    assert [page for page in pages if not (ROOT / page).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    names = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [name for name in names if f"]({name}" not in readme] == []


def test_listings_are_the_real_files(run):
    assert read_listing("keys.md", "csv") == (ROOT / "examples/sedges.csv").read_text()
    run("solve tower pieces=2 -o tower2.json")
    assert read_listing("formats.md", "json") == Path("tower2.json").read_text()
    run("solve tower pieces=3 --proof tower3.jsonl")
    _header, lines = Path("tower3.jsonl").read_text().split("\n", 1)
    assert read_listing("proofs.md", "jsonl") == lines


def test_the_reply_matrix_of_the_tower_of_3():
    page, game = read_page("how-it-works.md"), fewest.Tower(3)
    guesses = [game.parse_guess(label) for label in read_row(page, "secret")]
    for secret in game.secrets():
        replies = [str(game.reply(guess, secret)) for guess in guesses]
        assert read_row(page, f"**{game.label(secret)}**") == replies


@pytest.mark.parametrize("name", ["wall", "best"])
def test_each_construction_plays_its_example(name):
    section = read_page("puzzles.md").split(f"### `{name}`")[1].split("###")[0]
    n, secret = re.search(r"With N = (\d+) and J = (\d+)", section).groups()
    game, moves = fewest.HotterColder(int(n)), []
    for guess, reply in zip(read_row(section, "guess"), read_row(section, "reply"), strict=True):
        assert fewest.assist(game, strategy=name, moves=moves).guess == guess
        moves.append((guess, reply))
    assert fewest.assist(game, strategy=name, moves=moves).answer == secret


def test_halving_plays_its_example():
    moves = re.findall(r"([A-E]{5})=(\d)", read_page("puzzles.md"))
    game = fewest.Tower(5)
    for made, (guess, _) in enumerate(moves):
        assert fewest.assist(game, strategy="halving", moves=moves[:made]).guess == guess
    assert fewest.assist(game, strategy="halving", moves=moves).answer == "BDCAE"
