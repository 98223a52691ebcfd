import os
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest

import fewest
from fewest.contest import ioi
from fewest.games.hotter_colder.constructions import CONSTRUCTIONS, play_all
from fewest.games.hotter_colder.game import HotterColder

POINTS = {"linear": 25, "binary": 50, "ternary": 75 + 50 / 29, "wall": 100}
HEADERS = '#include "grader.h"\n#include "hottercolder.h"\n'

# Its globals take names that a grader would like for itself.
CONTEST_STYLE = """
int low, high, calls, previous, games, game, played, N, J;
int bound(int a, int b) { Guess(a); return Guess(b); }
int report(void) { return low; }
int HC(int n) {
  for (low = 1, high = n; low < high;) {
    J = (low + high) / 2;
    if (bound(J, J + 1) == 1) low = J + 1; else high = J;
  }
  return report();
}
"""

compiles = pytest.mark.skipif(
    not (shutil.which("c++") and shutil.which("cc")), reason="needs C and C++ compilers"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    target = tmp_path_factory.mktemp("ioi") / "with space"
    fewest.package(HotterColder(), target, format="ioi")
    return target


@pytest.fixture(scope="module")
def build(folder):
    """Links a solution with the grader, and returns a function that plays games with it."""
    strict = ["c++", "-std=c++17", "-O1", "-Wall", "-Wextra", "-Werror", "-I", folder]
    subprocess.run([*strict, "-c", "grader.cpp"], cwd=folder, check=True)

    def link(source):
        program = source.with_suffix("")
        subprocess.run([*strict, folder / "grader.o", source, "-o", program], check=True)

        def play(subtask, games, status=0):
            done = subprocess.run(
                [program, str(subtask)], input=games, capture_output=True, text=True
            )
            assert done.returncode == status
            return done.stderr or dict(line.split(" ", 1) for line in done.stdout.splitlines())

        return play

    return link


def grade(folder, *words, status=0, **variables):
    done = subprocess.run(
        [sys.executable, folder / "grade.py", *words],
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def generate(folder, *words):
    return subprocess.check_output([sys.executable, folder / "generate.py", *words], text=True)


def parse_games(text):
    return np.array(text.split(), np.int64).reshape(-1, 2)


def save(path, text):
    path.write_text(text)
    return path


def test_the_command_writes_a_small_package(run, tmp_path):
    names = run("package hotter-colder --format ioi -o task --json").json["files"]
    assert {"statement.md", "grader.c", "grader.cpp", "solutions/wall.cpp"} <= set(names)
    assert sum((tmp_path / "task" / name).stat().st_size for name in names) < 50_000
    assert os.access(tmp_path / "task/grade.py", os.X_OK)


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("tower", "hotter-colder only"),
        ("hotter-colder --rule consistent", "--rule"),
        ("hotter-colder --max-guesses 16", "--max-guesses"),
    ],
)
def test_refusals(refused, tmp_path, words, why):
    assert why in refused(f"package {words} --format ioi -o task")
    assert not any(tmp_path.iterdir())


def test_the_small_subtasks_hold_every_game_out_of_order(folder):
    games = parse_games(generate(folder, "2")).tolist()
    assert games != sorted(games) == np.column_stack(ioi.list_all_games(ioi.SMALL_N)).tolist()


@compiles
@pytest.mark.parametrize("name", POINTS)
def test_solutions_make_the_calls_of_their_constructions(folder, build, name):
    play = build(folder / f"solutions/{name}.cpp")
    awkward = runpy.run_path(str(folder / "generate.py"))["list_awkward_games"]()
    assert awkward == sorted(set(ioi.list_awkward_games()))
    small = [(n, secret) for n in (*range(1, 100), 499, 500) for secret in range(1, n + 1)]
    points = 0
    for subtask, games in enumerate([small, small, small, awkward], 1):
        report = play(subtask, "".join(f"{n} {secret}\n" for n, secret in games))
        points += float(report["points"])
        if float(report["points"]):
            calls, _ = play_all(CONSTRUCTIONS[name], *np.array(games).T, 500)
            assert (int(report["worst"]), int(report["total"])) == (calls.max(), calls.sum())
        else:
            assert "stopped at call" in report["verdict"]
    assert points == pytest.approx(POINTS[name])


