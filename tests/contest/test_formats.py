"""Packages with many games, sizes and subtasks, run as each contest system runs them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE
from xml.etree import ElementTree

import pytest
from test_kattis import ACCEPTED, WRONG, Eggs, compile_cpp, run_compiler

import fewest

PROBLEMS = {
    "hotter": (
        fewest.HotterColder(),
        {"sizes": {"n": range(1, 10**9 + 1)}, "games": 400, "subtasks": ["40:n=1..30", "60"]},
    ),
    "tower": (
        fewest.Tower(),
        {"sizes": {"pieces": range(1, 6)}, "subtasks": ["1:pieces=1..3", "9"]},
    ),
    "eggs": (Eggs(), {"sizes": {"floors": range(12)}, "subtasks": ["3:guesses=+2", "7"]}),
    "pegs": (fewest.Mastermind(3, 4), {}),
}


def make_command(source):
    return [compile_cpp(source)] if source.suffix == ".cpp" else [sys.executable, "-S", source]


def talk(jury, program):
    with subprocess.Popen(jury, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as judge:
        player = subprocess.Popen(program, stdin=judge.stdout, stdout=judge.stdin, stderr=DEVNULL)
        judge.stdin.close()
        judge.stdout.close()
        return player.wait(60), judge.wait(60)


def compile_on_testlib(source):
    header = os.environ.get("FEWEST_TESTLIB")
    if not header:
        pytest.skip("needs the path of testlib.h in FEWEST_TESTLIB")
    run_compiler("-isystem", Path(header).parent, source, "-o", source.with_suffix(""))
    return source.with_suffix("")


class Kattis:
    def __init__(self, folder):
        self.folder = folder
        self.jury = compile_cpp(folder / "output_validators/interactor/interactor.cpp")
        self.cases = sorted(folder.glob("data/**/*.in"))
        self.solutions = {path: path.parent.name for path in folder.glob("submissions/*/*")}
        for case in self.cases:
            validator = make_command(folder / "input_validators/validate.py")
            assert subprocess.run(validator, input=case.read_bytes()).returncode == ACCEPTED

    def passes(self, program, case):
        status, verdict = talk([self.jury, case, os.devnull, self.folder], program)
        assert verdict in (ACCEPTED, WRONG)
        return (status, verdict) == (0, ACCEPTED)


class Polygon:
    def __init__(self, folder):
        self.output, problem = folder / "output", ElementTree.parse(folder / "problem.xml")
        self.jury, self.checker, validator = (
            compile_on_testlib(folder / problem.find(f"assets//{name}/source").get("path"))
            for name in ("interactor", "checker", "validator")
        )
        pattern, count = (
            problem.findtext(f".//{name}") for name in ("input-path-pattern", "test-count")
        )
        self.cases = [folder / (pattern % (at + 1)) for at in range(int(count))]
        self.solutions = {
            folder / each[0].get("path"): each.get("tag") for each in problem.iter("solution")
        }
        for text in [
            *(case.read_bytes() for case in self.cases),
            b"",
            b"secret 0\n",
            b"secret 1 \n",
        ]:
            done = subprocess.run([validator], input=text, capture_output=True)
            assert (done.returncode == 0) == (len(text) > 10)

    def passes(self, program, case):
        status, verdict = talk([self.jury, case, self.output], program)
        assert verdict in (0, 1)
        check = [self.checker, case, self.output, f"{case}.a"]
        return (status, verdict) == (0, 0) and not subprocess.call(check, stderr=DEVNULL)


class Cms:
    def __init__(self, folder):
        self.jury = compile_cpp(folder / "check/manager.cpp")
        groups = json.loads(
            re.search("score_type_parameters: (.*)", (folder / "task.yaml").read_text())[1]
        )
        self.cases = [folder / f"input/input{at}.txt" for at in range(sum(n for _, n in groups))]
        assert set(self.cases) == set(folder.glob("input/*"))
        self.solutions = {path: path.name.partition("-")[0] for path in folder.glob("sol/*")}
        self.fifos = [folder / "from_program", folder / "to_program"]
        for fifo in self.fifos:
            os.mkfifo(fifo)

    def passes(self, program, case):
        with case.open() as test:
            manager = subprocess.Popen(
                [self.jury, *self.fifos], stdin=test, stdout=PIPE, stderr=PIPE
            )
        with self.fifos[1].open("rb") as reads, self.fifos[0].open("wb") as writes:
            player = subprocess.Popen(program, stdin=reads, stdout=writes, stderr=DEVNULL)
        outcome, message = manager.communicate(timeout=60)
        assert manager.returncode == 0
        assert re.fullmatch(b"[a-z: ]+\n", message)
        return (player.wait(60), float(outcome)) == (0, 1)


SYSTEMS = {"kattis": Kattis, "polygon": Polygon, "cms": Cms}


def find_subtask(case):
    found = re.match(r"subtask (\d+)", case.read_text())
    return int(found[1]) if found else 0


@pytest.mark.slow
@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("format", SYSTEMS)
def test_every_solution_gets_its_verdict(tmp_path, format, name):
    game, options = PROBLEMS[name]
    fewest.package(game, tmp_path, format=format, cases=4, **options)
    system = SYSTEMS[format](tmp_path)
    assert len(system.solutions) >= 4
    for source, verdict in system.solutions.items():
        program = make_command(source)
        failed = {find_subtask(case) for case in system.cases if not system.passes(program, case)}
        subtasks = set(map(find_subtask, system.cases)) - {0}
        assert bool(failed) == (verdict not in ("accepted", "main")), source.name
        if verdict.endswith(("_answer", "_accepted")):
            assert (subtasks <= failed) == (verdict == "wrong_answer"), source.name


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_testing_tool_plays_many_games_and_sizes(tmp_path, name):
    game, options = PROBLEMS[name]
    fewest.package(game, tmp_path, cases=4, **options)
    tool = make_command(tmp_path / "attachments/testing_tool.py")
    best = make_command(tmp_path / "submissions/accepted/optimal.py")
    shown = subprocess.check_output([*tool, "--sample", *best], text=True).splitlines()[:-1]
    sample = (tmp_path / "data/sample/1.interaction").read_text().splitlines()
    assert [line[0] + line[2:] for line in shown] == sample
    assert sample[0] == "<2"
    for words in (["--games", "30"], ["-f", max(tmp_path.glob("data/secret/**/*.in"))]):
        assert subprocess.call([*tool, *words, *best], stdout=DEVNULL) == 0


def read_games(folder):
    return [
        [line.split() for line in path.read_text().splitlines()]
        for path in Path(folder).glob("data/secret/*.in")
    ]


def test_every_secret_is_played_by_default(run):
    made = run("package mastermind pegs=3 colors=7 -o out --json").json
    cases = read_games("out")
    assert (made["cases"], made["games"], made["complete"]) == (
        len(cases),
        sum(map(len, cases)),
        True,
    )
    assert len(cases) <= 100
    secrets = [int(number) for case in cases for mode, number in case if mode == "secret"]
    assert sorted(secrets) == list(range(1, 344))
    assert "all 24 secrets" in run("package tower -o few").out
    assert Path("few/data/sample/1.interaction").read_text().startswith("<4\n>")
    assert "31 of 500 secrets" in run("package hotter-colder --games 7 --cases 5 -o some").out
    assert list(map(len, read_games("some"))) == [7] * 5


def test_each_size_has_its_own_limit(tmp_path):
    made = fewest.package(fewest.HotterColder(), tmp_path, sizes={"n": range(1, 61)})
    games = {
        (int(n), int(j)) for case in read_games(tmp_path) for mode, j, n in case if mode == "secret"
    }
    assert made.complete
    assert games == {(n, j) for n in range(1, 61) for j in range(1, n + 1)}
    statement = (tmp_path / "problem_statement/problem.en.tex").read_text()
    limits = {}
    for limit, low, high in re.findall(
        r"At most \$(\d+)\$ if \$n\$ is (?:from )?\$(\d+)\$(?: to \$(\d+))?", statement
    ):
        limits |= dict.fromkeys(range(int(low), int(high or low) + 1), int(limit))
    assert limits == {n: fewest.solve(fewest.HotterColder(n)).upper for n in range(1, 61)}


def test_a_game_whose_parts_overlap_is_not_called_complete(tmp_path):
    counts = {"count": lambda self, position: 2}
    assert not fewest.package(type("Vague", (Eggs,), counts)(), tmp_path).complete


@pytest.mark.parametrize(
    ("format", "file", "wanted"),
    [
        ("kattis", ".timelimit", "1.5"),
        ("kattis-2025", "problem.yaml", "time_limit: 1.5"),
        ("polygon", "problem.xml", "<time-limit>1500<"),
        ("cms", "task.yaml", "time_limit: 1.5"),
    ],
)
def test_the_time_limit(run, format, file, wanted):
    run(f"package tower pieces=3 --format {format} --time-limit 1.5 -o out")
    assert wanted in Path("out", file).read_text()


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("hotter-colder n=9..1", "'9..1'"),
        ("hotter-colder n=0..9", "n=0"),
        ("hotter-colder n=1..", "'1..'"),
        ("mastermind pegs=2..3 colors=2..3", "only one"),
        ("tower pieces=1..50", "too large"),
        ("hotter-colder n=1..9 --subtask 5:n=1..10", "only n=1..9"),
        ("hotter-colder n=1..9 --subtask 5:n=1..1", "nothing to find"),
        ("tower --subtask half", "'half'"),
        ("tower --games 0", "games=0"),
        ("tower --time-limit 0", "time limit"),
        ("tower --time-limit 20 --format polygon", "to 15 seconds"),
        ("hotter-colder n=1..9 --format ioi", "range"),
        ("hotter-colder n=1e9 --games 1e5", "the most is"),
    ],
)
def test_refusals(refused, words, why):
    assert why in refused(f"package {words} -o out")
    assert not Path("out").exists()


def test_a_limit_must_suit_every_size(refused):
    assert "n=48" in refused("package hotter-colder n=1..99 --max-guesses 6 -o out", 1)
    assert "n=48" in refused("package hotter-colder n=1..99 --subtask 9:guesses=6 -o out", 1)


@pytest.mark.parametrize(
    ("game", "sizes"),
    [(fewest.HotterColder(), {"n": range(1, 31)}), (Eggs(), {"floors": range(9)})],
)
def test_the_judge_speaks_the_same_protocol(tmp_path, game, sizes):
    fewest.package(game, tmp_path, sizes=sizes, games=50)
    best, wasteful = (
        make_command(tmp_path / "submissions" / name)
        for name in ("accepted/optimal.py", "wrong_answer/lucky_answer.py")
    )
    judged = fewest.judge(game, best, sizes=sizes, games=50)
    assert (judged.verdict, judged.complete, judged.games % 50) == ("accepted", True, 0)
    assert fewest.judge(game, wasteful, sizes=sizes, games=50).verdict == "wrong-answer"


def test_the_judge_holds_each_size_to_its_own_limit(run):
    run("package hotter-colder n=1..30 --games 9 -o out")
    middle = f"-- {sys.executable} out/submissions/wrong_answer/consistent.py"
    said = run(f"judge hotter-colder n=1..30 --games 9 {middle}", 1).out
    assert said.startswith("too-many-guesses")
    assert re.search(r"with n=\d\.", said)
    assert (
        "30 of 30 sizes"
        in run(f"judge hotter-colder n=1..30 --games 9 --max-guesses 30 {middle}").out
    )
