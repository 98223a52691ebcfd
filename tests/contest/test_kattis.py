"""Packages in the Problem Package Format, played with their own programs and by the real tools."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

import fewest
from fewest.contest.judge import format_reply_line
from fewest.model.problem import State, make_problem
from fewest.model.solver import find_optimum, find_value
from fewest.search.solvers import make_solver

ACCEPTED, WRONG = 42, 43
REASONS = {
    "illegal_guess.py": "illegal guess",
    "lucky_answer.py": "lucky answer",
    "too_many_guesses.py": "too many guesses",
    "greedy.py": "too many guesses",
    "consistent.py": "too many guesses",
}
NASTY = [
    'say "hi"',
    "back\\slash\\",
    r"\input{x} $&#%_^~",
    "???/ ??= */",
    "é中\n'''",
    "{{ n }} --`<|>",
]


class Nasty(fewest.TableGame):
    r"""Holds \undefined{TeX} & 100% of "quotes"."""

    confirm = False

    def secrets(self):
        return NASTY

    def reply(self, guess, secret):
        return guess if NASTY.index(secret) <= NASTY.index(guess) else ""


class Eggs(fewest.PositionGame):
    def __init__(self, floors=10):
        self.floors = floors

    def start(self):
        return 2, 0, self.floors

    def guesses(self, position):
        eggs, low, high = position
        return range(low + 1, high + 1) if eggs else ()

    def parts(self, position, floor):
        eggs, low, high = position
        return {"breaks": (eggs - 1, low, floor - 1), "survives": (eggs, floor, high)}

    def answer(self, position):
        return position[1] if position[1] == position[2] else None

    def count(self, position):
        return position[2] - position[1] + 1


WORDS = ["bat", "cat", "hat", "mat", "tab", "bit", "hub", "cub", "cab"]
GAMES = {
    "tower": (fewest.Tower(pieces=5), "any"),
    "hotter": (fewest.HotterColder(), "any"),
    "nasty": (Nasty(), "any"),
    "eggs": (Eggs(), "any"),
    "hard": (fewest.Wordle(WORDS, ["chm"]), "hard"),
    "consistent": (fewest.Mastermind(pegs=3, colors=3), "consistent"),
}
# Each game costs a run of the compiler.
EACH_KIND = [
    "tower",
    "hotter",
    "nasty",
    "eggs",
    pytest.param("hard", marks=pytest.mark.slow),
    pytest.param("consistent", marks=pytest.mark.slow),
]


def run_compiler(*words):
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Werror"]  # this standard has trigraphs
    subprocess.run(["g++", *flags, *words], check=True)


def compile_cpp(source):
    run_compiler(source, "-o", source.with_suffix(""))
    return source.with_suffix("")


class Package:
    def __init__(self, folder, game, rule, cases=None):
        fewest.package(game, folder, format="kattis-2025", rule=rule, cases=cases, games=1)
        self.folder, self.game, self.rule = folder, game, rule
        self.interactor = compile_cpp(folder / "output_validator/interactor.cpp")
        self.cases = [path.read_text() for path in sorted(folder.glob("data/*/*.in"))]

    def start(self, case):
        (self.folder / "case").write_text(case)
        command = [self.interactor, self.folder / "case", os.devnull, self.folder]
        return subprocess.Popen(command, stdin=PIPE, stdout=PIPE)

    def message(self):
        return (self.folder / "judgemessage.txt").read_text()

    def solution(self, name):
        return [sys.executable, "-S", self.folder / "submissions" / name]

    def play(self, command, case):
        with self.start(case) as judge:
            program = subprocess.Popen(command, stdin=judge.stdout, stdout=judge.stdin)
            judge.stdin.close()
            assert program.wait(60) == 0
        return judge.returncode, self.message()

    def feed(self, output, case):
        with self.start(case) as judge:
            heard = judge.communicate(output)[0]
        return judge.returncode, heard.decode().splitlines()

    def tool(self, *words):
        command = [sys.executable, "-S", self.folder / "attachments/testing_tool.py", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")

    def sample(self, mark):
        lines = (self.folder / "data/sample/1.interaction").read_text("utf-8").splitlines()
        return [line[1:] for line in lines if line[0] == mark]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    packages = {}

    def build(name):
        if name not in packages:
            packages[name] = Package(tmp_path_factory.mktemp(name), *GAMES[name], cases=12)
        return packages[name]

    return build


@pytest.mark.parametrize("name", EACH_KIND)
def test_solutions_get_their_verdicts(built, name):
    package = built(name)
    for case in package.cases[:2] + package.cases[5:]:
        assert package.play(package.solution("accepted/optimal.py"), case)[0] == ACCEPTED
    for wrong in package.folder.glob("submissions/wrong_answer/*"):
        games = (package.play(package.solution(wrong), case) for case in package.cases)
        assert next(why for status, why in games if status == WRONG).startswith(REASONS[wrong.name])


@pytest.mark.parametrize("name", ["tower", "nasty"])
def test_the_cpp_solution_is_accepted(built, name):
    package = built(name)
    program = compile_cpp(package.folder / "submissions/accepted/optimal.cpp")
    for case in package.cases[:2] + package.cases[5:]:
        assert package.play([program], case)[0] == ACCEPTED


@pytest.mark.parametrize("name", EACH_KIND)
def test_the_sample_is_what_happens_even_with_stray_spaces(built, name):
    package = built(name)
    output = "".join(f" {line.replace(' ', '  ')} \r\n\r\n" for line in package.sample(">"))
    assert package.feed(output.encode(), package.cases[0]) == (ACCEPTED, package.sample("<"))
    assert package.feed(output.encode() + b"more\n", package.cases[0])[0] == WRONG


@pytest.mark.parametrize("name", EACH_KIND)
def test_the_testing_tool_agrees(built, name):
    package = built(name)
    best = package.solution("accepted/optimal.py")
    shown = package.tool("-f", package.folder / "data/sample/1.in", *best)
    assert shown.returncode == 0, shown.stderr
    assert [line[2:] for line in shown.stdout.splitlines() if line[0] == "<"] == package.sample("<")
    assert package.tool("--adversary", *best).returncode == 0
    for wrong in ("illegal_guess.py", "lucky_answer.py"):
        shown = package.tool(*package.solution(f"wrong_answer/{wrong}"))
        assert shown.returncode == 1
        assert REASONS[wrong] in shown.stdout


@pytest.mark.slow
def test_the_testing_tool_prints_the_rules_and_gives_up_on_silence(built):
    package = built("hard")
    head, *rows = (line.split("\t") for line in package.tool("--rules").stdout.splitlines())
    assert [row[1] for row in rows] == sorted(WORDS)
    assert all(row[3:] == [package.game.reply(g, row[1]) for g in head[3:]] for row in rows)
    assert "flushed" in package.tool("--seconds", "0.2", "sleep", "9").stdout


@pytest.mark.parametrize("name", [each for each in EACH_KIND if each != "nasty"])
def test_the_adversary_is_exact(built, name):
    """Against a mix of best and random guesses, no reply lets the player off."""
    package, chance = built(name), random.Random(1)
    problem = make_problem(package.game, rule=package.rule)
    rules, solver = problem.rules, make_solver(problem, 1)
    for seed in range(1, 5):
        position, left = rules.start(), find_optimum(solver)
        with package.start(f"adversary {seed}\n") as judge:
            judge.stdout.readline()
            while (
                left and not rules.has_ended(position) and (legal := list(rules.guesses(position)))
            ):
                value = find_value(solver, State(position))
                careful = value <= left and chance.random() < 0.6
                guess = solver.choose(State(position), value) if careful else chance.choice(legal)
                judge.stdin.write(f"? {package.game.label(guess)}\n".encode())
                judge.stdin.flush()
                parts = {
                    format_reply_line(package.game, r): p
                    for r, p in rules.parts(position, guess).items()
                }
                position = parts[judge.stdout.readline().decode().strip()]
                needs = {
                    part: min(find_value(solver, State(part)), left) for part in parts.values()
                }
                assert needs[position] == max(needs.values())
                left -= 1
        assert "most candidates" not in package.message()


@pytest.mark.parametrize(
    "output",
    [
        b"",
        b"?",
        b"!",
        b"hello",
        b"? 0",
        b"? 501",
        b"? 1 2",
        b"? " + b"9" * 30,
        b"? \xff\0",
        b"?" * 10**6,
    ],
    ids=lambda output: repr(output[:9]),
)
def test_junk_is_a_wrong_answer(built, output):
    assert built("hotter").feed(output, "adversary 1\n")[0] == WRONG


def test_a_settled_answer_must_be_the_right_one(built):
    package = built("hotter")
    output = "\n".join([*package.sample(">")[:-1], "! 0"])
    assert package.feed(output.encode(), package.cases[0])[0] == WRONG
    assert package.message().startswith("wrong answer")


def test_the_hard_rule_is_kept(built):
    package = built("hard")
    assert package.feed(b"? cat\n? hub\n", "secret 1\n") == (WRONG, ["", "BGG"])
    assert package.message().startswith("illegal guess: hub")


def test_the_input_validator(built):
    package = built("tower")
    command = [sys.executable, "-S", package.folder / "input_validators/validate.py"]
    good = ["secret 120\n", "adversary 1\n"]
    for case in [*good, "", "secret 121\n", "secret 01\n", "secret 1", "secret 1\n\n"]:
        status = subprocess.run(command, input=case.encode(), capture_output=True).returncode
        assert status == (ACCEPTED if case in good else WRONG)


def test_labels_stay_text_in_the_statement(built):
    statement = (built("nasty").folder / "statement/problem.en.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{x\} \$\&\#\%\_" in statement
    assert r"\input" not in statement
    assert r"\undefined" not in statement


def test_the_legacy_layout_and_a_looser_limit(run):
    run("package tower --max-guesses 9 -o towerguess")
    assert "custom interactive" in Path("towerguess/problem.yaml").read_text()
    assert "at most $9$" in Path("towerguess/problem_statement/problem.en.tex").read_text()
    assert Path("towerguess/output_validators/interactor/interactor.cpp").is_file()


def test_refusals(refused):
    assert "within 4 guesses" in refused("package tower --max-guesses 4 -o out", 1)
    assert "too large" in refused("package tower pieces=50 -o out")
    assert "too large" in refused("package hotter-colder n=1e16 -o out")
    assert "nothing to find" in refused("package tower pieces=1 -o out")
    assert "rule" in refused("package hotter-colder --rule hard -o out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"cost": lambda self, guess: 2}, "costs"),
        ({"label": lambda self, item: "a" + " " * NASTY.index(item)}, "two guesses"),
        ({"label": lambda self, item: " " * NASTY.index(item)}, "blank"),
        ({"reply_label": lambda self, reply: " " * len(reply)}, "two replies"),
    ],
)
def test_games_that_the_protocol_cannot_carry(tmp_path, changes, complaint):
    with pytest.raises(fewest.InputError, match=complaint):
        fewest.package(type("Changed", (Nasty,), changes)(), tmp_path)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """The folder of programs of an environment that holds problemtools and BAPCtools."""
    needed = ["g++", "pdflatex", "lualatex", "latexmk", "pandoc", "pypy3"]
    if missing := [program for program in needed if not shutil.which(program)]:
        pytest.skip(f"needs TeX, pandoc, pypy3 and g++; missing: {', '.join(missing)}")
    folder = tmp_path_factory.mktemp("tools")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [folder / "bin/pip", "install", "problemtools", "bapctools"]
    done = subprocess.run(install, capture_output=True, text=True)
    if done.returncode and "requires a different python" in done.stderr.lower():
        pytest.skip("problemtools and BAPCtools need a newer Python")
    assert done.returncode == 0, done.stderr
    return folder / "bin"


@pytest.mark.release
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("format", ["kattis", "kattis-2025"])
@pytest.mark.parametrize(
    "game",
    [fewest.Tower(pieces=5), fewest.Mastermind(), fewest.HotterColder(), Nasty(), Eggs()],
    ids=lambda game: type(game).__name__,
)
def test_the_real_tools_accept(tools, tmp_path, game, format):
    folder = tmp_path / "guess"
    fewest.package(game, folder, format=format)
    legacy = format == "kattis"
    command = [tools / "verifyproblem", folder] if legacy else [tools / "bt", "all", "--no-bar"]
    if not legacy and not game.header():  # BAPCtools warns of the sample's empty first line
        command.append("--no-test-case-sanity-checks")
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    assert not legacy or " 0 errors" in said, said