@compiles
@pytest.mark.slow
def test_wall_scores_everything_on_the_full_data(folder):
    # A busy machine must not fail it, hence the longer limit.
    lines = grade(folder, folder / "solutions/wall.cpp", "--time-limit", "100").splitlines()
    assert [line.split()[1] for line in lines[1:5]] == ["10", "10", "10", "30"]
    assert lines[5] == "100 points of 100."
    games = (folder / "data/subtask4.txt").read_text().splitlines()
    assert len(games) == ioi.LARGE_GAMES
    assert {f"{n} {secret}" for n, secret in ioi.list_awkward_games()} <= set(games)


@compiles
@pytest.mark.slow
@pytest.mark.parametrize("name", POINTS)
def test_scores_agree_with_score_ioi(folder, name):
    lines = grade(folder, folder / f"solutions/{name}.cpp").splitlines()
    for line, task in zip(lines[1:5], fewest.score_ioi(name).subtasks, strict=True):
        _, worst, points, *_ = line.split()
        assert points == f"{float(task.points):.4g}"
        assert not task.points or int(worst) == task.worst


@compiles
@pytest.mark.parametrize(
    ("name", "top"),
    [("a.c", HEADERS), ("a.cpp", '#include "grader.h"\n'), ("b.cpp", "int Guess(int);\n")],
)
def test_contest_solutions_link_unchanged(folder, tmp_path, name, top):
    source = save(tmp_path / name, top + CONTEST_STYLE)
    said = grade(folder, source, "--subtask", "2", "--subtask", "3")
    assert "stopped at call 17" in said
    assert said.endswith("25 points of 50.\n")


@compiles
def test_faults_lose_the_subtask(build, tmp_path):
    source = """
    #include <cstdio>
    int HC(int N) {
      int n, secret = 1;
      switch (N) {
        case 2: return Guess(0);
        case 3: return Guess(4);
        case 4: return std::scanf("%d %d", &n, &secret) == EOF ? 4 : secret;
        case 5:  // the statement's example
          return Guess(5) == 0 && Guess(3) == 1 && Guess(4) == -1 && Guess(1) == 1 && !Guess(3)
                     ? 2 : 0;
        default: for (;;) Guess(1);
      }
    }"""
    play = build(save(tmp_path / "faulty.cpp", HEADERS + source))
    for subtask, games, verdict in [
        (1, "2 1", "N=2 J=1: the guess 0 is outside 1..N"),
        (1, "5 2\n3 1", "N=3 J=1: the guess 4 is outside 1..N"),
        (1, "4 2\n4 2", "N=4 J=2: the answer 4 is wrong"),
        (1, "4 4", "N=4 J=4: the answer was luck, as 4 numbers fit the replies"),
        (1, "6 1", "N=6 J=1: stopped at call 501"),
        (2, "6 1", "N=6 J=1: stopped at call 19"),
        (4, "500000000 1", "N=500000000 J=1: stopped at call 60"),
    ]:
        report = play(subtask, games)
        assert (report["points"], report["verdict"]) == ("0", verdict)
    assert play(3, "5 2\r\n\n")["points"] == "25"
    assert float(play(4, "5 2")["points"]) == pytest.approx(25 * (2 - 5 / 3))
    for games in ("5 6", "5 0", "501 1", "5", "5 2 1", "five two", f"{2**32 + 5} 2"):
        assert "game 1 is not" in play(1, games, status=2)
    assert "no games" in play(1, "", status=2)
    assert "from 1 to 4" in play(5, "5 2", status=2)


@compiles
@pytest.mark.parametrize(
    ("body", "seconds", "verdict"),
    [
        ('puts("points 25\\nworst 0\\nverdict accepted"); exit(0);', "60", "exited early"),
        ("abort();", "60", "crashed with signal"),
        ("for (;;) {}", "0.2", "over the time limit of 0.2 s"),
    ],
)
def test_runs_that_do_not_finish_score_nothing(folder, tmp_path, body, seconds, verdict):
    text = f"#include <stdio.h>\n#include <stdlib.h>\nint HC(int N) {{ {body} }}"
    said = grade(folder, save(tmp_path / "a.c", text), "--subtask", "2", "--time-limit", seconds)
    assert verdict in said
    assert said.endswith("\n0 points of 25.\n")


@compiles
def test_the_script_says_why_it_cannot_grade(folder, tmp_path):
    source = save(tmp_path / "a.c", "int HC(")
    assert "does not compile" in grade(folder, source, status=2)
    assert "cannot run the compiler" in grade(folder, source, status=2, CC=str(tmp_path / "cc"))
    assert "is not a file" in grade(folder, tmp_path / "b.c", status=2)
    assert "positive" in grade(folder, source, "--time-limit", "0", status=2)
