import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import fewest

EXAMPLES = Path(__file__).parents[2] / "examples"
TOWER_PLAYER = [sys.executable, "-S", EXAMPLES / "players/tower_player.py"]


@pytest.fixture(scope="module")
def ternary(tmp_path_factory):
    program = tmp_path_factory.mktemp("player") / "a.out"
    subprocess.run(["c++", "-o", program, EXAMPLES / "players/ternary_player.cpp"], check=True)
    return program


def python(source):
    return [sys.executable, "-S", "-E", "-c", f"import os, sys, time\n{source}"]


@pytest.mark.parametrize(("oracle", "games"), [("adversary", 1), ("every", 24), ("random", 3)])
def test_a_perfect_player_is_accepted(oracle, games):
    judged = fewest.judge(fewest.Tower(), TOWER_PLAYER, oracle=oracle, sample=3, time_limit=60)
    assert (judged.verdict, judged.games) == ("accepted", games)
    assert judged.worst == 5 or oracle == "random"
    assert judged.complete == (oracle == "every")


def test_the_limit(ternary, run):
    found = run(
        f"judge hotter-colder n=500 --oracle every --max-guesses 16 --json -- {ternary} --json"
    ).json
    assert (found["verdict"], found["games"], found["worst"]) == ("accepted", 500, 16)
    out = run(f"judge hotter-colder n=500 -- {ternary}", 1).out
    assert all(
        words in out for words in ("too-many-guesses", "1=same", "fits every", "first losing")
    )


def test_the_first_losing_guess():
    player = python(
        "for g in 'ABCD ABCD ABDC ACBD ACDB ADBC'.split(): print('?', g, flush=True); input()"
    )
    assert "number 2, ABCD" in fewest.judge(fewest.Tower(), player, time_limit=60).message


def test_games_out_of_reach_say_so(ternary):
    judged = fewest.judge(fewest.HotterColder(500_000_000), [ternary], max_guesses=56, sample=20)
    assert (judged.verdict, judged.worst) == ("accepted", 56)
    assert "heuristic" in judged.message
    judged = fewest.judge(fewest.Tower(50), python("print('? 1-2', flush=True)"), time_limit=60)
    assert judged.verdict == "protocol-error"
    assert "sampled" in judged.message


def test_a_table_with_costs(tmp_path):
    (tmp_path / "t.csv").write_text('name,"has legs"\nant,yes\nbee,yes\neel,no')
    (tmp_path / "c.csv").write_text("has legs,7")
    player = python(
        "input(); print('? has legs', flush=True); print('! bee' if input() == 'yes' else '! eel')"
    )
    game = fewest.read_table(tmp_path / "t.csv", costs=tmp_path / "c.csv")
    judged = fewest.judge(game, player, oracle="every", time_limit=60)
    assert (judged.verdict, judged.games) == ("accepted", 3)
    assert "of 1 allowed" in judged.message


@pytest.mark.parametrize(
    ("source", "verdict", "words"),
    [
        (r"os.write(1, b' ?  1 \r\n\r\n?2\r\n'); input(); input(); print('!', 1 + (input() == '1'))",
         "accepted", ""),
        ("print('! 1')", "wrong-answer", "2 candidates left"),
        ("print('? 1\\n? 2\\n! 7')", "wrong-answer", "answered '7'"),
        ("input(); print('? 1'); time.sleep(99)", "time-limit", "flush"),
        ("time.sleep(99)", "time-limit", "took over"),
        ("pass", "protocol-error", "exited before"),
        ("1 / 0", "crashed", "ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "crashed", "died"),
        ("print('hello')", "protocol-error", "'hello'"),
        ("print('? 3')", "protocol-error", "from 1 to 2"),
        (r"os.write(1, b'? \xff\n')", "protocol-error", "not UTF-8"),
        ("while True: os.write(1, b'x' * 9999)", "protocol-error", "a line of over"),
        ("while True: print('? 1')", "too-many-guesses", "more than 2"),
        ("while True: os.write(1, b'\\n' * 9999)", "time-limit", "took over"),
        ("while True: os.write(2, b'x' * 9999)", "time-limit", "took over"),
        ("os.close(0); print('? 1', flush=True); time.sleep(99)", "protocol-error", "closed its input"),
        ("os.close(1); time.sleep(99)", "protocol-error", "closed its output"),
    ],
)  # fmt: skip
def test_programs_that_misbehave(source, verdict, words):
    seconds = 0.5 if verdict == "time-limit" else 2 if "input" in words else 60
    judged = fewest.judge(fewest.HotterColder(2), python(source), time_limit=seconds)
    assert judged.verdict == verdict
    assert words in judged.message


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs /proc to find processes")
@pytest.mark.parametrize("escape", ["pass", "os.setsid()"])
def test_no_process_is_left(escape, tmp_path):
    record = tmp_path / "pid"
    source = f"""
if not os.fork():
    {escape}
    open({str(record)!r}, 'w').write(str(os.getpid()))
    time.sleep(99)
while not (os.path.exists({str(record)!r}) and os.path.getsize({str(record)!r})): time.sleep(0.01)
"""
    assert fewest.judge(fewest.Tower(), python(source), time_limit=60).verdict == "protocol-error"
    time.sleep(0.2)
    status = Path("/proc", record.read_text(), "stat")
    assert not status.exists() or status.read_text().split()[2] == "Z"


def test_there_is_no_shell(refused):
    assert "cannot run" in refused("judge tower -- 'echo hi > leak'")
    assert os.listdir() == []  # noqa: PTH208
    assert "after --" in refused("judge tower")
